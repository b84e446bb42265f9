use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "collision_triangles",
    unit: Unit::Count,
    meaning: "Triangles in colliders.",
    why: "Physics slows with each triangle of a shape.",
    fix: "Use a box or a convex hull (Mesh > Convex Hull) in place of the drawn mesh.",
    example: "200",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(counts::per_node(subject.model, subject.model.solids(), |part| part.mesh.triangles.len())))
}
