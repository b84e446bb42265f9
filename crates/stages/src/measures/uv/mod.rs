//! UV layouts. `<N>` is the UV set.

mod density;
mod density_max;
mod density_min;
mod flipped;
mod gutter_px;
mod layout;
mod outside;
mod overlap;

pub(super) static MEASURES: &[&super::Measure] = &[
    &density_min::MEASURE,
    &density_max::MEASURE,
    &overlap::MEASURE,
    &flipped::MEASURE,
    &outside::MEASURE,
    &gutter_px::MEASURE,
];
