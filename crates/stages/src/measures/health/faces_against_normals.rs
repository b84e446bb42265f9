use geometry::triangle;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "faces_against_normals",
    unit: Unit::Count,
    meaning: "Triangles whose three vertex normals all point behind them.",
    why: "The face is lit from behind, so it shows dark.",
    fix: "In Edit Mode, select all and run Mesh > Normals > Reset Vectors, then Recalculate Outside.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut found = Vec::new();
    for part in subject.model.near() {
        // Normals are stored for the mesh at rest, before any mirror turned its faces over.
        let rest = subject.model.bind_pose(part);
        let side = part.transform.determinant().signum();
        for primitive in part.primitives.iter() {
            let Some(normals) = subject.model.attribute(primitive, "NORMAL") else { continue };
            let is_against = |&index: &usize| {
                let front = triangle::normal(&rest.triangle(index)).normalize_or_zero() * side;
                !triangle::is_degenerate(&part.mesh.triangle(index))
                    && rest.triangles[index].iter().all(|&corner| normals.at(corner).truncate().dot(front) < -0.01)
            };
            found.extend(primitive.triangles.clone().filter(is_against).map(|index| (part, index)));
        }
    }
    Ok(Some(faults::triangles(subject, found)))
}
