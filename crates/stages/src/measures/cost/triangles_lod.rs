use crate::measures::{Reading, counts, Asked, Measure, Taken};
use crate::subject::{Subject};
use crate::units::{Unit};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "triangles_lod<N>",
    unit: Unit::Count,
    meaning: "Drawn triangles at level N, with all that has no level. A file without that level has no value, but always has a level 0.",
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
