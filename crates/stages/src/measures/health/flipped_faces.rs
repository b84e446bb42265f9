use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "flipped_faces",
    unit: Unit::Count,
    meaning: "Triangles wound against their neighbours: the fewest to turn over so that each patch agrees.",
    why: "A face that is turned away is not drawn, and shows as a hole.",
    fix: "In Edit Mode, select all and run Mesh > Normals > Recalculate Outside (Shift+N).",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let flipped = subject
        .edges()
        .flat_map(|(part, edges)| edges.flipped_triangles().into_iter().map(move |index| (part, index as usize)));
    // A triangle with no area faces no way.
    let flipped = flipped.filter(|(part, index)| !faults::is_degenerate(&part.mesh.triangle(*index)));
    Ok(Some(faults::triangles(subject, flipped)))
}
