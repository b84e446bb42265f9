use model::Part;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "degenerate_triangles",
    unit: Unit::Count,
    meaning: "Triangles with no area: less than a micrometre across their narrowest way.",
    why: "It draws nothing, has no normal, and upsets baking and collision.",
    fix: "In Edit Mode, select all and run Mesh > Clean Up > Degenerate Dissolve.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let is_degenerate = |part: &Part, index| faults::is_degenerate(&part.mesh.triangle(index));
    let found = subject.model.near().flat_map(|part| (0..part.mesh.triangles.len()).map(move |index| (part, index)));
    Ok(Some(faults::triangles(subject, found.filter(|&(part, index)| is_degenerate(part, index)))))
}
