//! The room that triangles take between two heights, where a body walks.

use glam::{DVec3, dvec3};

use crate::{Bounds, Triangle};

/// What only touches a limit, to the precision of an `f32`, is outside it.
const TOUCH: f64 = 1e-6;

/// The part of a convex polygon where `distance` is not negative.
pub fn clip(polygon: &[DVec3], distance: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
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

/// Triangles, clipped to a range of heights.
#[derive(Clone, Debug, Default)]
pub struct Band {
    polygons: Vec<Vec<DVec3>>,
}

impl Band {
    pub fn new(triangles: impl IntoIterator<Item = Triangle>, low: f64, high: f64) -> Self {
        let reaches_in =
            |one: &Triangle| one.iter().any(|p| p.y > low + TOUCH) && one.iter().any(|p| p.y < high - TOUCH);
        let clipped = |one: Triangle| clip(&clip(&one, |point| point.y - low), |point| high - point.y);
        Self { polygons: triangles.into_iter().filter(reaches_in).map(clipped).collect() }
    }

    pub fn joined(&self, other: &Self) -> Self {
        Self { polygons: [self.polygons.as_slice(), &other.polygons].concat() }
    }

    /// The bounds of what lies between two values of X.
    pub fn between(&self, left: f64, right: f64) -> Bounds {
        let reaches_in =
            |all: &&Vec<DVec3>| all.iter().any(|p| p.x > left + TOUCH) && all.iter().any(|p| p.x < right - TOUCH);
        let clipped = |polygon: &Vec<DVec3>| clip(&clip(polygon, |point| point.x - left), |point| right - point.x);
        Bounds::of(self.polygons.iter().filter(reaches_in).flat_map(clipped))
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
    let half = |side: f64| {
        // What overhangs the square still counts, for the half that it is nearest to.
        let depth = |band: &Band| band.between(side.min(0.0) * 1e15, side.max(0.0) * 1e15).max.z;
        let corners = [DVec3::ZERO, dvec3(side * square / 2.0, height, depth(layer))];
        (depth(layer) > depth(host).max(0.0) + TOUCH).then(|| Bounds::of(corners))
    };
    [-1.0, 1.0].into_iter().filter_map(half).collect()
}

/// A box over each stretch of a doorway that the layer has taken. If it is shut, one across the whole opening.
pub fn doorway_boxes(host: &Band, layer: &Band, width: (f64, f64), height: f64, is_shut: bool) -> Vec<Bounds> {
    let openings = host.free(width.0, width.1);
    let mut taken = Vec::new();
    for &(left, right) in &openings {
        let mut edge = left;
        for (start, end) in layer.free(left, right).into_iter().chain([(right, right)]) {
            taken.extend((start > edge + TOUCH).then_some((edge, start)));
            edge = end;
        }
    }
    if is_shut && !taken.is_empty() {
        taken = vec![(openings[0].0, openings[openings.len() - 1].1)];
    }
    let boxed = |(left, right): (f64, f64)| {
        let within = Some(layer.between(left, right)).filter(|within| !within.is_empty())?;
        Some(Bounds { min: dvec3(left, 0.0, within.min.z), max: dvec3(right, height, within.max.z) })
    };
    taken.into_iter().filter_map(boxed).collect()
}
