use std::f64::consts::PI;

use geometry::edges::Edges;
use geometry::{DMat4, DVec3, Mesh, Surface, dvec3, shapes};

use super::ground::Ground;
use super::skin::{self, wet_area};
use super::spread::{Spill, Spread};

fn block(center: [f64; 3], size: [f64; 3]) -> Mesh {
    shapes::cuboid(center.into(), size.into())
}

fn floor() -> Mesh {
    block([0.0, -0.1, 0.0], [8.0, 0.2, 8.0])
}

/// Its top is at 0.8, and it is turned, so that its edges cut across the lattice.
fn table() -> (Mesh, DMat4) {
    let turn = DMat4::from_rotation_y(0.4);
    (block([0.0, 0.775, 0.0], [0.9, 0.05, 0.5]).transformed(&turn), turn.inverse())
}

fn ground(meshes: &[Mesh]) -> Ground {
    Ground::new(meshes.iter().flat_map(Mesh::iter).collect(), Mesh::default().iter().collect())
}

fn spill(points: usize) -> Spill {
    Spill { mouth: dvec3(0.0, 1.0, 0.0), points, spacing: 0.02, depth: 0.004, fall: 10.0, wobble: 0.0, seed: 1 }
}

/// As it is written, within a budget, and checked for cracks.
fn puddle(ground: &Ground, spill: Spill) -> Mesh {
    let mesh = skin::simplified(&skin::of(&Spread::new(ground, spill).unwrap()), Some(1000)).unwrap();
    assert!(mesh.triangles.len() <= 1000);
    for sides in Edges::of(&mesh).iter() {
        assert_eq!(sides.iter().filter(|side| side.is_forward).count() * 2, sides.len(), "it has a crack");
    }
    mesh
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = DVec3> {
    mesh.iter().flatten()
}

fn is_wet(mesh: &Mesh, x: f64, z: f64) -> bool {
    mesh.iter().collect::<Surface>().cast(dvec3(x, 0.5, z), DVec3::NEG_Y, 0.5).is_some()
}

#[test]
fn on_open_floor_it_is_round_and_covers_its_amount() {
    for points in [100, 700, 4000] {
        let mesh = puddle(&ground(&[floor()]), spill(points));
        let radius = corners(&mesh).map(|at| at.with_y(0.0).length()).fold(0.0, f64::max);
        let roundness = wet_area(&mesh) / (PI * radius * radius);
        println!("{points} points fill {roundness} of their circle");
        assert!(roundness >= 0.95);
        assert!((wet_area(&mesh) / (points as f64 * 0.0004) - 1.0).abs() < 0.07);
        assert!(corners(&mesh).all(|at| (-0.005..0.0041).contains(&at.y)));
    }
}

#[test]
fn it_flows_round_an_obstacle() {
    let bottle = shapes::cylinder(0.1, 0.3, 16).transformed(&DMat4::from_translation(dvec3(0.3, 0.15, 0.0)));
    let mesh = puddle(&ground(&[floor(), bottle]), spill(4000));
    assert!(is_wet(&mesh, 0.45, 0.0) && is_wet(&mesh, 0.19, 0.0));
    assert!(!is_wet(&mesh, 0.3, 0.0));
    assert!(corners(&mesh).all(|at| at.with_y(0.0).distance(DVec3::X * 0.3) > 0.095));
}

#[test]
fn none_is_behind_a_wall_however_thin_and_whether_drawn_or_solid() {
    let turn = DMat4::from_rotation_y(0.6);
    let wall = block([0.205, 0.5, 0.0], [0.002, 1.0, 6.0]).transformed(&turn);
    for ground in [ground(&[floor(), wall.clone()]), Ground::new(floor().iter().collect(), wall.iter().collect())] {
        let mesh = puddle(&ground, spill(3000));
        let furthest = corners(&mesh).map(|at| turn.inverse().transform_point3(at).x).fold(0.0, f64::max);
        assert!((0.2..0.2045).contains(&furthest), "{furthest}");
    }
}

#[test]
fn none_hangs_past_an_edge_and_it_carries_on_below() {
    let (table, unturn) = table();
    let mesh = puddle(&ground(&[floor(), table]), spill(3000));
    let (above, below): (Vec<DVec3>, Vec<DVec3>) = corners(&mesh).partition(|at| at.y > 0.4);
    let reach = above.iter().map(|&at| unturn.transform_point3(at).abs()).fold(DVec3::ZERO, DVec3::max);
    assert!((0.245..0.2503).contains(&reach.z) && reach.x < 0.4503, "{reach}");
    assert!(!below.is_empty() && below.iter().all(|at| at.y < 0.0041));
}

#[test]
fn with_too_long_a_fall_it_stops_at_the_edge() {
    let (table, _) = table();
    for (ground, fall) in [(ground(&[floor(), table.clone()]), 0.5), (ground(&[table]), 10.0)] {
        let mesh = puddle(&ground, Spill { fall, ..spill(40_000) });
        assert!(corners(&mesh).all(|at| at.y > 0.79));
        assert!((0.44..0.451).contains(&wet_area(&mesh)), "{}", wet_area(&mesh));
    }
}

#[test]
fn it_fills_a_crack_and_crosses_it() {
    let flags = [-0.83, 1.21].map(|x| block([x, -0.05, 0.0], [2.0, 0.1, 4.0]));
    let bed = block([0.0, -0.13, 0.0], [8.0, 0.2, 8.0]);
    let mesh = puddle(&ground(&[&flags[..], &[bed]].concat()), spill(2000));
    assert!(is_wet(&mesh, 0.19, 0.0) && is_wet(&mesh, 0.45, 0.0));
    assert!(mesh.bounds().size().x < 1.05, "the crack is no new landing");
}

#[test]
fn a_larger_amount_adds_points_and_moves_none() {
    let ground = ground(&[floor(), table().0]);
    let points = |count| Spread::new(&ground, Spill { wobble: 0.4, ..spill(count) }).unwrap().points;
    let (small, large) = (points(1200), points(2500));
    assert!(small.iter().any(|point| point.level < 0.1) && large.len() == 2500);
    assert_eq!(small, large[..1200]);
}

#[test]
fn a_tight_budget_keeps_the_top_above_the_ground() {
    let whole = skin::of(&Spread::new(&ground(&[floor()]), spill(2000)).unwrap());
    let surface: Surface = skin::simplified(&whole, Some(60)).unwrap().iter().collect();
    for step in 0..49 {
        let from = dvec3(f64::from(step % 7 - 3) * 0.09, 1.0, f64::from(step / 7 - 3) * 0.09);
        assert!(surface.cast(from, DVec3::NEG_Y, 0.998).is_some(), "it has sunk at {from}");
    }
    assert!(skin::simplified(&whole, Some(4)).is_err());
}

#[test]
fn a_single_point_is_a_drop() {
    assert!(wet_area(&puddle(&ground(&[floor()]), spill(1))) > 0.0);
}

#[test]
fn a_mouth_over_nothing_says_so() {
    let error = Spread::new(&ground(&[floor()]), Spill { mouth: DVec3::splat(9.0), ..spill(10) }).err().unwrap();
    assert_eq!(error, "the host has no level ground under the mouth at [9.0, 9.0, 9.0]");
}
