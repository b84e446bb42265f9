//! Faults of materials and their textures.

mod alpha;
mod bad_normal_maps;
mod flipped_normal_maps;
mod invisible_triangles;
mod needless_blends;
mod normal_maps;
mod untextured_triangles;

pub(super) static MEASURES: &[&super::Measure] = &[
    &untextured_triangles::MEASURE,
    &invisible_triangles::MEASURE,
    &needless_blends::MEASURE,
    &bad_normal_maps::MEASURE,
    &flipped_normal_maps::MEASURE,
];
