use geometry::{Bounds, raster, triangle};

use super::layout::{Instances, Layout};
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_overlap",
    unit: Unit::Share,
    meaning: "The share of the covered UV area that is covered more than once, in the worst layout. UVs are not wrapped first.",
    why: "Light or wear that is baked for one face shows on the other too.",
    fix: "Use Select > Select Overlap in the UV Editor to see it (in Blender 5.2, Select All by Trait > Overlap), and UV > Pack Islands to fix it.",
    example: "\"1%\"",
    take,
    ..Measure::ON_REQUEST
};

/// The lines are as many as keep their crossings under this, within these limits.
const MOST_CROSSINGS: f64 = 4e6;
const LEAST_LINES: f64 = 16.0;
const MOST_LINES: f64 = 1024.0;
/// Keeps the lines off the edges of a regular layout.
const LINE_OFFSET: f64 = 0.0137;

fn take(subject: &Subject, asked: &Asked) -> Taken {
    let layouts = Layout::all(subject, asked.number, Instances::First)?;
    Ok(layouts.iter().map(overlap).reduce(f64::max).map(Reading::from))
}

/// Where a line enters or leaves a triangle.
struct Crossing {
    u: f64,
    /// 1 on the way in, and -1 on the way out.
    step: i32,
}

/// Measured exactly along evenly spaced lines.
fn overlap(layout: &Layout) -> f64 {
    let (mut covered, mut doubled) = (0.0, 0.0);
    for mut line in crossings(layout) {
        line.sort_unstable_by(|a, b| a.u.total_cmp(&b.u));
        let mut depth = 0;
        for pair in line.windows(2) {
            depth += pair[0].step;
            let length = pair[1].u - pair[0].u;
            if depth > 0 {
                covered += length;
            }
            if depth > 1 {
                doubled += length;
            }
        }
    }
    if covered > 0.0 { doubled / covered } else { 0.0 }
}

/// For each line.
fn crossings(layout: &Layout) -> Vec<Vec<Crossing>> {
    let bounds = Bounds::of(layout.flat.iter().flatten());
    let height = bounds.size().y.max(f64::MIN_POSITIVE);
    let crossings_a_line: f64 = layout.flat.iter().map(|one| triangle::bounds(&one).size().y / height).sum();
    let count = (MOST_CROSSINGS / crossings_a_line.max(1.0)).clamp(LEAST_LINES, MOST_LINES).floor();
    let mut lines: Vec<Vec<Crossing>> = (0..count as usize).map(|_| Vec::new()).collect();
    for index in 0..layout.flat.triangles.len() {
        let corners = layout.uvs(index).map(|uv| uv.with_y((uv.y - bounds.min.y) / height * count + LINE_OFFSET));
        for line in raster::rows(&corners, 0.5) {
            let v = line as f64 + 0.5;
            if let Some((left, right)) = raster::span(&corners, v, v) {
                lines[line as usize].extend([Crossing { u: left, step: 1 }, Crossing { u: right, step: -1 }]);
            }
        }
    }
    lines
}
