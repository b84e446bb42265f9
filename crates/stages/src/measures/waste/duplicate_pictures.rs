use std::collections::BTreeSet;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "duplicate_pictures",
    unit: Unit::Count,
    meaning: "Pictures with the same bytes as an earlier one of the model.",
    why: "It is downloaded and sent to the GPU twice.",
    fix: "Point both Image Texture nodes at the same picture, or run `gltf-transform dedup`.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut seen = BTreeSet::new();
    let repeats = subject
        .model
        .pictures()
        .iter()
        .filter(|picture| picture.hash().is_some_and(|hash| !seen.insert(*hash.as_bytes())));
    Ok(Some(faults::names(repeats.map(|picture| picture.label.clone()))))
}
