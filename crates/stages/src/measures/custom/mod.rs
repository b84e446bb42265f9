//! Numbers that the model itself carries.

mod extras;
mod mass_kg;

pub(super) static MEASURES: &[&super::Measure] = &[&extras::MEASURE, &mass_kg::MEASURE];
