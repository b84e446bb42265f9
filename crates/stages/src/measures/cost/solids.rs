use std::collections::BTreeSet;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "solids",
    unit: Unit::Count,
    meaning: "Colliders: nodes that hold a collision shape.",
    why: "Physics tests each shape against all that moves near it.",
    fix: "Replace several small colliders with one box round them.",
    example: "2",
    reported: Reported::Always,
    fix_under: "Add a collider: a simple mesh whose name ends in -colonly for Godot, or starts with UCX_ for Unreal.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(subject.model.solids().map(|part| part.node).collect::<BTreeSet<_>>().len())))
}
