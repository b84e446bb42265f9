use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "lod_ratio",
    unit: Unit::Share,
    meaning: "The largest share of its triangles that a level keeps from the level before it. A file with one level has no value.",
    why: "A level that saves little costs memory and gains no speed.",
    fix: "Decimate each coarser level further. Half of the level before it is usual.",
    example: "\"50%\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let levels: Vec<usize> = counts::triangles_by_level(subject.model).into_values().collect();
    Ok(levels.windows(2).map(|pair| pair[1] as f64 / pair[0].max(1) as f64).reduce(f64::max).map(Reading::from))
}
