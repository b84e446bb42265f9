use geometry::edges::Edges;
use geometry::{Surface, triangle};

use super::layout::{Instances, Layout};
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_gutter_px",
    unit: Unit::Pixels,
    meaning: "The least distance between the outlines of two UV islands of one layout, up to 64 px. A layout with no texture has no value.",
    why: "Islands that lie closer bleed into each other in the smaller mipmaps.",
    fix: "Run UV > Pack Islands with a larger Margin.",
    example: "{ min = 4 }",
    fix_under: "Select all in the UV Editor, and run UV > Pack Islands with a larger Margin.",
    take,
    ..Measure::ON_REQUEST
};

const WIDEST_PX: f64 = 64.0;

fn take(subject: &Subject, asked: &Asked) -> Taken {
    let layouts = Layout::all(subject, asked.number, Instances::First)?;
    Ok(layouts.iter().filter_map(gutter).reduce(f64::min).map(Reading::from))
}

fn gutter(layout: &Layout) -> Option<f64> {
    let size = layout.size?;
    let mut island_of = vec![0; layout.flat.triangles.len()];
    for (island, members) in (0..).zip(layout.flat.connected_triangles()) {
        for member in members {
            island_of[member as usize] = island;
        }
    }
    // Each edge of an outline stands in a surface as a triangle with no area.
    let (mut outlines, mut islands) = (Vec::new(), Vec::new());
    for sides in Edges::of(&layout.flat).iter() {
        if let [side] = sides {
            let [from, to] = side.ends.map(|end| (layout.flat.positions[end as usize].truncate() * size).extend(0.0));
            outlines.push([from, to, to]);
            islands.push(island_of[side.triangle as usize]);
        }
    }
    let outlines = Surface::from_iter(outlines);
    let edge = |index: usize| (outlines.triangles()[index][0], outlines.triangles()[index][1]);
    let mut least = WIDEST_PX;
    outlines.search_own_pairs(&islands, least, |a, b| {
        let (from, to) = triangle::closest_between_segments(edge(a), edge(b));
        least = least.min(from.distance(to));
        least
    });
    Some(least)
}
