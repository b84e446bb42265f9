use std::sync::OnceLock;

use glam::DVec3;

use crate::oriented::Oriented;
use crate::winding::Dipole;
use crate::{Bounds, Bvh, Triangle, triangle};

/// Triangles in a [`Bvh`], ready for queries.
#[derive(Debug)]
pub struct Surface {
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) bvh: Bvh,
    pub(crate) dipoles: OnceLock<Vec<Dipole>>,
    pub(crate) oriented: OnceLock<Vec<Oriented>>,
}

/// The shortest way from one thing to another.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub from: DVec3,
    pub to: DVec3,
}

impl Gap {
    pub fn length(&self) -> f64 {
        self.from.distance(self.to)
    }
}

/// Where a ray lands.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub triangle: usize,
    pub distance: f64,
    pub weights: DVec3,
}

impl FromIterator<Triangle> for Surface {
    fn from_iter<I: IntoIterator<Item = Triangle>>(triangles: I) -> Self {
        let triangles: Vec<Triangle> = triangles.into_iter().collect();
        let bvh = Bvh::new(triangles.len(), |index| triangle::bounds(&triangles[index]));
        Self { triangles, bvh, dipoles: OnceLock::new(), oriented: OnceLock::new() }
    }
}

impl Surface {
    /// In the order given, which is the order that query results index.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    pub fn bounds(&self) -> Bounds {
        self.bvh.bounds()
    }

    /// The nearest triangle that is less than `limit` away, and the nearest point on it.
    pub fn closest_point(&self, point: DVec3, limit: f64) -> Option<(usize, DVec3)> {
        let mut found = None;
        self.bvh.search(
            limit * limit,
            |bounds| bounds.distance_squared(&Bounds::point(point)),
            |index, best| {
                let near = triangle::closest_point(&self.triangles[index], point);
                if near.distance_squared(point) < best {
                    found = Some((index, near));
                }
                best.min(near.distance_squared(point))
            },
        );
        found
    }

    /// The first hit on either side of a triangle, less than `limit` along the ray.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64) -> Option<Hit> {
        self.cast_where(origin, direction, limit, |_| true)
    }

    /// As [`Self::cast`], passing through the hits that `stops` declines.
    pub fn cast_where(&self, origin: DVec3, direction: DVec3, limit: f64, stops: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let (mut found, inverse) = (None, direction.recip());
        self.bvh.search(
            limit,
            |bounds| bounds.ray_entry(origin, inverse),
            |index, best| {
                let hit = triangle::ray_hit(&self.triangles[index], origin, direction)
                    .map(|(distance, weights)| Hit { triangle: index, distance, weights })
                    .filter(|hit| hit.distance < best && stops(hit));
                found = hit.or(found);
                hit.map_or(best, |hit| hit.distance)
            },
        );
        found
    }

    /// The shortest way to `other`, if it is less than `limit`.
    pub fn gap_to(&self, other: &Self, limit: f64) -> Option<Gap> {
        PairSearch::run(self, other, limit * limit, false)
    }

    /// Whether the surfaces come within `distance` anywhere.
    pub fn is_within(&self, other: &Self, distance: f64) -> bool {
        PairSearch::run(self, other, (distance * distance).next_up(), true).is_some()
    }
}

/// Walks two trees together, nearest boxes first.
struct PairSearch<'a> {
    a: &'a Surface,
    b: &'a Surface,
    least_squared: f64,
    first_will_do: bool,
    best: Option<Gap>,
    /// How many more pairs of leaves are compared before turned boxes are worth building.
    patience: usize,
}

impl<'a> PairSearch<'a> {
    fn run(a: &'a Surface, b: &'a Surface, least_squared: f64, first_will_do: bool) -> Option<Gap> {
        let patience = 256 + a.triangles.len() + b.triangles.len();
        let mut search = Self { a, b, least_squared, first_will_do, best: None, patience };
        if !a.triangles.is_empty() && !b.triangles.is_empty() && search.apart((0, 0)) < least_squared {
            search.descend((0, 0));
        }
        search.best
    }

    fn apart(&self, (a, b): (usize, usize)) -> f64 {
        let upright = self.a.bvh.nodes[a].bounds.distance_squared(&self.b.bvh.nodes[b].bounds);
        if self.patience > 0 || upright >= self.least_squared {
            return upright;
        }
        upright.max(self.a.oriented()[a].apart(&self.b.oriented()[b]))
    }

    fn descend(&mut self, (a, b): (usize, usize)) {
        let (node_a, node_b) = (&self.a.bvh.nodes[a], &self.b.bvh.nodes[b]);
        let a_is_larger = node_a.bounds.size().element_sum() >= node_b.bounds.size().element_sum();
        let pairs = match (node_a.children(), node_b.children()) {
            (None, None) => return self.compare_leaves(a, b),
            (Some(children), None) => children.map(|child| (child, b)),
            (Some(children), Some(_)) if a_is_larger => children.map(|child| (child, b)),
            (_, Some(children)) => children.map(|child| (a, child)),
        };
        let [near, far] = pairs.map(|pair| (self.apart(pair), pair));
        for (apart, pair) in if near.0 <= far.0 { [near, far] } else { [far, near] } {
            if apart < self.least_squared {
                self.descend(pair);
            }
        }
    }

    fn compare_leaves(&mut self, leaf_a: usize, leaf_b: usize) {
        let (a, b) = (self.a, self.b);
        self.patience = self.patience.saturating_sub(1);
        for one in a.bvh.items(&a.bvh.nodes[leaf_a]).map(|index| &a.triangles[index]) {
            let bounds = triangle::bounds(one);
            for other in b.bvh.items(&b.bvh.nodes[leaf_b]).map(|index| &b.triangles[index]) {
                if bounds.distance_squared(&triangle::bounds(other)) < self.least_squared
                    && let Some((from, to)) = triangle::closest_points(one, other, self.least_squared)
                {
                    self.best = Some(Gap { from, to });
                    self.least_squared = if self.first_will_do { 0.0 } else { from.distance_squared(to) };
                }
            }
        }
    }
}
