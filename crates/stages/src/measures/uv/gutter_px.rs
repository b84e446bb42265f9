use geometry::edges::Edges;
use geometry::{Bounds, Bvh, DVec3, triangle};

use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_gutter_px",
    unit: Unit::Pixels,
    meaning: "The least distance between the outlines of two UV islands of one layout, up to 64 px. A layout with no picture has no value.",
    why: "Islands that lie closer bleed into each other in the smaller mipmaps.",
    fix: "Run UV > Pack Islands with a larger Margin.",
    example: "{ min = 4 }",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Ok(Layout::all(subject, asked.number)?.iter().filter_map(gutter).reduce(f64::min).map(Reading::from))
}

const WIDEST_PX: f64 = 64.0;

fn gutter(layout: &Layout) -> Option<f64> {
    let size = layout.size?;
    let mut island_of = vec![0; layout.flat.triangles.len()];
    for (island, members) in layout.flat.connected_triangles().iter().enumerate() {
        members.iter().for_each(|&member| island_of[member as usize] = island);
    }
    let edges = Edges::of(&layout.flat);
    let pixel = |vertex: u32| (layout.flat.positions[vertex as usize].truncate() * size).extend(0.0);
    let rim = edges.iter().filter(|sides| sides.len() == 1);
    let rim: Vec<(usize, [DVec3; 2])> =
        rim.map(|sides| (island_of[sides[0].triangle as usize], sides[0].ends.map(pixel))).collect();
    let bvh = Bvh::new(rim.len(), |index| Bounds::of(rim[index].1));
    let mut least = WIDEST_PX;
    for &(island, [from, to]) in &rim {
        let own = Bounds::of([from, to]);
        bvh.search(
            least,
            |bounds| bounds.distance_squared(&own).sqrt(),
            |other, _| {
                let (other_island, [start, end]) = rim[other];
                if other_island != island {
                    let (a, b) = triangle::closest_between_segments((from, to), (start, end));
                    least = least.min(a.distance(b));
                }
                least
            },
        );
    }
    Some(least)
}
