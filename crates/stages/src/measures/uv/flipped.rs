use geometry::{DVec2, raster, triangle};
use model::Part;

use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_flipped",
    unit: Unit::Count,
    meaning: "Triangles that show their texture mirrored.",
    why: "Lettering reads backwards there, and some engines light a normal map the wrong way.",
    fix: "Select those islands in the UV Editor, and run UV > Mirror > X Axis.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

/// A twenty-fifth of a texel at 4096 px.
const NARROWEST_UV: f64 = 1e-5;

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Layout::count(subject, asked.number, |layout| layout.find(is_flipped))
}

fn is_flipped(uvs: &[DVec2; 3], part: &Part) -> bool {
    // UVs on a line show no texture, and only rounding gives them a side.
    let has_area = triangle::narrowest(&uvs.map(|uv| uv.extend(0.0))) > NARROWEST_UV;
    // V runs down, so a triangle that is not mirrored turns the negative way.
    has_area && raster::doubled_area(uvs) * part.transform.determinant().signum() > 0.0
}
