use geometry::raster;

use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_flipped",
    unit: Unit::Count,
    meaning: "Triangles that show their picture mirrored.",
    why: "Lettering reads backwards there, and some engines light a normal map the wrong way.",
    fix: "Select those islands in the UV Editor, and run UV > Mirror > X Axis.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Layout::count(subject, asked.number, |uvs, part| {
        // UVs on a line show no picture, and only rounding gives them a side.
        let has_area = faults::narrowest(&uvs.map(|uv| uv.extend(0.0))) > NARROWEST_UV;
        // V runs down, so a triangle that is not mirrored turns the negative way.
        has_area && raster::doubled_area(uvs) * part.transform.determinant().signum() > 0.0
    })
}

/// A twenty-fifth of a texel at 4096 px.
const NARROWEST_UV: f64 = 1e-5;
