use std::collections::BTreeSet;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "duplicate_pictures",
    unit: Unit::Count,
    meaning: "Textures with the same bytes as an earlier one of the model.",
    why: "It is downloaded and sent to the GPU twice.",
    fix: "Point both Image Texture nodes at the same texture, or run `gltf-transform dedup`.",
    example: "0",
    is_health: true,
    repair: Some(Repair::DuplicateTextures),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut seen = BTreeSet::new();
    let mut repeats = Vec::new();
    for texture in subject.model.pictures() {
        if let Some(hash) = texture.hash()
            && !seen.insert(*hash.as_bytes())
        {
            repeats.push(texture.label.clone());
        }
    }
    Ok(Some(faults::names(repeats)))
}
