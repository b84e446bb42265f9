//! Faults in the mesh itself.

mod concave_solids;
mod degenerate_triangles;
mod duplicate_names;
mod duplicate_triangles;
mod faces_against_normals;
mod flipped_faces;
mod inside_out_shells;
mod mirrored_nodes;
mod non_manifold_edges;
mod open_edges;
mod rotated_nodes;
mod scaled_nodes;
mod z_fighting_m2;

pub(super) static MEASURES: &[&super::Measure] = &[
    &degenerate_triangles::MEASURE,
    &duplicate_triangles::MEASURE,
    &open_edges::MEASURE,
    &non_manifold_edges::MEASURE,
    &flipped_faces::MEASURE,
    &faces_against_normals::MEASURE,
    &inside_out_shells::MEASURE,
    &z_fighting_m2::MEASURE,
    &concave_solids::MEASURE,
    &scaled_nodes::MEASURE,
    &rotated_nodes::MEASURE,
    &mirrored_nodes::MEASURE,
    &duplicate_names::MEASURE,
];
