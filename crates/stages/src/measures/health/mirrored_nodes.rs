use model::Part;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "mirrored_nodes",
    unit: Unit::Count,
    meaning: "Nodes that place a mesh through a negative scale.",
    why: "Some engines draw a mirrored mesh inside out, and most cannot batch it.",
    fix: "Run Object > Apply > Scale. Then, in Edit Mode, select all and run Mesh > Normals > Recalculate Outside.",
    example: "0",
    is_health: true,
    repair: Some(Repair::ApplyScale),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let is_mirrored = |part: &&Part| model.nodes[part.node].world.determinant() < 0.0;
    Ok(Some(faults::nodes(subject, model.drawn().chain(model.solids()).filter(is_mirrored))))
}
