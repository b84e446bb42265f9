//! Faults in the mesh itself.

mod concave_solids;
mod degenerate_triangles;
mod duplicate_triangles;
mod faces_against_normals;
mod flipped_faces;
mod inside_out_shells;
mod mirrored_nodes;
mod non_manifold_edges;
mod open_edges;
mod scaled_nodes;

pub(super) static MEASURES: &[&super::Measure] = &[
    &degenerate_triangles::MEASURE,
    &duplicate_triangles::MEASURE,
    &open_edges::MEASURE,
    &non_manifold_edges::MEASURE,
    &flipped_faces::MEASURE,
    &faces_against_normals::MEASURE,
    &inside_out_shells::MEASURE,
    &concave_solids::MEASURE,
    &scaled_nodes::MEASURE,
    &mirrored_nodes::MEASURE,
];
