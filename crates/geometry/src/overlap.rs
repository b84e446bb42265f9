//! Whether one thing passes through another, where touching is allowed.

use glam::DVec3;

use crate::band::clip;
use crate::{Bounds, Surface, Triangle, triangle};

/// The part of a triangle that is in a box.
fn clipped(one: &Triangle, region: &Bounds) -> Vec<DVec3> {
    (0..3).fold(one.to_vec(), |polygon, axis| {
        clip(&clip(&polygon, |point| point[axis] - region.min[axis]), |point| region.max[axis] - point[axis])
    })
}

/// A place where two things pass through each other.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub at: DVec3,
    /// They overlap by at least this much.
    pub depth: f64,
}

impl Surface {
    /// The bounds of what the surface has in a box.
    pub fn bounds_within(&self, region: &Bounds) -> Bounds {
        let mut found = Bounds::EMPTY;
        self.bvh.each_near(region, |index| {
            if triangle::bounds(&self.triangles[index]).overlaps(region) {
                found = found.union(&Bounds::of(clipped(&self.triangles[index], region)));
            }
        });
        found
    }

    /// The deepest place found where triangles cross, or one solid is in the other, by more than `tolerance`.
    pub fn overlap(&self, other: &Self, tolerance: f64) -> Option<Overlap> {
        let mut deepest: Option<Overlap> = None;
        let mut offer = |at: DVec3, depth: f64| {
            if depth > deepest.map_or(tolerance, |known| known.depth) {
                deepest = Some(Overlap { at, depth });
            }
        };
        self.probe(other, tolerance, &mut offer);
        other.probe(self, tolerance, &mut offer);
        deepest
    }

    fn depth_of(&self, point: DVec3, tolerance: f64) -> f64 {
        let is_deep = self.bounds().grown(-tolerance).contains(point)
            && self.closest_point(point, tolerance).is_none()
            && self.encloses(point);
        is_deep.then(|| self.closest_point(point, f64::INFINITY)).flatten().map_or(0.0, |(_, on)| on.distance(point))
    }

    fn probe(&self, other: &Self, tolerance: f64, offer: &mut impl FnMut(DVec3, f64)) {
        let region = other.bounds();
        self.bvh.each_near(&region, |index| {
            let one = &self.triangles[index];
            let (bounds, corners) = (triangle::bounds(one), clipped(one, &region));
            if corners.is_empty() {
                return;
            }
            other.bvh.each_near(&bounds, |index| {
                let crossed = &other.triangles[index];
                let depth =
                    if triangle::bounds(crossed).overlaps(&bounds) { crossing_depth(one, crossed) } else { 0.0 };
                if depth > tolerance {
                    let meeting = triangle::closest_points(one, crossed, f64::INFINITY);
                    offer(meeting.map_or(one[0], |(at, _)| at), depth);
                }
            });
            let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
            for point in [middle, one[0], one[1], one[2]] {
                offer(point, other.depth_of(point, tolerance));
            }
            // Where the two surfaces coincide, only a point behind both shows it.
            let behind = middle - triangle::normal(one).normalize_or_zero() * 1.5 * tolerance;
            let depth = other.depth_of(behind, tolerance);
            if depth > 0.0 && self.depth_of(behind, tolerance) > 0.0 {
                offer(behind, depth);
            }
        });
    }
}

/// The least move that parts two triangles, by separating axes. It is not above 0 if they only touch.
fn crossing_depth(a: &Triangle, b: &Triangle) -> f64 {
    let [sides_a, sides_b] = [a, b].map(|one| triangle::edges(one).map(|(from, to)| to - from));
    let skew = sides_a.into_iter().flat_map(|side| sides_b.map(|other| side.cross(other)));
    let mut least = f64::INFINITY;
    for axis in [a, b].map(triangle::normal).into_iter().chain(skew).filter_map(DVec3::try_normalize) {
        let [on_a, on_b] = [a, b].map(|one| DVec3::from(one.map(|corner| (corner - a[0]).dot(axis))));
        least = least.min(on_a.max_element() - on_b.min_element()).min(on_b.max_element() - on_a.min_element());
        if least <= 0.0 {
            break;
        }
    }
    if least.is_finite() { least } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, DQuat, dvec3};
    use proptest::prelude::*;

    use super::*;
    use crate::{Mesh, shapes};

    const TOLERANCE: f64 = 0.002;

    fn depth(a: &Mesh, b: &Mesh) -> Option<f64> {
        a.iter().collect::<Surface>().overlap(&b.iter().collect(), TOLERANCE).map(|overlap| overlap.depth)
    }

    fn cube(center: DVec3, side: f64) -> Mesh {
        shapes::cuboid(center, DVec3::splat(side))
    }

    #[test]
    fn a_copy_in_the_same_place_overlaps_and_so_does_a_thing_inside() {
        let (block, ball) = (cube(DVec3::ZERO, 1.0), shapes::sphere(0.2, 24));
        assert!(depth(&block, &block).is_some() && depth(&ball, &ball).is_some());
        assert!((depth(&cube(DVec3::ZERO, 0.02), &block).unwrap() - 0.49).abs() < 0.01);
    }

    #[test]
    fn a_thing_in_a_hollow_does_not() {
        let mut chest = cube(DVec3::ZERO, 1.0);
        chest.append(&cube(DVec3::ZERO, 0.9).flipped());
        assert_eq!(depth(&chest, &cube(dvec3(0.0, -0.35, 0.0), 0.2)), None);
        assert!(depth(&chest, &cube(dvec3(0.0, -0.36, 0.0), 0.2)).is_some());
    }

    #[test]
    fn a_sheet_may_lie_on_a_thing_and_not_cut_it() {
        let sheet = |turn: f64| {
            let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| dvec3(x, 0.0, z));
            Mesh { positions: corners.into(), triangles: vec![[0, 1, 2], [0, 2, 3]] }
                .transformed(&DMat4::from_rotation_x(turn))
        };
        assert_eq!(depth(&sheet(0.0), &cube(dvec3(0.0, -0.25, 0.0), 0.5)), None);
        assert_eq!(depth(&sheet(0.0), &sheet(0.0)), None);
        assert!(depth(&sheet(0.0), &cube(DVec3::ZERO, 0.5)).is_some());
        assert!(depth(&sheet(0.0), &sheet(1.0)).is_some());
    }

    proptest! {
        /// Sizes and places are on a coarse grid, so that faces and edges often coincide.
        #[test]
        fn boxes_overlap_as_their_sizes_say(
            sizes in [[1..6, 1..6, 1..6], [1..6, 1..6, 1..6]],
            apart in [-6..7, -6..7, -6..7],
            nudge in prop::sample::select(vec![0.0, 0.001, -0.001, 0.004]),
            turn in prop::sample::select(vec![0.0, 0.7]),
        ) {
            let [a, b] = sizes.map(|size| DVec3::from(size.map(f64::from)) * 0.1);
            let apart = DVec3::from(apart.map(f64::from)) * 0.05 + nudge;
            let expected = ((a + b) / 2.0 - apart.abs()).min_element();
            let turn = DMat4::from_quat(DQuat::from_axis_angle(DVec3::ONE.normalize(), turn));
            let found =
                depth(&shapes::cuboid(DVec3::ZERO, a).transformed(&turn), &shapes::cuboid(apart, b).transformed(&turn));
            prop_assert_eq!(found.is_some(), expected > TOLERANCE, "{} {:?}", expected, found);
            prop_assert!(found.is_none_or(|found| found <= expected + 1e-9));
        }
    }
}
