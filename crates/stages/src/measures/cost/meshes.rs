use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "meshes",
    unit: Unit::Count,
    meaning: "Distinct drawn meshes, at any LOD.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Join meshes, or make copies with Alt+D so that they share one.",
    example: "4",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(contents::meshes(subject.model).len())))
}
