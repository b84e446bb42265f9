use geometry::{raster};

use super::layout::{Layout};
use crate::measures::{Asked, Measure, Taken};
use crate::subject::{Subject};
use crate::units::{Unit};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_flipped",
    unit: Unit::Count,
    meaning: "Triangles that show their picture mirrored.",
    why: "UVs decide how sharp a picture looks, and whether baked light lands where it should.",
    fix: "Select those islands in the UV Editor, and run UV > Mirror > X Axis.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    // V runs down, so a triangle that is not mirrored turns the negative way.
    Layout::count(subject, asked.number, |uvs, part| raster::doubled_area(uvs) * part.transform.determinant().signum() > 1e-12)
}
