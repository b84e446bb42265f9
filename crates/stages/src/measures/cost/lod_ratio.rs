use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, lods};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "lod_ratio",
    unit: Unit::Share,
    meaning: "The largest share of its triangles that a LOD keeps from the LOD before it. A file with one LOD has no value.",
    why: "A LOD that saves little costs memory and gains no speed.",
    fix: "Decimate each coarser LOD further. Half of the LOD before it is usual.",
    example: "\"50%\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let counts: Vec<usize> = lods::triangles(subject.model).into_values().collect();
    let ratios = counts.windows(2).map(|pair| pair[1] as f64 / pair[0].max(1) as f64);
    Ok(ratios.reduce(f64::max).map(Reading::from))
}
