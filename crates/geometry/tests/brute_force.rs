//! Each query against a slow answer that shares as little as it can with it.

use std::f64::consts::PI;
use std::sync::Arc;

use pipeline_gate_geometry::contact::Assembly;
use pipeline_gate_geometry::{
    DMat4, DVec2, DVec3, DisjointSets, Mesh, Piece, Surface, Triangle, dvec2, dvec3, raster, shapes, triangle,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn point(reach: f64) -> impl Strategy<Value = DVec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(DVec3::from)
}

/// Half are on a coarse grid, which makes them coplanar, parallel or degenerate.
fn any_triangle() -> impl Strategy<Value = Triangle> {
    (point(2.0), [point(0.8), point(0.8), point(0.8)], any::<bool>())
        .prop_map(|(at, corners, snap)| corners.map(|corner| if snap { (at + corner).round() } else { at + corner }))
}

fn soup() -> impl Strategy<Value = Vec<Triangle>> {
    prop::collection::vec(any_triangle(), 1..40)
}

fn distance(a: &Triangle, b: &Triangle) -> f64 {
    triangle::closest_points(a, b, f64::INFINITY).map(|(from, to)| from.distance(to)).unwrap()
}

fn grid_points(&[a, b, c]: &Triangle) -> Vec<DVec3> {
    let at = move |i: u32, j: u32| a + (b - a) * f64::from(i) / 24.0 + (c - a) * f64::from(j) / 24.0;
    (0..=24).flat_map(|i| (0..=24 - i).map(move |j| at(i, j))).collect()
}

fn assembly(meshes: impl IntoIterator<Item = Mesh>) -> Assembly {
    let split = |mesh| Piece::split(&Arc::new(mesh)).collect::<Vec<_>>();
    Assembly::new(meshes.into_iter().flat_map(split).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_sampled_points_are_nearer_than_the_closest(a in any_triangle(), b in any_triangle()) {
        let (from, to) = triangle::closest_points(&a, &b, f64::INFINITY).unwrap();
        prop_assert!(triangle::closest_point(&a, from).distance(from) < 1e-9);
        prop_assert!(triangle::closest_point(&b, to).distance(to) < 1e-9);
        let on_b = grid_points(&b);
        let sampled = grid_points(&a).iter().flat_map(|p| on_b.iter().map(|q| p.distance(*q))).fold(9.0, f64::min);
        prop_assert!(from.distance(to) <= sampled + 1e-9 && sampled < from.distance(to) + 0.2);
    }

    #[test]
    fn the_gap_is_the_least_of_all_pairs(a in soup(), b in soup(), shift in 0.0..6.0, gap in 0.0..1.0) {
        let b: Vec<Triangle> = b.iter().map(|one| one.map(|corner| corner + DVec3::X * shift)).collect();
        let least = a.iter().flat_map(|a| b.iter().map(|b| distance(a, b))).fold(f64::INFINITY, f64::min);
        let (a, b) = (Surface::from_iter(a), Surface::from_iter(b));
        prop_assert!((a.gap_to(&b, f64::INFINITY).unwrap().length() - least).abs() < 1e-9);
        prop_assert_eq!(a.is_within(&b, gap), least <= gap);
    }

    #[test]
    fn no_sampled_point_is_further_than_the_furthest(a in soup(), b in soup()) {
        let (source, target) = (Surface::from_iter(a.clone()), Surface::from_iter(b));
        let distance = |point: DVec3| target.closest_point(point, f64::INFINITY).unwrap().1.distance(point);
        let gap = source.furthest_from(&target, 1e-6).unwrap();
        prop_assert!((distance(gap.from) - gap.length()).abs() < 1e-9);
        prop_assert!(source.closest_point(gap.from, 1e-9).is_some());
        let sampled = a.iter().flat_map(grid_points).map(distance).fold(0.0, f64::max);
        prop_assert!(sampled <= gap.length() * 1.001 + 1e-6, "{} {}", sampled, gap.length());
    }

    #[test]
    fn a_surface_gives_each_near_pair_of_its_own_once(all in soup(), group_size in 1..9_usize) {
        let groups: Vec<u32> = (0..all.len()).map(|index| (index / group_size) as u32).collect();
        let is_near = |&(a, b): &(usize, usize)| distance(&all[a], &all[b]) < 0.3;
        let mut found = Vec::new();
        Surface::from_iter(all.clone()).search_own_pairs(&groups, 0.3, |a, b| {
            found.push((a, b));
            0.3
        });
        found.retain(is_near);
        found.sort_unstable();
        let pairs = (0..all.len()).flat_map(|a| (a + 1..all.len()).map(move |b| (a, b)));
        prop_assert_eq!(found, pairs.filter(|&(a, b)| groups[a] != groups[b]).filter(is_near).collect::<Vec<_>>());
    }

    /// So many boxes overlap that the search takes to turned ones.
    #[test]
    fn the_gap_between_bundles_of_slivers_is_the_least_of_all_pairs(
        ends in prop::collection::vec((point(0.1), point(0.1)), 240), along in point(9.0), apart in point(0.6),
    ) {
        let sliver = |&(from, to): &(DVec3, DVec3)| [from, along + to, along + to * 1.01];
        let a: Vec<Triangle> = ends[..120].iter().map(sliver).collect();
        let b: Vec<Triangle> = ends[120..].iter().map(|ends| sliver(ends).map(|corner| corner + apart)).collect();
        let least = a.iter().flat_map(|a| b.iter().map(|b| distance(a, b))).fold(f64::INFINITY, f64::min);
        let gap = Surface::from_iter(a).gap_to(&Surface::from_iter(b), f64::INFINITY).unwrap();
        prop_assert!((gap.length() - least).abs() < 1e-9);
    }

    #[test]
    fn pieces_touch_as_their_surfaces_do(at in point(1.6), sides in 4..28_u32, gap in 0.0..0.3) {
        let ball = |at| shapes::sphere(1.0, sides).transformed(&DMat4::from_translation(at));
        let all = assembly([ball(DVec3::ZERO), ball(at)]);
        let [a, b] = [DVec3::ZERO, at].map(|at| Surface::from_iter(ball(at).iter()));
        let expected = a.gap_to(&b, f64::INFINITY).unwrap().length() <= gap;
        prop_assert!((0..15).all(|_| all.pieces()[0].touches(&all.pieces()[1], gap) == expected));
    }

    #[test]
    fn points_and_rays_find_the_nearest_triangle(all in soup(), from in point(3.0), along in point(1.0)) {
        let surface = Surface::from_iter(all.clone());
        let least = all.iter().map(|one| triangle::closest_point(one, from).distance(from)).fold(99.0, f64::min);
        prop_assert!((surface.closest_point(from, 99.0).unwrap().1.distance(from) - least).abs() < 1e-12);
        let first = all.iter().filter_map(|one| triangle::ray_hit(one, from, along)).map(|hit| hit.0).reduce(f64::min);
        prop_assert_eq!(surface.cast(from, along, f64::INFINITY).map(|hit| hit.distance), first);
    }

    #[test]
    fn no_ray_slips_through_an_edge(from in point(0.3), index in 0..120_usize, share in 0.0..1.0) {
        let ball: Surface = shapes::sphere(1.0, 12).iter().collect();
        let [a, b, _] = ball.triangles()[index];
        prop_assert!(ball.cast(from, a.lerp(b, share) - from, f64::INFINITY).is_some());
    }

    #[test]
    fn winding_agrees_with_the_exact_sum(at in point(1.2), cut in -1.0..1.0) {
        let dome: Surface = shapes::sphere(1.0, 40).iter().filter(|one| one[0].y >= cut).collect();
        let exact = dome.triangles().iter().map(|one| triangle::solid_angle(one, at)).sum::<f64>() / (4.0 * PI);
        prop_assert!((dome.winding(at) - exact).abs() < 0.05);
        prop_assert_eq!(dome.encloses(at), exact > 0.5);
    }

    #[test]
    fn boxes_group_as_their_bounds_do(boxes in prop::collection::vec((point(2.0), 0.05..1.5), 1..40)) {
        let all = assembly(boxes.iter().map(|&(at, size)| shapes::cuboid(at, DVec3::splat(size))));
        let mut sets = DisjointSets::new(boxes.len());
        for (i, a) in all.pieces().iter().enumerate() {
            for (j, b) in all.pieces().iter().enumerate() {
                if a.bounds().distance_squared(b.bounds()) <= 0.01 {
                    sets.join(i as u32, j as u32);
                }
            }
        }
        let sorted = |mut group: Vec<usize>| {
            group.sort_unstable();
            group.into_iter().map(|index| index as u32).collect::<Vec<_>>()
        };
        let found: Vec<_> = all.groups(0.1).into_iter().map(sorted).collect();
        prop_assert_eq!(found, sets.group(0..boxes.len() as u32));
    }

    #[test]
    fn rows_hold_the_cells_whose_middle_is_covered(corners in [[0.0..9.0, 0.0..9.0], [0.0..9.0, 0.0..9.0], [0.0..9.0, 0.0..9.0]]) {
        let flat = corners.map(DVec2::from);
        for (x, y) in (0..9).flat_map(|x| (0..9).map(move |y| (x, y))) {
            let middle = dvec2(x as f64, y as f64) + 0.5;
            let sides = triangle::edges(&flat).map(|(a, b)| (b - a).perp_dot(middle - a) > 0.0);
            let found = raster::columns(&flat, y, 0.5).is_some_and(|columns| columns.contains(&x));
            prop_assert_eq!(found, sides[0] == sides[1] && sides[1] == sides[2]);
        }
    }
}

#[test]
fn shapes_face_outward_also_through_a_mirror() {
    let mirror = DMat4::from_scale(dvec3(-1.0, 1.0, 1.0));
    for mesh in [shapes::cuboid(DVec3::ZERO, DVec3::ONE), shapes::cylinder(1.0, 1.0, 7), shapes::sphere(1.0, 8)] {
        assert!(Surface::from_iter(mesh.iter()).encloses(DVec3::ZERO));
        assert!(Surface::from_iter(mesh.transformed(&mirror).iter()).encloses(DVec3::ZERO));
    }
}

#[test]
fn a_pillar_in_a_room_is_solid_and_the_air_is_not() {
    let cube = |size| shapes::cuboid(DVec3::ZERO, DVec3::splat(size));
    let room = assembly([cube(5.0), cube(4.0).flipped(), cube(1.0)]);
    assert_eq!([0.0, 1.0, 2.2, 3.0].map(|x| room.encloses(DVec3::X * x)), [true, false, true, false]);
}
