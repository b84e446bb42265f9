//! Queries on pairs of triangles that lie near each other.

use super::{Gap, Surface};
use crate::triangle::{self, Triangle};

impl Surface {
    /// The shortest way to `other`, if it is less than `limit`.
    pub fn gap_to(&self, other: &Self, limit: f64) -> Option<Gap> {
        let mut shortest = None;
        PairSearch::between(self, other, limit * limit).run(&mut |a, b, limit_squared| match triangle::closest_points(
            &self.triangles[a],
            &other.triangles[b],
            limit_squared,
        ) {
            Some((from, to)) => {
                shortest = Some(Gap { from, to });
                from.distance_squared(to)
            }
            None => limit_squared,
        });
        shortest
    }

    /// Whether the surfaces come within `distance` anywhere.
    pub fn is_within(&self, other: &Self, distance: f64) -> bool {
        let mut is_within = false;
        PairSearch::between(self, other, (distance * distance).next_up()).run(&mut |a, b, limit_squared| {
            is_within = triangle::are_within(&self.triangles[a], &other.triangles[b], limit_squared);
            if is_within { 0.0 } else { limit_squared }
        });
        is_within
    }

    /// Visits each pair of a triangle of this surface and one of `other` that may come within `distance`.
    pub(super) fn each_pair_within(&self, other: &Self, distance: f64, mut visit: impl FnMut(&Triangle, &Triangle)) {
        PairSearch::between(self, other, (distance * distance).next_up()).run(&mut |a, b, limit_squared| {
            visit(&self.triangles[a], &other.triangles[b]);
            limit_squared
        });
    }

    /// Visits, once each, the pairs of this surface's own triangles that are in different groups and may be less than
    /// `limit` apart. `visit` returns the limit to go on with, which must not grow: 0 ends the search.
    pub fn search_own_pairs(&self, groups: &[u32], limit: f64, mut visit: impl FnMut(usize, usize) -> f64) {
        let mut search = PairSearch::between(self, self, limit * limit);
        search.node_groups = Some(self.node_groups(groups));
        search.run(&mut |a, b, limit_squared| {
            if groups[a] == groups[b] {
                return limit_squared;
            }
            let limit = visit(a.min(b), a.max(b));
            limit * limit
        });
    }

    /// For each node of the BVH, the group of its triangles if they all have the same.
    fn node_groups(&self, groups: &[u32]) -> Vec<Option<u32>> {
        let mut shared = vec![None; self.bvh.nodes.len()];
        for (index, node) in self.bvh.nodes.iter().enumerate().rev() {
            shared[index] = match node.children() {
                Some([left, right]) if shared[left] == shared[right] => shared[left],
                Some(_) => None,
                None => {
                    let mut in_leaf = self.bvh.items(node).map(|item| groups[item]);
                    let first = in_leaf.next();
                    if in_leaf.all(|group| Some(group) == first) { first } else { None }
                }
            };
        }
        shared
    }
}

/// Walks two trees together, nearest boxes first. Its visitor is given two triangles and the squared distance that
/// still matters, and returns that distance, lowered if it likes.
struct PairSearch<'a> {
    a: &'a Surface,
    b: &'a Surface,
    limit_squared: f64,
    /// Set when a surface is searched against itself.
    node_groups: Option<Vec<Option<u32>>>,
    /// How many more pairs of leaves are compared before oriented boxes are worth building.
    leaves_until_oriented: usize,
}

impl<'a> PairSearch<'a> {
    fn between(a: &'a Surface, b: &'a Surface, limit_squared: f64) -> Self {
        let leaves_until_oriented = 256 + a.triangles.len() + b.triangles.len();
        Self { a, b, limit_squared, node_groups: None, leaves_until_oriented }
    }

    fn run(mut self, visit: &mut impl FnMut(usize, usize, f64) -> f64) {
        if !self.a.triangles.is_empty() && !self.b.triangles.is_empty() && self.apart(0, 0) < self.limit_squared {
            self.descend(0, 0, visit);
        }
    }

    /// No more than the squared distance between any two triangles that matter under these nodes.
    fn apart(&self, a: usize, b: usize) -> f64 {
        if let Some(groups) = &self.node_groups
            && groups[a].is_some()
            && groups[a] == groups[b]
        {
            return f64::INFINITY;
        }
        let upright = self.a.bvh.nodes[a].bounds.distance_squared(&self.b.bvh.nodes[b].bounds);
        if self.leaves_until_oriented > 0 || upright >= self.limit_squared {
            return upright;
        }
        upright.max(self.a.oriented()[a].least_distance_squared(&self.b.oriented()[b]))
    }

    fn is_same_node(&self, a: usize, b: usize) -> bool {
        self.node_groups.is_some() && a == b
    }

    fn descend(&mut self, a: usize, b: usize, visit: &mut impl FnMut(usize, usize, f64) -> f64) {
        let (node_a, node_b) = (&self.a.bvh.nodes[a], &self.b.bvh.nodes[b]);
        if self.is_same_node(a, b)
            && let Some([left, right]) = node_a.children()
        {
            for (a, b) in [(left, left), (right, right), (left, right)] {
                if self.apart(a, b) < self.limit_squared {
                    self.descend(a, b, visit);
                }
            }
            return;
        }
        let a_is_larger = node_a.bounds.size().element_sum() >= node_b.bounds.size().element_sum();
        let pairs = match (node_a.children(), node_b.children()) {
            (None, None) => return self.compare_leaves(a, b, visit),
            (Some(children), None) => children.map(|child| (child, b)),
            (Some(children), Some(_)) if a_is_larger => children.map(|child| (child, b)),
            (_, Some(children)) => children.map(|child| (a, child)),
        };
        let apart = pairs.map(|(a, b)| self.apart(a, b));
        let nearest_first = if apart[0] <= apart[1] { [0, 1] } else { [1, 0] };
        for index in nearest_first {
            if apart[index] < self.limit_squared {
                let (a, b) = pairs[index];
                self.descend(a, b, visit);
            }
        }
    }

    fn compare_leaves(&mut self, leaf_a: usize, leaf_b: usize, visit: &mut impl FnMut(usize, usize, f64) -> f64) {
        let (a, b) = (self.a, self.b);
        let is_same_leaf = self.is_same_node(leaf_a, leaf_b);
        self.leaves_until_oriented = self.leaves_until_oriented.saturating_sub(1);
        for one in a.bvh.items(&a.bvh.nodes[leaf_a]) {
            let bounds = triangle::bounds(&a.triangles[one]);
            for other in b.bvh.items(&b.bvh.nodes[leaf_b]) {
                if is_same_leaf && other <= one {
                    continue;
                }
                if bounds.distance_squared(&triangle::bounds(&b.triangles[other])) < self.limit_squared {
                    self.limit_squared = visit(one, other, self.limit_squared);
                }
            }
        }
    }
}
