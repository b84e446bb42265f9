use geometry::triangle;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "degenerate_triangles",
    unit: Unit::Count,
    meaning: "Triangles with no area: less than a micrometre across their narrowest way.",
    why: "It draws nothing, has no normal, and upsets baking and collision.",
    fix: "In Edit Mode, select all and run Mesh > Clean Up > Degenerate Dissolve. If one stays, it is part of a face with a straight corner: run Face > Triangulate Faces on that face.",
    example: "0",
    is_health: true,
    repair: Some(Repair::DegenerateTriangles),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut found = Vec::new();
    for part in subject.model.near() {
        for (index, one) in part.mesh.iter().enumerate() {
            if triangle::is_degenerate(&one) {
                found.push((part, index));
            }
        }
    }
    Ok(Some(faults::triangles(subject, found)))
}
