use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "nodes",
    unit: Unit::Count,
    meaning: "Nodes in the default scene, with joints, but without colliders and bone shapes.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Join objects that never move apart, and delete empties that nothing uses.",
    example: "20",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(subject.model.nodes.iter().filter(|node| node.in_scene && node.role.is_drawn()).count())))
}
