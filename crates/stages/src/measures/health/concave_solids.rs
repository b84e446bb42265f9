use geometry::{Bounds, Bvh, DVec3, triangle};
use model::Part;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "concave_solids",
    unit: Unit::Count,
    meaning: "Colliders that are named as convex and have a hollow deeper than 1 mm and 0.5% of their size.",
    why: "The engine wraps it in a hull, and bodies stop in mid-air at its hollows.",
    fix: "In Edit Mode, select all of the collider and run Mesh > Convex Hull with Join Triangles unticked. Or split it into convex colliders.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let named = subject.model.solids().filter(|part| subject.model.nodes[part.node].is_convex);
    Ok(Some(faults::nodes(subject, named.filter(|part| is_concave(part)))))
}

/// Whether some face has vertices on both sides of its plane.
fn is_concave(part: &Part) -> bool {
    let points = &part.mesh.positions;
    let bvh = Bvh::new(points.len(), |index| Bounds::point(points[index]));
    let tolerance = (0.005 * bvh.bounds().size().length()).max(1e-3);
    let reaches_past = |from: DVec3, direction: DVec3| any_past(points, &bvh, from + direction * tolerance, direction);
    // The plane of a sliver is mostly rounding error.
    part.mesh.iter().filter(|one| triangle::narrowest(one) > tolerance / 10.0).any(|one| {
        let front = triangle::normal(&one).normalize();
        reaches_past(one[0], front) && reaches_past(one[0], -front)
    })
}

/// Whether some point lies in front of the plane through `from`.
fn any_past(points: &[DVec3], bvh: &Bvh, from: DVec3, direction: DVec3) -> bool {
    let reach = |bounds: &Bounds| (bounds.center() - from).dot(direction) + bounds.size().dot(direction.abs()) / 2.0;
    let mut is_past = false;
    bvh.search(
        0.0,
        |bounds| -reach(bounds),
        |index, best| {
            is_past |= (points[index] - from).dot(direction) > 0.0;
            if is_past { f64::NEG_INFINITY } else { best }
        },
    );
    is_past
}
