use geometry::triangle;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "flipped_faces",
    unit: Unit::Count,
    meaning: "Triangles wound against their neighbours: the fewest to turn over so that each patch agrees.",
    why: "A face that is turned away is not drawn, and shows as a hole.",
    fix: "In Edit Mode, select all and run Mesh > Normals > Recalculate Outside (Shift+N). If the faces are not joined, as after an import, run Mesh > Clean Up > Merge by Distance first.",
    example: "0",
    is_health: true,
    repair: Some(Repair::FlippedFaces),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut flipped = Vec::new();
    for (part, edges) in subject.edges() {
        for index in edges.flipped_triangles() {
            // A triangle with no area faces no way.
            if !triangle::is_degenerate(&part.mesh.triangle(index as usize)) {
                flipped.push((part, index as usize));
            }
        }
    }
    Ok(Some(faults::triangles(subject, flipped)))
}
