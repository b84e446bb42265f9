//! Which joint or node put a point where it is.

use geometry::DVec3;
use model::Pose;

use super::player::{Actor, Frame};

/// Of the nodes that carry a point, the one whose own change since the pose `before` does it most `harm`. That is
/// given how far the change moves the point. If none does any, a morph target did, and the mesh's node is to blame.
pub(super) fn blame(actor: &Actor, point: usize, before: &Pose, now: &Frame, harm: impl Fn(DVec3) -> f64) -> usize {
    const NEGLIGIBLE_M: f64 = 1e-4;
    let nodes = &actor.model.nodes;
    let position = now.positions[point];
    let (mut worst, mut most_harm) = (actor.points.node(point), NEGLIGIBLE_M);
    for node in std::iter::successors(Some(actor.points.mover(point)), |&node| nodes[node].parent) {
        if now.pose.world[node].determinant() == 0.0 {
            continue;
        }
        let in_own_space = now.pose.world[node].inverse().transform_point3(position);
        let mut unchanged = before.local[node].transform_point3(in_own_space);
        if let Some(parent) = nodes[node].parent {
            unchanged = now.pose.world[parent].transform_point3(unchanged);
        }
        let own_harm = harm(position - unchanged);
        if own_harm > most_harm {
            (worst, most_harm) = (node, own_harm);
        }
    }
    worst
}
