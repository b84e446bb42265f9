//! Numbers that the model itself carries.

mod extras;

pub(super) static MEASURES: &[&super::Measure] = &[&extras::MEASURE];
