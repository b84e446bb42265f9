//! Whether one thing passes through another, where touching is allowed.

use glam::DVec3;

use super::Surface;
use crate::edges::Edges;
use crate::mesh::Mesh;
use crate::polygon;
use crate::triangle::{self, Triangle};

/// The winding number above which a point is inside.
const INSIDE: f64 = 0.5;
/// The same, between two open surfaces that never touch: one bowl may stand in another.
const SHUT_IN: f64 = 0.9;

/// How far a surface closes round a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Closure {
    Closed,
    /// It has holes, as a crate with no bottom does.
    Open,
    /// All of it faces one way, as terrain or a curtain does. It has no inside.
    Sheet,
}

/// A place where two things pass through each other.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub at: DVec3,
    /// They overlap by at least this much.
    pub depth: f64,
}

/// The deepest overlap so far.
struct Deepest {
    tolerance: f64,
    found: Option<Overlap>,
}

impl Deepest {
    fn depth_to_beat(&self) -> f64 {
        self.found.map_or(self.tolerance, |found| found.depth)
    }
}

impl Surface {
    /// The deepest place found where triangles cross, or one surface is inside the other, by more than `tolerance`.
    pub fn overlap(&self, other: &Self, tolerance: f64) -> Option<Overlap> {
        let mut deepest = Deepest { tolerance, found: None };
        let mut touches = false;
        self.each_pair_within(other, tolerance, |a, b| {
            let depth = crossing_depth(a, b);
            if depth > deepest.depth_to_beat() {
                let at = triangle::closest_points(a, b, f64::INFINITY).map_or(a[0], |(at, _)| at);
                deepest.found = Some(Overlap { at, depth });
            }
            touches = touches || triangle::closest_points(a, b, (tolerance * tolerance).next_up()).is_some();
        });
        let are_both_open = self.closure() != Closure::Closed && other.closure() != Closure::Closed;
        let winding = if are_both_open && !touches { SHUT_IN } else { INSIDE };
        self.find_buried_in(other, winding, &mut deepest);
        other.find_buried_in(self, winding, &mut deepest);
        deepest.found
    }

    /// Looks for points of this surface that lie inside `other`.
    fn find_buried_in(&self, other: &Self, winding: f64, deepest: &mut Deepest) {
        if other.closure() == Closure::Sheet {
            return;
        }
        let region = other.bounds();
        self.bvh.each_near(&region, |index| {
            let one = &self.triangles[index];
            let corners = polygon::clip_to_box(one, &region);
            if corners.is_empty() {
                return;
            }
            let middle = polygon::center(&corners);
            for at in [middle, one[0], one[1], one[2]] {
                if let Some(depth) = other.depth_past(at, deepest.depth_to_beat(), winding) {
                    deepest.found = Some(Overlap { at, depth });
                }
            }
            // Where the two surfaces coincide, only a point behind both shows it.
            let at = middle - triangle::normal(one).normalize_or_zero() * 1.5 * deepest.tolerance;
            if let Some(depth) = other.depth_past(at, deepest.depth_to_beat(), winding)
                && self.depth_past(at, deepest.tolerance, winding).is_some()
            {
                deepest.found = Some(Overlap { at, depth });
            }
        });
    }

    /// How deep a point lies inside the surface, if that is more than `least`.
    fn depth_past(&self, point: DVec3, least: f64, winding: f64) -> Option<f64> {
        if self.closure() == Closure::Sheet
            || !self.bounds().grown(-least).contains(point)
            || self.closest_point(point, least).is_some()
            || !self.winds_above(point, winding)
        {
            return None;
        }
        let (_, nearest) = self.closest_point(point, f64::INFINITY)?;
        Some(nearest.distance(point)).filter(|&depth| depth > least)
    }

    fn closure(&self) -> Closure {
        *self.closure.get_or_init(|| {
            if faces_one_way(&self.triangles) {
                Closure::Sheet
            } else if Edges::of(&Mesh::from_triangles(&self.triangles)).unbalanced().next().is_some() {
                Closure::Open
            } else {
                Closure::Closed
            }
        })
    }
}

/// Whether the triangles all face along their mean normal. The sides of a slab with no bottom do not.
fn faces_one_way(triangles: &[Triangle]) -> bool {
    const LEAST_COSINE: f64 = 0.01;
    let mean = triangles.iter().map(triangle::normal).sum::<DVec3>().normalize_or_zero();
    let mut normals = triangles.iter().filter_map(|one| triangle::normal(one).try_normalize());
    normals.all(|normal| normal.dot(mean) > LEAST_COSINE)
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
    use crate::shapes;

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

    /// Rolling ground, 2 m square.
    fn hills(lift: f64) -> Mesh {
        let at = |x: i32, z: i32| {
            let (x, z) = (f64::from(x) / 10.0, f64::from(z) / 10.0);
            dvec3(x, lift + 0.1 * (5.0 * x).sin() * (5.0 * z).cos(), z)
        };
        let mut triangles = Vec::new();
        for x in -10..10 {
            for z in -10..10 {
                triangles.push([at(x, z), at(x, z + 1), at(x + 1, z)]);
                triangles.push([at(x + 1, z), at(x, z + 1), at(x + 1, z + 1)]);
            }
        }
        Mesh::from_triangles(&triangles)
    }

    fn above(mesh: &Mesh, height: f64) -> Mesh {
        Mesh::from_triangles(&mesh.iter().filter(|one| triangle::center(one).y > height).collect::<Vec<_>>())
    }

    #[test]
    fn open_sheets_overlap_only_where_they_cross() {
        assert_eq!(depth(&hills(0.0), &hills(0.04)), None);
        assert!(depth(&hills(0.0), &hills(0.0).transformed(&DMat4::from_rotation_y(1.0))).is_some());
        let bowl = |radius: f64| above(&shapes::sphere(radius, 24), -0.2 * radius);
        assert_eq!(depth(&bowl(1.0), &bowl(0.9)), None);
    }

    #[test]
    fn a_crate_with_no_bottom_still_has_an_inside() {
        let open = above(&cube(DVec3::ZERO, 1.0), -0.49);
        assert!(depth(&open, &open).is_some());
        assert!(depth(&open, &cube(DVec3::ZERO, 0.1)).is_some());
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
