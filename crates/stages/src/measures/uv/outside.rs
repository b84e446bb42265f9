use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_outside",
    unit: Unit::Count,
    meaning: "Triangles with a corner outside the UV square from 0 to 1.",
    why: "An atlas shows a neighbour there, and baked light has nowhere to land.",
    fix: "Select all in the UV Editor, and run UV > Pack Islands.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Layout::count(subject, asked.number, |uvs, _| {
        uvs.iter().any(|uv| uv.min_element() < -1e-4 || uv.max_element() > 1.0 + 1e-4)
    })
}
