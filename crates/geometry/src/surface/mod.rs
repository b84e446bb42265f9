//! Triangles in a BVH, and the queries on them.

mod furthest;
mod oriented;
mod overlap;
mod pairs;
mod winding;

use std::sync::OnceLock;

use glam::DVec3;

use self::oriented::OrientedBox;
use self::overlap::Closure;
pub use self::overlap::Overlap;
use self::winding::Dipole;
use crate::bounds::Bounds;
use crate::bvh::Bvh;
use crate::polygon;
use crate::triangle::{self, Triangle};

/// Triangles in a [`Bvh`], ready for queries. What only some queries need is built on first use.
#[derive(Debug)]
pub struct Surface {
    triangles: Vec<Triangle>,
    bvh: Bvh,
    dipoles: OnceLock<Vec<Dipole>>,
    oriented: OnceLock<Vec<OrientedBox>>,
    closure: OnceLock<Closure>,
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
        Self { triangles, bvh, dipoles: OnceLock::new(), oriented: OnceLock::new(), closure: OnceLock::new() }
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

    /// The bounds of what the surface has in a box.
    pub fn bounds_within(&self, region: &Bounds) -> Bounds {
        let mut found = Bounds::EMPTY;
        self.bvh.each_near(region, |index| {
            if triangle::bounds(&self.triangles[index]).overlaps(region) {
                found = found.union(&Bounds::of(polygon::clip_to_box(&self.triangles[index], region)));
            }
        });
        found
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
                let Some((distance, weights)) = triangle::ray_hit(&self.triangles[index], origin, direction) else {
                    return best;
                };
                let hit = Hit { triangle: index, distance, weights };
                if distance < best && stops(&hit) {
                    found = Some(hit);
                    return distance;
                }
                best
            },
        );
        found
    }
}
