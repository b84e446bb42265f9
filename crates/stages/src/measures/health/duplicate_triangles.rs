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
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let repeats = subject.model.near().flat_map(|part| {
        let (welded, mut seen) = (part.mesh.weld(), foldhash::HashSet::default());
        let is_repeat = move |&index: &usize| {
            let [a, b, c] = part.mesh.triangles[index].map(|corner| welded[corner as usize]);
            !faults::is_degenerate(&part.mesh.triangle(index)) && !seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
        };
        (0..part.mesh.triangles.len()).filter(is_repeat).map(move |index| (part, index))
    });
    Ok(Some(faults::triangles(subject, repeats)))
}
