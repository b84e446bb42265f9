//! Shapes against their own inverses, masses against closed forms, and the stored format against a sample.

use std::f64::consts::PI;

use glam::{DMat4, DVec3};
use pipeline_gate_strata::{Kind, Mass, Material, Part, Shape, StrataMap};
use proptest::prelude::*;
use serde_json::{Value, json};

const STEEL: f64 = 7850.0;
/// Written by version 1, and never to be changed.
const HELMET: &str = include_str!("helmet_v1.json");

fn blade(edges: u8, point: f64) -> Shape {
    Shape::Blade { width: 0.06, length: 0.9, thickness: 0.008, edges, point }
}

fn shapes() -> [Shape; 9] {
    [
        Shape::Cylinder { radius: 0.2, length: 1.5 },
        Shape::Capsule { radius: 0.05, length: 2.0 },
        Shape::Sphere { radius: 0.3 },
        Shape::Box { width: 0.5, height: 0.8, depth: 0.1 },
        Shape::Terrain { width: 4.0, height: 1.0, depth: 3.0 },
        blade(1, 0.0),
        blade(1, 0.1),
        blade(2, 0.0),
        blade(2, 0.1),
    ]
}

fn steel(shape: Shape) -> Part {
    Part::new(shape, StrataMap::of(Material::new("steel", Kind::Steel)).unwrap()).unwrap()
}

/// To a hundredth of 1%.
#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-4 * expected.abs() + 1e-9, "{found} is not {expected}");
}

proptest! {
    #[test]
    fn each_shape_locates_its_own_points(u in 0.001..0.999, v in 0.001..0.999, depth in 0.01..1.5) {
        for shape in shapes() {
            let found = shape.locate(shape.point([u, v, depth])).unwrap();
            prop_assert!(DVec3::from(found).distance([u, v, depth].into()) < 1e-8, "{shape:?} gave {found:?}");
        }
    }
}

#[test]
fn a_point_past_an_open_end_has_no_place() {
    let [cylinder, capsule, _, slab, terrain, .., sword] = shapes();
    assert_eq!(cylinder.locate([0.1, 1.6, 0.0]), None);
    assert_eq!(slab.locate([0.0, 0.0, -0.01]), None);
    assert_eq!(terrain.locate([2.1, 0.5, 0.0]), None);
    assert_eq!(sword.locate([0.0, 0.91, 0.0]), None);
    assert_eq!(sword.locate([f64::NAN, 0.5, 0.0]), None);
    assert_eq!(capsule.locate([0.0, 2.5, 0.0]).map(|[_, v, depth]| (v, depth)), Some((1.0, 10.0)));
}

#[test]
fn masses_agree_with_closed_forms() {
    let ball = |radius: f64| 4.0 / 3.0 * PI * radius.powi(3);
    let section = 0.06 * 0.008 / 2.0;
    let (flat, pointed) = (section * 0.9, section * (0.8 + 0.1 / 3.0));
    let volumes =
        [PI * 0.04 * 1.5, PI * 0.0025 * 2.0 + ball(0.05), ball(0.3), 0.04, 12.0, flat, pointed, flat, pointed];
    for (shape, volume) in shapes().into_iter().zip(volumes) {
        assert_near(steel(shape).mass().kg, volume * STEEL);
    }
}

#[test]
fn centres_and_inertia_agree_with_closed_forms() {
    let [cylinder, capsule, sphere, slab, _, wedge, ..] = shapes().map(|shape| steel(shape).mass());
    assert_near(cylinder.center[1], 0.75);
    assert_near(cylinder.inertia[1][1], cylinder.kg * 0.04 / 2.0);
    assert_near(cylinder.inertia[0][0], cylinder.kg * (3.0 * 0.04 + 2.25) / 12.0);
    assert_near(capsule.center[1], 1.0);
    (0..3).for_each(|axis| assert_near(sphere.inertia[axis][axis], 0.4 * sphere.kg * 0.09));
    assert_near(slab.center[2], 0.05);
    assert_near(slab.inertia[2][2], slab.kg * (0.25 + 0.64) / 12.0);
    assert_near(wedge.center[0], 0.06 / 3.0 - 0.06 / 4.0);
}

#[test]
fn every_layer_weighs_and_armour_may_pass_the_surface() {
    let mut map = StrataMap::of(Material::new("flesh", Kind::Flesh)).unwrap();
    map.add(Material::new("cap", Kind::Steel), |(_, row)| if row >= 16 { 0.1 } else { 0.0 }).unwrap();
    let mass = Part::new(Shape::Sphere { radius: 1.0 }, map).unwrap().mass();
    let cap = 2.0 / 3.0 * PI * (1.331 - 1.0) * STEEL;
    assert_near(mass.kg, 4.0 / 3.0 * PI * 1050.0 + cap);
    assert_near(mass.center[1] * mass.kg, PI / 4.0 * (1.4641 - 1.0) * STEEL);
}

#[test]
fn placed_parts_sum_to_the_whole() {
    let turn = DMat4::from_translation(DVec3::new(1.0, 2.0, 3.0)) * DMat4::from_rotation_z(0.7);
    let whole = steel(Shape::Cylinder { radius: 0.2, length: 3.0 }).mass().placed(&turn.to_cols_array());
    let third = steel(Shape::Cylinder { radius: 0.2, length: 1.0 }).mass();
    let mirrored = DMat4::from_translation(DVec3::Y * 3.0) * DMat4::from_scale(DVec3::new(1.0, -2.0, 1.0));
    let sum: Mass = [turn, turn * mirrored].iter().map(|matrix| third.placed(&matrix.to_cols_array())).sum();
    assert_near(sum.kg, whole.kg);
    (0..3).for_each(|axis| assert_near(sum.center[axis], whole.center[axis]));
    assert!(whole.inertia[0][1] > 1.0, "a rod that leans to -X has a positive product of inertia");
    (0..9).for_each(|cell| assert_near(sum.inertia[cell / 3][cell % 3], whole.inertia[cell / 3][cell % 3]));
}

#[test]
fn the_slit_is_found() {
    let head: Part = serde_json::from_str(HELMET).unwrap();
    let slit = head.weak_points("steel").unwrap();
    assert_eq!(slit.iter().map(|weak| weak.cell).collect::<Vec<_>>(), (13..19).map(|x| (x, 17)).collect::<Vec<_>>());
    for weak in slit {
        let position = DVec3::from(weak.position);
        assert!(position.z > 0.08 && position.y > 0.0);
        assert!(position.distance(DVec3::from(weak.normal) * 0.1) < 1e-6);
        assert_eq!(head.stack_under(weak.position).unwrap().len(), 2);
    }
    assert_eq!(head.weak_points("skin").unwrap(), []);
    assert_eq!(head.weak_points("stele").unwrap_err().to_string(), "the map has no material `stele`");
}

#[test]
fn what_lies_past_a_rim_is_no_gap() {
    let mut map = StrataMap::of(Material::new("flesh", Kind::Flesh)).unwrap();
    let is_plated = |(column, row)| row >= 16 && (row, column) != (16, 0);
    map.add(Material::new("cap", Kind::Steel), |cell| if is_plated(cell) { 0.1 } else { 0.0 }).unwrap();
    let gaps = |shape| Part::new(shape, map.clone()).unwrap().weak_points("cap").unwrap().len();
    assert_eq!(gaps(Shape::Sphere { radius: 1.0 }), 1, "a notch at the seam has plate on both sides");
    assert_eq!(gaps(Shape::Box { width: 1.0, height: 1.0, depth: 1.0 }), 0);
}

#[test]
fn pigments_darken_and_yellow_skin() {
    let albedo = |melanin, carotene| Material::new("skin", Kind::Skin { melanin, carotene }).properties().albedo;
    let (pale, dark, sallow) = (albedo(0.0, 0.0), albedo(1.0, 0.0), albedo(0.0, 1.0));
    assert!((0..3).all(|channel| dark[channel] < pale[channel] / 5.0));
    assert!(sallow[2] / sallow[0] < 0.6 * pale[2] / pale[0]);
}

#[test]
fn version_1_is_read_and_written_as_it_was() {
    let head: Part = serde_json::from_str(HELMET).unwrap();
    assert_eq!(serde_json::to_value(&head).unwrap(), serde_json::from_str::<Value>(HELMET).unwrap());
    assert_eq!(
        serde_json::to_string(&steel(Shape::Sphere { radius: 0.5 })).unwrap(),
        r#"{"shape":{"sphere":{"radius":0.5}},"materials":[{"name":"steel","kind":"steel"}],"stacks":[[[0,1.0]]]}"#
    );
}

#[test]
fn a_damaged_map_is_refused_with_its_cause() {
    let seventeen: Vec<Value> = (0..17).map(|n| json!({ "name": n.to_string(), "kind": "rock" })).collect();
    let sword = |edges: u8, point: f64| serde_json::to_value(blade(edges, point)).unwrap();
    for (pointer, value, cause) in [
        ("/shape/sphere/radius", json!(0), "radius is 0"),
        ("/shape", sword(3, 0.0), "one edge or two"),
        ("/shape", sword(2, 0.9), "less than its length"),
        ("/materials", json!(seventeen), "17 materials"),
        ("/materials/0/name", json!("steel"), "two materials are called `steel`"),
        ("/materials/0/kind", json!("cheese"), "unknown variant `cheese`"),
        ("/materials/1/kind/skin/melanin", json!(2), "the melanin of `skin` is 2"),
        ("/materials/4/kind/other/density", json!(-1), "the density of `wax` is -1"),
        ("/stacks/1/0/0", json!(5), "uses material 5"),
        ("/stacks/1/0/1", json!(1.5), "depth is 1.5"),
        ("/stacks/1", json!(vec![(0, 0.1); 17]), "17 layers"),
        ("/cells/7", json!(2), "uses stack 2"),
        ("/cells", json!([0]), "there are 1 cells"),
        ("/cells", json!(null), "`cells` is needed"),
    ] {
        let mut stored: Value = serde_json::from_str(HELMET).unwrap();
        *stored.pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<Part>(stored).unwrap_err().to_string();
        assert!(error.contains(cause), "{pointer}: {error}");
    }
}

#[test]
fn a_refused_layer_leaves_the_map_as_it_was() {
    let before = StrataMap::of(Material::new("rock", Kind::Rock)).unwrap();
    let mut map = before.clone();
    assert!(map.add(Material::new("fat", Kind::Fat), |(_, row)| if row == 31 { f64::NAN } else { 0.1 }).is_err());
    assert_eq!(map, before);
}
