//! What is stored and never drawn.

mod duplicate_pictures;
mod hidden_triangles;
mod unplaced_triangles;
mod unused_attributes;
mod unused_materials;
mod unused_pictures;

pub(super) static MEASURES: &[&super::Measure] = &[
    &unused_materials::MEASURE,
    &unused_pictures::MEASURE,
    &unused_attributes::MEASURE,
    &duplicate_pictures::MEASURE,
    &unplaced_triangles::MEASURE,
    &hidden_triangles::MEASURE,
];
