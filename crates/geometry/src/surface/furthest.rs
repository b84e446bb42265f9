//! The furthest that one surface strays from another: the Hausdorff distance, by branch and bound.
//!
//! Distance from one triangle is convex, so no point of a flat patch is further from it than the patch's corners are.
//! A patch that this bound cannot rule out is cut where its nearest triangle changes.

use glam::DVec3;

use super::{Gap, Surface};
use crate::polygon;
use crate::triangle::{self, Triangle};

/// The share of the distance by which the answer may fall short.
const RELATIVE_TOLERANCE: f64 = 1e-3;

impl Surface {
    /// The way from the point of this surface that is furthest from `other`, to `other`. It falls short of the true
    /// distance by no more than `tolerance` or 0.1%, whichever is more. `None` if either surface is empty.
    pub fn furthest_from(&self, other: &Self, tolerance: f64) -> Option<Gap> {
        furthest(&[(self, other)], tolerance)
    }

    /// The longer of [`Self::furthest_from`] in each direction.
    pub fn deviation(&self, other: &Self, tolerance: f64) -> Option<Gap> {
        furthest(&[(self, other), (other, self)], tolerance)
    }
}

/// Over pairs of a source and its target.
fn furthest(directions: &[(&Surface, &Surface)], tolerance: f64) -> Option<Gap> {
    let &(source, target) = directions.first()?;
    let from = source.triangles.first()?[0];
    let (_, to) = target.closest_point(from, f64::INFINITY)?;
    // Cuts finer than the rounding of the coordinates would never end.
    let bounds = source.bounds().union(&target.bounds());
    let rounding = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-9;
    let mut search = Search { target, tolerance: tolerance.max(rounding), longest: Gap { from, to }, last_nearest: 0 };

    // A first look at every triangle finds a long gap early, and that rules out most of the rest.
    let mut doubtful = Vec::new();
    for &(source, target) in directions {
        search.aim_at(target);
        for index in source.bvh.items_under(&source.bvh.nodes[0]) {
            let one = &source.triangles[index];
            if !search.rules_out(one, search.last_nearest) {
                let nearest = search.measure(triangle::center(one));
                if !search.rules_out(one, nearest) {
                    doubtful.push((one, target, nearest));
                }
            }
        }
    }
    for (one, target, nearest) in doubtful {
        search.aim_at(target);
        search.refine(one, nearest);
    }
    Some(search.longest)
}

/// A convex part of a source triangle.
struct Patch {
    corners: Vec<DVec3>,
    /// A triangle of the target that lies near it.
    near: usize,
    /// Whether `near` is the nearest at some point of the patch, and so worth cutting by.
    is_near_known: bool,
    /// Whether the cut that made it was a guess, which may have gained little.
    is_from_guess: bool,
}

#[derive(Clone, Copy)]
struct Plane {
    point: DVec3,
    /// Of unit length.
    normal: DVec3,
}

impl Plane {
    fn height(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

struct Search<'a> {
    target: &'a Surface,
    tolerance: f64,
    longest: Gap,
    /// Points are measured in the order of a walk over the source, so the last answer is a good first guess.
    last_nearest: usize,
}

impl<'a> Search<'a> {
    fn aim_at(&mut self, target: &'a Surface) {
        self.target = target;
        self.last_nearest = 0;
    }

    fn slack(&self) -> f64 {
        self.tolerance.max(self.longest.length() * RELATIVE_TOLERANCE)
    }

    fn gap(&self, from: DVec3, triangle: usize) -> Gap {
        Gap { from, to: triangle::closest_point(&self.target.triangles[triangle], from) }
    }

    /// Whether a patch lies so near to one triangle that it cannot hold a longer gap.
    fn rules_out(&self, corners: &[DVec3], triangle: usize) -> bool {
        let reach = self.longest.length() + self.slack();
        corners.iter().all(|&corner| self.gap(corner, triangle).length() <= reach)
    }

    /// Returns the triangle nearest to a point, and keeps the gap if it is the longest yet.
    fn measure(&mut self, point: DVec3) -> usize {
        let mut gap = self.gap(point, self.last_nearest);
        if let Some((nearer, to)) = self.target.closest_point(point, gap.length()) {
            self.last_nearest = nearer;
            gap.to = to;
        }
        if gap.length() > self.longest.length() {
            self.longest = gap;
        }
        self.last_nearest
    }

    fn refine(&mut self, triangle: &Triangle, near: usize) {
        let mut patches = vec![Patch { corners: triangle.to_vec(), near, is_near_known: true, is_from_guess: false }];
        while let Some(mut patch) = patches.pop() {
            if self.rules_out(&patch.corners, patch.near) {
                continue;
            }
            self.last_nearest = patch.near;
            if !patch.is_near_known {
                patch.near = self.measure(polygon::center(&patch.corners));
                if self.rules_out(&patch.corners, patch.near) {
                    continue;
                }
            }
            let distance = |corner: &DVec3| self.gap(*corner, patch.near).length();
            let Some(&worst) = patch.corners.iter().max_by(|a, b| distance(a).total_cmp(&distance(b))) else {
                continue;
            };
            if let Some(plane) = self.edge_plane(&patch, worst) {
                patches.push(patch.part(plane, 1.0));
                patches.push(Patch { is_near_known: true, ..patch.part(plane, -1.0) });
                continue;
            }
            let rival = self.measure(worst);
            if self.rules_out(&patch.corners, patch.near) || self.rules_out(&patch.corners, rival) {
                continue;
            }
            let guess = if patch.is_from_guess { None } else { self.bisector(&patch, rival) };
            let Some(plane) = guess.or_else(|| self.halving_plane(&patch)) else { continue };
            for side in [1.0, -1.0] {
                patches.push(Patch { is_from_guess: guess.is_some(), ..patch.part(plane, side) });
            }
        }
    }

    /// Whether a plane leaves enough of a patch on each side to be worth the cut.
    fn divides(&self, plane: Plane, patch: &Patch) -> bool {
        let margin = self.slack() / 4.0;
        patch.corners.iter().any(|&corner| plane.height(corner) > margin)
            && patch.corners.iter().any(|&corner| plane.height(corner) < -margin)
    }

    /// A plane that stands on an edge of the near triangle, faces away from it, and has `corner` in front.
    fn edge_plane(&self, patch: &Patch, corner: DVec3) -> Option<Plane> {
        let near = &self.target.triangles[patch.near];
        let front = triangle::normal(near);
        let mut best: Option<Plane> = None;
        for (from, to) in triangle::edges(near) {
            let plane = Plane { point: from, normal: (to - from).cross(front).try_normalize()? };
            let height_to_beat = best.map_or(self.slack() / 4.0, |best| best.height(corner));
            if plane.height(corner) > height_to_beat && self.divides(plane, patch) {
                best = Some(plane);
            }
        }
        best
    }

    /// Where the near triangle and its rival are equally far, if both distances are taken to be linear.
    fn bisector(&self, patch: &Patch, rival: usize) -> Option<Plane> {
        let middle = polygon::center(&patch.corners);
        let (own, theirs) = (self.gap(middle, patch.near), self.gap(middle, rival));
        let slope = (own.from - own.to).try_normalize()? - (theirs.from - theirs.to).try_normalize()?;
        let normal = slope.try_normalize()?;
        let plane = Plane { point: middle + normal * (theirs.length() - own.length()) / slope.length(), normal };
        self.divides(plane, patch).then_some(plane)
    }

    /// Across the patch's longest span. `None` if the patch is too small to matter.
    fn halving_plane(&self, patch: &Patch) -> Option<Plane> {
        let furthest_from = |point: DVec3| {
            patch.corners.iter().copied().max_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        };
        let from = furthest_from(patch.corners[0])?;
        let to = furthest_from(from)?;
        let plane = Plane { point: from.midpoint(to), normal: (to - from).try_normalize()? };
        self.divides(plane, patch).then_some(plane)
    }
}

impl Patch {
    /// What lies in front of a plane for a `side` of 1, or behind it for -1.
    fn part(&self, plane: Plane, side: f64) -> Self {
        let corners = polygon::clip(&self.corners, |point| side * plane.height(point));
        Self { corners, near: self.near, is_near_known: false, is_from_guess: false }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, dvec3};

    use super::*;
    use crate::mesh::Mesh;
    use crate::shapes;

    fn surface(mesh: &Mesh) -> Surface {
        mesh.iter().collect()
    }

    #[test]
    fn other_diagonals_are_the_same_surface() {
        let tilt = DMat4::from_rotation_x(0.4) * DMat4::from_rotation_y(0.3);
        let cube = shapes::cuboid(DVec3::ZERO, DVec3::splat(10.0));
        let mirrored = cube.clone().transformed(&(tilt * DMat4::from_scale(dvec3(-1.0, 1.0, 1.0))));
        let gap = surface(&cube.transformed(&tilt)).deviation(&surface(&mirrored), 1e-7).unwrap();
        assert!(gap.length() < 1e-9);
    }

    #[test]
    fn the_furthest_point_may_be_far_from_any_vertex() {
        let cube = shapes::cuboid(DVec3::ZERO, DVec3::splat(2.0));
        let with_no_lid: Surface = cube.iter().filter(|one| triangle::center(one).y < 0.99).collect();
        let gap = surface(&cube).furthest_from(&with_no_lid, 1e-6).unwrap();
        assert!((gap.length() - 1.0).abs() <= 1e-3 && gap.from.distance(DVec3::Y) < 0.01, "{gap:?}");
        assert!(with_no_lid.furthest_from(&surface(&cube), 1e-6).unwrap().length() < 1e-9);
        assert!((with_no_lid.deviation(&surface(&cube), 1e-6).unwrap().length() - 1.0).abs() <= 1e-3);
    }

    #[test]
    fn a_prism_strays_from_a_finer_one_by_its_sagitta() {
        let [coarse, fine] = [8, 64].map(|sides| surface(&shapes::cylinder(1.0, 3.0, sides)));
        let sagitta = 1.0 - (std::f64::consts::PI / 8.0).cos();
        assert!((coarse.deviation(&fine, 1e-6).unwrap().length() - sagitta).abs() < 1e-4);
    }

    #[test]
    fn an_empty_surface_has_no_distance() {
        let (empty, ball) = (Surface::from_iter([]), surface(&shapes::sphere(1.0, 8)));
        assert!(empty.deviation(&ball, 1e-6).is_none() && ball.deviation(&empty, 1e-6).is_none());
    }
}
