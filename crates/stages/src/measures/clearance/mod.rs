//! From the clearance stage.

mod corridor_m;
mod gap_m;
mod open_share;
mod way_m;
mod widest_hole_m;

pub(super) static MEASURES: &[&super::Measure] =
    &[&way_m::MEASURE, &corridor_m::MEASURE, &gap_m::MEASURE, &open_share::MEASURE, &widest_hole_m::MEASURE];
