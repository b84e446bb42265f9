//! Which cells of a grid a flat triangle covers. Cell (x, y) spans from that corner to (x + 1, y + 1).

use std::ops::RangeInclusive;

use glam::DVec2;

use crate::triangle::edges;

/// Twice the signed area: positive where the corners turn from +X towards +Y.
pub fn doubled_area([a, b, c]: &[DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a)
}

/// The least and greatest X of the part of a triangle between two heights.
pub fn span(triangle: &[DVec2; 3], low: f64, high: f64) -> Option<(f64, f64)> {
    let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
    for (from, to) in edges(triangle) {
        let (under, over) = if from.y <= to.y { (from, to) } else { (to, from) };
        if under.y > high || over.y < low {
            continue;
        }
        let x_at = |y: f64| under.x + (over.x - under.x) * (y - under.y) / (over.y - under.y);
        for x in [if under.y < low { x_at(low) } else { under.x }, if over.y > high { x_at(high) } else { over.x }] {
            (left, right) = (left.min(x), right.max(x));
        }
    }
    (left <= right).then_some((left, right))
}

/// The cells that a stretch of one axis reaches at least `margin` into. At a half, those whose middle it covers.
pub fn cells(low: f64, high: f64, margin: f64) -> RangeInclusive<i64> {
    (low - 1.0 + margin).ceil() as i64..=(high - margin).floor() as i64
}

/// The rows that a triangle reaches at least `margin` into.
pub fn rows([a, b, c]: &[DVec2; 3], margin: f64) -> RangeInclusive<i64> {
    cells(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), margin)
}

/// The cells of one row that a triangle reaches at least `margin` into.
pub fn columns(triangle: &[DVec2; 3], row: i64, margin: f64) -> Option<RangeInclusive<i64>> {
    let (left, right) = span(triangle, row as f64 + margin, row as f64 + 1.0 - margin)?;
    Some(cells(left, right, margin)).filter(|columns| !columns.is_empty())
}
