//! What a model costs to store and to draw.

mod collision_triangles;
mod draw_calls;
mod file_bytes;
mod geometry_bytes;
mod lod_error_m;
mod lod_ratio;
mod materials;
mod meshes;
mod nodes;
mod pictures;
mod solids;
mod texture_bits;
mod texture_bytes;
mod texture_size;
mod triangles;
mod triangles_far;
mod triangles_lod;
mod vertices;

pub(super) static MEASURES: &[&super::Measure] = &[
    &triangles::MEASURE,
    &triangles_far::MEASURE,
    &triangles_lod::MEASURE,
    &lod_ratio::MEASURE,
    &lod_error_m::MEASURE,
    &vertices::MEASURE,
    &draw_calls::MEASURE,
    &materials::MEASURE,
    &texture_size::MEASURE,
    &pictures::MEASURE,
    &texture_bytes::MEASURE,
    &texture_bits::MEASURE,
    &geometry_bytes::MEASURE,
    &file_bytes::MEASURE,
    &nodes::MEASURE,
    &meshes::MEASURE,
    &solids::MEASURE,
    &collision_triangles::MEASURE,
];
