use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "open_edges",
    unit: Unit::Count,
    meaning: "Edges with one triangle, once vertices at one position count as one.",
    why: "A hole lets light and sight through, and shadows leak from it.",
    fix: "In Edit Mode with edge selection, use Select > Select All by Trait > Non Manifold, then fill the holes with F.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(faults::edges(subject, |triangles| triangles == 1)))
}
