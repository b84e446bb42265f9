use geometry::{DVec2, raster, triangle};

use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_overlap",
    unit: Unit::Share,
    meaning: "The share of the covered UV area that is covered more than once, in the worst layout. UVs are not wrapped first.",
    why: "Light or wear that is baked for one face shows on the other too.",
    fix: "Use Select > Select Overlap in the UV Editor to see it, and UV > Pack Islands to mend it.",
    example: "\"1%\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Ok(Layout::all(subject, asked.number)?.iter().map(overlap).reduce(f64::max).map(Reading::from))
}

/// Measured exactly along evenly spaced lines.
fn overlap(layout: &Layout) -> f64 {
    const MOST_CROSSINGS: f64 = 4e6;
    let bounds = layout.flat.bounds();
    let height = bounds.size().y.max(f64::MIN_POSITIVE);
    let crossings_a_line: f64 = layout.flat.iter().map(|one| triangle::bounds(&one).size().y / height).sum();
    let lines = (MOST_CROSSINGS / crossings_a_line).clamp(16.0, 1024.0).floor();
    let mut crossings: Vec<(i64, f64, i32)> = Vec::new();
    for index in 0..layout.flat.triangles.len() {
        // The odd offset keeps lines off the edges of a regular layout.
        let corners = layout.uvs(index).map(|uv| DVec2::new(uv.x, (uv.y - bounds.min.y) / height * lines + 0.0137));
        for line in raster::rows(&corners, 0.5) {
            let Some((left, right)) = raster::span(&corners, line as f64 + 0.5, line as f64 + 0.5) else { continue };
            crossings.extend([(line, left, 1), (line, right, -1)]);
        }
    }
    crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut depth, mut covered, mut doubled) = (0, 0.0, 0.0);
    for pair in crossings.windows(2) {
        depth += pair[0].2;
        covered += if depth > 0 { pair[1].1 - pair[0].1 } else { 0.0 };
        doubled += if depth > 1 { pair[1].1 - pair[0].1 } else { 0.0 };
    }
    if covered > 0.0 { doubled / covered } else { 0.0 }
}
