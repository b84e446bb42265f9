//! Flat convex polygons, each a list of its corners in order.

use glam::DVec3;

use crate::bounds::Bounds;
use crate::triangle::Triangle;

/// Each edge, as its two ends.
pub fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..polygon.len()).map(|index| (polygon[index], polygon[(index + 1) % polygon.len()]))
}

/// The part of a polygon where `distance` is not negative.
pub fn clip(polygon: &[DVec3], distance: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (from, to) in edges(polygon) {
        let (start, end) = (distance(from), distance(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if start * end < 0.0 {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

/// The part of a polygon that is in a box.
pub fn clip_to_box(polygon: &[DVec3], region: &Bounds) -> Vec<DVec3> {
    let mut kept = polygon.to_vec();
    if polygon.iter().all(|&corner| region.contains(corner)) {
        return kept;
    }
    for axis in 0..3 {
        kept = clip(&kept, |point| point[axis] - region.min[axis]);
        kept = clip(&kept, |point| region.max[axis] - point[axis]);
    }
    kept
}

/// The mean of the corners.
pub fn center(polygon: &[DVec3]) -> DVec3 {
    polygon.iter().sum::<DVec3>() / polygon.len() as f64
}

/// Triangles that cover the polygon, all from its first corner.
pub fn fan(polygon: &[DVec3]) -> impl Iterator<Item = Triangle> {
    (2..polygon.len()).map(|index| [polygon[0], polygon[index - 1], polygon[index]])
}
