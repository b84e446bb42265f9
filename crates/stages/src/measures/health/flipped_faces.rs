use crate::measures::{faults, Asked, Measure, Taken};
use crate::subject::{Subject};
use crate::units::{Unit};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "flipped_faces",
    unit: Unit::Count,
    meaning: "Triangles wound against their neighbours: the fewest to turn over so that each patch agrees.",
    why: "It shows as dark patches, holes or flicker, and breaks baking and collision.",
    fix: "In Edit Mode, select all and run Mesh > Normals > Recalculate Outside (Shift+N).",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let flipped = subject.edges().flat_map(|(part, edges)| edges.flipped_triangles().into_iter().map(move |index| (part, index as usize)));
    Ok(Some(faults::triangles(subject, flipped)))
}
