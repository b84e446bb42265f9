use model::Part;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "scaled_nodes",
    unit: Unit::Count,
    meaning: "Nodes that place a mesh at a scale other than 1, counting their parents'. The scale that quantization needs does not count.",
    why: "Physics, particles and children inherit the scale, and behave differently for it.",
    fix: "Select all, and run Object > Apply > Scale. Objects that share a mesh need Object > Relations > Make Single User > Object & Data first.",
    example: "0",
    is_health: true,
    repair: Some(Repair::ApplyScale),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let is_scaled = |part: &&Part| {
        let world = model.nodes[part.node].world;
        !model.is_quantized(part) && (0..3).any(|axis| (world.col(axis).truncate().length() - 1.0).abs() > 1e-3)
    };
    Ok(Some(faults::nodes(subject, model.drawn().chain(model.solids()).filter(is_scaled))))
}
