use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "triangles_lod<N>",
    unit: Unit::Count,
    meaning: "Drawn triangles at level N, with all that has no level, and the far level of each object that stops short of N. A file with no levels has only level 0, and an absent level has no value.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Decimate the objects whose names end in that level's _LOD number.",
    example: "1000",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    let value = counts::triangles_by_level(subject.model).get(&asked.number).copied();
    Ok(value.map(Reading::of))
}
