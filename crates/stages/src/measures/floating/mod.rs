//! From the floating stage.

mod floating_pieces;
mod floating_triangles;
mod pieces;

pub(super) static MEASURES: &[&super::Measure] =
    &[&pieces::MEASURE, &floating_pieces::MEASURE, &floating_triangles::MEASURE];
