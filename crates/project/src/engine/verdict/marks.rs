//! A finding's marks, as `check --marks` reports them.

use geometry::Mark;
use stages::units::rounded;

use crate::report::Marks;

pub(super) fn to_report(marks: &[Mark]) -> Marks {
    let corner = |point: geometry::DVec3| point.to_array().map(rounded);
    let mut result = Marks::default();
    for mark in marks {
        match mark {
            Mark::Triangles(triangles) => {
                result.triangles.extend(triangles.iter().map(|triangle| triangle.map(corner)));
            }
            Mark::Span(from, to) => result.segments.push([corner(*from), corner(*to)]),
            Mark::Edges(edges) | Mark::Expected(edges) => {
                result.segments.extend(edges.iter().map(|edge| edge.map(corner)))
            }
            // These lie in a texture, and have no place in the world.
            Mark::Texels { .. } => {}
        }
    }
    result
}
