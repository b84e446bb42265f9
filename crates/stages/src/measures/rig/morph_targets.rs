use model::Json;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "morph_targets",
    unit: Unit::Count,
    meaning: "The most morph targets on one drawn mesh.",
    why: "Engines cap it, and animation costs grow with it.",
    fix: "Delete shape keys that the game does not use.",
    example: "8",
    fix_under: "Export with Data > Shape Keys ticked. Apply Modifiers drops the shape keys of a mesh that has a modifier.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let targets = |mesh: usize| subject.model.json()["meshes"][mesh]["primitives"][0].list("targets").len();
    Ok(Some(Reading::of(contents::meshes(subject.model).into_keys().map(targets).max().unwrap_or(0))))
}
