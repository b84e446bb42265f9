use geometry::{Gap, Mark, Surface, triangle};
use model::Part;

use crate::core::Skipped;
use crate::core::units::{Unit, place};
use crate::measures::{Asked, Measure, Reading, Taken, lods};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "lod_error_m",
    unit: Unit::Metres,
    meaning: "The furthest that any coarser LOD's surface is from the near one's, or the near one's from it, to within 0.1% or 0.01 mm. A file with one LOD has no value, and one with more than 32 cannot be measured.",
    why: "The model jumps, or a part of it vanishes, when the LOD changes.",
    fix: "Give every LOD the same location, rotation and scale. Raise the Decimate modifier's Ratio, or model the lost part again.",
    example: "\"5 cm\"",
    take,
    ..Measure::ON_REQUEST
};

const TOLERANCE_M: f64 = 1e-5;
const MOST_LODS: usize = 32;

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let numbers: Vec<u32> = lods::triangles(model).into_keys().collect();
    if numbers.len() < 2 {
        return Ok(None);
    }
    if numbers.len() > MOST_LODS {
        return Err(Skipped::because(format!("it has more than {MOST_LODS} LODs")));
    }
    let near = surface(model.near());
    let mut worst: Option<(u32, Gap)> = None;
    for &lod in &numbers[1..] {
        let Some(gap) = near.deviation(&surface(lods::parts(model, lod)), TOLERANCE_M) else { continue };
        if worst.is_none_or(|(_, worst)| gap.length() > worst.length()) {
            worst = Some((lod, gap));
        }
    }
    let Some((lod, gap)) = worst else { return Ok(None) };
    let is_on_near = near.closest_point(gap.from, gap.length() / 2.0).is_some();
    let verb = if is_on_near { "lacks what the near LOD has" } else { "strays from the near LOD" };
    let wireframe = || {
        let own = lods::parts(model, lod).filter(|part| !model.is_near(part));
        let edges = own.flat_map(|part| part.mesh.iter()).flat_map(|one| triangle::edges(&one));
        Mark::Edges(edges.map(<[_; 2]>::from).collect())
    };
    let reading = Reading::from(gap.length()).noting(format!("LOD {lod} {verb} at {}", place(gap.from))).at(gap.from);
    Ok(Some(reading.marking(subject, || Mark::Span(gap.from, gap.to)).marking(subject, wireframe)))
}

fn surface<'a>(parts: impl Iterator<Item = &'a Part>) -> Surface {
    parts.flat_map(|part| part.mesh.iter()).collect()
}
