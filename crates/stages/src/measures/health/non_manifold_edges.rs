use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "non_manifold_edges",
    unit: Unit::Count,
    meaning: "Edges with more than two triangles.",
    why: "It marks a face inside the mesh, which is drawn unseen and stops tools that simplify or cut.",
    fix: "In Edit Mode, select all and run Mesh > Clean Up > Merge by Distance. Then deselect all, use Select > Select All by Trait > Interior Faces, and delete the faces that are inside. Where two closed parts share only an edge, it selects one of them whole: move them apart, or sink one into the other.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(faults::edges(subject, |triangles| triangles > 2)))
}
