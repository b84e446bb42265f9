use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "non_manifold_edges",
    unit: Unit::Count,
    meaning: "Edges with more than two triangles.",
    why: "It marks a face inside the mesh, which is drawn unseen and stops tools that simplify or cut.",
    fix: "Use Select > Select All by Trait > Interior Faces, and delete them.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(faults::edges(subject, |triangles| triangles > 2)))
}
