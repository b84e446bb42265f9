//! Where a model lies, and how large it is.

mod depth_m;
mod height_m;
mod max_y_m;
mod min_y_m;
mod pivot_offset_m;
mod solids_offset_m;
mod width_m;

pub(super) static MEASURES: &[&super::Measure] = &[
    &min_y_m::MEASURE,
    &max_y_m::MEASURE,
    &width_m::MEASURE,
    &height_m::MEASURE,
    &depth_m::MEASURE,
    &pivot_offset_m::MEASURE,
    &solids_offset_m::MEASURE,
];
