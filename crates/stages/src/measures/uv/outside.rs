use geometry::DVec2;

use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_outside",
    unit: Unit::Count,
    meaning: "Triangles with a corner outside the UV square from 0 to 1. One with a UV past 65,536 counts here, and in no other UV measure.",
    why: "An atlas shows a neighbour there, and baked light has nowhere to land.",
    fix: "Select all in the UV Editor, and run UV > Pack Islands.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

const ROUNDING: f64 = 1e-4;

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Layout::count(subject, asked.number, |layout| {
        let mut outside = layout.strays.clone();
        outside.extend(layout.find(|uvs, _| uvs.iter().any(is_outside)));
        outside
    })
}

fn is_outside(uv: &DVec2) -> bool {
    uv.min_element() < -ROUNDING || uv.max_element() > 1.0 + ROUNDING
}
