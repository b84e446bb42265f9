use geometry::triangle;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "duplicate_triangles",
    unit: Unit::Count,
    meaning: "Triangles that repeat another of their mesh, facing the same way. A back face is no repeat.",
    why: "The two copies flicker against each other, and bake black.",
    fix: "In Edit Mode, select all and run Mesh > Clean Up > Merge by Distance.",
    example: "0",
    is_health: true,
    repair: Some(Repair::DuplicateTriangles),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut repeats = Vec::new();
    for part in subject.model.near() {
        let welded = part.mesh.weld();
        let mut seen = foldhash::HashSet::default();
        for (index, corners) in part.mesh.triangles.iter().enumerate() {
            let [a, b, c] = corners.map(|corner| welded[corner as usize]);
            let lowest_first = [a, b, c].min([b, c, a]).min([c, a, b]);
            if !triangle::is_degenerate(&part.mesh.triangle(index)) && !seen.insert(lowest_first) {
                repeats.push((part, index));
            }
        }
    }
    Ok(Some(faults::triangles(subject, repeats)))
}
