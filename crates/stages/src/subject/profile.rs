//! What a model has in the vertical plane of one side.

use geometry::outline::Side;
use geometry::{DVec3, Surface, Triangle, triangle};
use model::Model;

/// Stands for the distance between something and nothing.
const FAR_M: f64 = 1e6;

/// X runs along the side from its middle, Y is up, and Z is 0. An edge is a triangle with two equal corners.
pub(crate) struct Profile(Surface);

/// The furthest that either of two profiles is from the other.
#[derive(Clone, Copy)]
pub(crate) struct Mismatch {
    pub(crate) distance: f64,
    pub(crate) at: DVec3,
}

pub(crate) fn to_world(side: &Side, point: DVec3) -> DVec3 {
    side.middle + side.along * point.x + DVec3::Y * point.y
}

impl Profile {
    pub(crate) fn of(model: &Model, side: &Side, tolerance: f64) -> Self {
        let flatten = |point: &DVec3| DVec3::new((*point - side.middle).dot(side.along), point.y, 0.0);
        let mut shapes: Vec<Triangle> = Vec::new();
        for corners in model.near().flat_map(|part| part.mesh.iter()) {
            let mut in_plane = corners.iter().filter(|corner| side.beyond(**corner).abs() <= tolerance).map(flatten);
            // A lone corner in the plane leaves no seam.
            if let (Some(a), Some(b)) = (in_plane.next(), in_plane.next()) {
                shapes.push([a, b, in_plane.next().unwrap_or(b)]);
            }
        }
        Self(shapes.into_iter().collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.triangles().is_empty()
    }

    pub(crate) fn mirrored(&self) -> Self {
        Self(self.0.triangles().iter().map(|shape| shape.map(|corner| corner.with_x(-corner.x))).collect())
    }

    /// No more than the distance of [`Self::mismatch`], and known from the bounds.
    pub(crate) fn least_distance(&self, other: &Self) -> f64 {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() == other.is_empty() { 0.0 } else { FAR_M };
        }
        let (own, theirs) = (self.0.bounds(), other.0.bounds());
        (own.min - theirs.min).abs().max((own.max - theirs.max).abs()).max_element()
    }

    pub(crate) fn mismatch(&self, other: &Self, precision: f64) -> Mismatch {
        match self.0.deviation(&other.0, precision) {
            Some(gap) => Mismatch { distance: gap.length(), at: gap.from },
            None => Mismatch { distance: self.least_distance(other), at: DVec3::ZERO },
        }
    }

    /// As it would stand on a side.
    pub(crate) fn edges(&self, side: &Side) -> Vec<[DVec3; 2]> {
        let edges = self.0.triangles().iter().flat_map(triangle::edges);
        edges.filter(|(from, to)| from != to).map(|(from, to)| [to_world(side, from), to_world(side, to)]).collect()
    }
}
