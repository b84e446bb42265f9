//! Boxes turned to fit their triangles. Long slanted triangles have upright boxes that all overlap, and these do not.

use glam::{DMat3, DVec3};

use super::Surface;
use crate::bounds::Bounds;
use crate::triangle::{self, Triangle};

#[derive(Clone, Copy, Debug)]
pub(super) struct OrientedBox {
    /// From the world to its own axes.
    turn: DMat3,
    center: DVec3,
    half: DVec3,
}

impl OrientedBox {
    /// Along the first triangle's longest edge, and its normal.
    fn around(mut triangles: impl Iterator<Item = Triangle>) -> Self {
        let first = triangles.next().unwrap_or_default();
        let edges = triangle::edges(&first).map(|(from, to)| to - from);
        let longest = edges.into_iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let along = longest.and_then(DVec3::try_normalize).unwrap_or(DVec3::X);
        let across =
            along.cross(triangle::normal(&first)).try_normalize().filter(|across| across.dot(along).abs() < 1e-12);
        let across = across.unwrap_or(along.any_orthonormal_vector());
        let turn = DMat3::from_cols(along, across, along.cross(across)).transpose();
        let bounds = Bounds::of(triangles.chain([first]).flatten().map(|corner| turn * corner));
        // The slack covers the rounding of the turn.
        let slack = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-11;
        Self { turn, center: turn.transpose() * bounds.center(), half: bounds.size() / 2.0 + slack }
    }

    /// No more than the squared distance between the two.
    pub(super) fn least_distance_squared(&self, other: &Self) -> f64 {
        let seen_from = |own: &Self, other: &Self| {
            let reach = (own.turn * other.turn.transpose()).abs() * other.half;
            ((own.turn * (other.center - own.center)).abs() - own.half - reach).max(DVec3::ZERO).length_squared()
        };
        seen_from(self, other).max(seen_from(other, self))
    }
}

impl Surface {
    /// One for each node of the BVH, built on first use.
    pub(super) fn oriented(&self) -> &[OrientedBox] {
        let of_node = |node| OrientedBox::around(self.bvh.items_under(node).map(|item| self.triangles[item]));
        self.oriented.get_or_init(|| self.bvh.nodes.iter().map(of_node).collect())
    }
}
