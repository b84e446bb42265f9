//! The edges of a model's points, to be measured in many poses.

use geometry::{DVec3, triangle};
use model::Points;

pub(crate) struct Edge {
    pub(crate) ends: [u32; 2],
    pub(crate) rest_length: f64,
}

impl Edge {
    /// Each once. Points that a seam has split, and that always move together, count as one.
    pub(crate) fn all(points: &Points) -> Vec<Self> {
        let (rest, twins) = (points.rest(), points.twins());
        let mut pairs = Vec::with_capacity(3 * rest.triangles.len());
        for corners in &rest.triangles {
            for (a, b) in triangle::edges(&corners.map(|corner| twins[corner as usize])) {
                pairs.push([a.min(b), a.max(b)]);
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        let length = |[a, b]: [u32; 2]| rest.positions[a as usize].distance(rest.positions[b as usize]);
        pairs.into_iter().map(|ends| Self { ends, rest_length: length(ends) }).collect()
    }

    pub(crate) fn ends_in(&self, positions: &[DVec3]) -> [DVec3; 2] {
        [positions[self.ends[0] as usize], positions[self.ends[1] as usize]]
    }
}
