//! A finding's marks, as `check --marks` reports them.

use geometry::Mark;
use stages::units::rounded;

use crate::report::Marks;

/// The most triangles of one finding, and the most segments. More would make a report of gigabytes.
const MOST_MARKS: usize = 100_000;

pub(super) fn to_report(marks: &[Mark]) -> Marks {
    let corner = |point: geometry::DVec3| point.to_array().map(rounded);
    let mut result = Marks::default();
    for mark in marks {
        match mark {
            Mark::Triangles(triangles) => {
                let room = MOST_MARKS.saturating_sub(result.triangles.len());
                result.triangles.extend(triangles.iter().take(room).map(|triangle| triangle.map(corner)));
            }
            Mark::Span(from, to) => result.segments.push([corner(*from), corner(*to)]),
            Mark::Edges(edges) | Mark::Expected(edges) => {
                let room = MOST_MARKS.saturating_sub(result.segments.len());
                result.segments.extend(edges.iter().take(room).map(|edge| edge.map(corner)));
            }
            // These lie in a texture, and have no place in the world.
            Mark::Texels { .. } => {}
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use geometry::DVec3;

    use super::*;

    #[test]
    fn a_finding_gives_only_so_many_marks() {
        let many = || [Mark::Triangles(vec![DVec3::AXES; 60_000]), Mark::Edges(vec![[DVec3::X, DVec3::Y]; 60_000])];
        let marks = to_report(&[many(), many()].concat());
        assert_eq!([marks.triangles.len(), marks.segments.len()], [100_000; 2]);
    }
}
