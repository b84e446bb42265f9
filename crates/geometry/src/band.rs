//! The room that triangles take between two heights, where a body walks.

use glam::{DVec3, dvec3};

use crate::bounds::Bounds;
pub use crate::polygon::clip;
use crate::triangle::Triangle;

/// What only touches a limit, to the precision of an `f32`, is outside it.
const TOUCH: f64 = 1e-6;

/// The part of a polygon from `low` to `high` along an axis, if it reaches in there.
fn slice(polygon: &[DVec3], axis: usize, low: f64, high: f64) -> Option<Vec<DVec3>> {
    if !polygon.iter().any(|point| point[axis] > low + TOUCH) || !polygon.iter().any(|point| point[axis] < high - TOUCH)
    {
        return None;
    }
    let above_low = clip(polygon, |point| point[axis] - low);
    Some(clip(&above_low, |point| high - point[axis]))
}

/// Triangles, clipped to a range of heights.
#[derive(Clone, Debug, Default)]
pub struct Band {
    polygons: Vec<Vec<DVec3>>,
}

impl Band {
    pub fn new(triangles: impl IntoIterator<Item = Triangle>, low: f64, high: f64) -> Self {
        Self { polygons: triangles.into_iter().filter_map(|triangle| slice(&triangle, 1, low, high)).collect() }
    }

    pub fn joined(&self, other: &Self) -> Self {
        Self { polygons: [self.polygons.as_slice(), &other.polygons].concat() }
    }

    /// The bounds of what lies between two values of X.
    pub fn between(&self, left: f64, right: f64) -> Bounds {
        Bounds::of(self.polygons.iter().filter_map(|polygon| slice(polygon, 0, left, right)).flatten())
    }

    /// The farthest that it stands along +Z, or 0 if it is empty.
    pub fn way(&self) -> f64 {
        self.polygons.iter().flatten().map(|point| point.z).reduce(f64::max).unwrap_or(0.0)
    }

    /// Seen along Z, the stretches of X from `left` to `right` that it leaves free, in order.
    pub fn free(&self, left: f64, right: f64) -> Vec<(f64, f64)> {
        let taken = self.polygons.iter().map(|polygon| Bounds::of(polygon.iter().copied()));
        let mut taken: Vec<(f64, f64)> = taken.map(|bounds| (bounds.min.x, bounds.max.x)).collect();
        taken.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut free, mut edge) = (Vec::new(), left);
        for (start, end) in taken.into_iter().chain([(right, right)]) {
            if start.min(right) > edge + TOUCH {
                free.push((edge, start.min(right)));
            }
            edge = edge.max(end);
        }
        free
    }

    /// The widest free stretch.
    pub fn gap(&self, left: f64, right: f64) -> Option<(f64, f64)> {
        self.free(left, right).into_iter().max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))
    }
}

/// A box for each half of a wall's square in which the layer stands out past its host.
pub fn wall_boxes(host: &Band, layer: &Band, square: f64, height: f64) -> Vec<Bounds> {
    // What overhangs the square still counts, for the half that it is nearest to.
    const FAR: f64 = 1e15;
    let mut boxes = Vec::new();
    for side in [-1.0_f64, 1.0] {
        let (left, right) = (side.min(0.0) * FAR, side.max(0.0) * FAR);
        let depth = layer.between(left, right).max.z;
        if depth > host.between(left, right).max.z.max(0.0) + TOUCH {
            boxes.push(Bounds::of([DVec3::ZERO, dvec3(side * square / 2.0, height, depth)]));
        }
    }
    boxes
}

/// A box over each stretch of a doorway that the layer has taken. If it is shut, one across the whole opening.
pub fn doorway_boxes(host: &Band, layer: &Band, width: (f64, f64), height: f64, is_shut: bool) -> Vec<Bounds> {
    let openings = host.free(width.0, width.1);
    let mut taken = Vec::new();
    for &(left, right) in &openings {
        let mut edge = left;
        for (start, end) in layer.free(left, right).into_iter().chain([(right, right)]) {
            if start > edge + TOUCH {
                taken.push((edge, start));
            }
            edge = end;
        }
    }
    if is_shut && !taken.is_empty() {
        taken = vec![(openings[0].0, openings[openings.len() - 1].1)];
    }
    let mut boxes = Vec::new();
    for (left, right) in taken {
        let within = layer.between(left, right);
        if !within.is_empty() {
            boxes.push(Bounds { min: dvec3(left, 0.0, within.min.z), max: dvec3(right, height, within.max.z) });
        }
    }
    boxes
}
