use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, lods};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "triangles_lod<N>",
    unit: Unit::Count,
    meaning: "Drawn triangles at LOD N, with all that has no LOD, and the far LOD of each object that stops short of N. A file with no LODs has only LOD 0, and an absent LOD has no value.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Decimate the objects whose names end in that _LOD number.",
    example: "1000",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    let value = lods::triangles(subject.model).get(&asked.number).copied();
    Ok(value.map(Reading::of))
}
