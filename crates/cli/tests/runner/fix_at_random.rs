//! Random models get random faults. `fix` must repair them, and keep the rest.

use geometry::{DMat4, DQuat, DVec3, Mesh, shapes};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::common::Scratch;
use crate::fixtures::Workflow;
use crate::gltf::{Gltf, grey};

const RULES: &str = "default_class = 'all'
[class.all]
origin = { reach_under = true, max_depth_m = 0.01 }
standard = { no_cameras = true, power_of_two = true }
[class.all.budget]
degenerate_triangles = 0
duplicate_triangles = 0
unused_materials = 0
unused_pictures = 0
unused_attributes = 0
duplicate_pictures = 0
scaled_nodes = 0
rotated_nodes = 0
flipped_faces = 0
inside_out_shells = 0
needless_blends = 0
texture_size = 16
";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Degenerate,
    Duplicate,
    SpareMaterial,
    SpareTexture,
    SpareUvs,
    TwinTexture,
    Scale,
    Rotation,
    LongNormals,
    StaleBounds,
    BrightColors,
    ChildInScene,
    // The rest are unsafe to repair.
    FlippedFace,
    InsideOut,
    Blend,
    LargeTexture,
    Camera,
}

const SAFE: [Fault; 12] = {
    use Fault::*;
    [
        Degenerate,
        Duplicate,
        SpareMaterial,
        SpareTexture,
        SpareUvs,
        TwinTexture,
        Scale,
        Rotation,
        LongNormals,
        StaleBounds,
        BrightColors,
        ChildInScene,
    ]
};
const UNSAFE: [Fault; 5] = [Fault::FlippedFace, Fault::InsideOut, Fault::Blend, Fault::LargeTexture, Fault::Camera];

#[derive(Clone, Debug)]
struct Part {
    sides: u32,
    amount: f64,
    faults: Vec<Fault>,
}

fn parts(faults: Vec<Fault>) -> impl Strategy<Value = Vec<Part>> {
    let part = (6..12_u32, 1.2..3.0, prop::sample::subsequence(faults, 1..5));
    prop::collection::vec(part.prop_map(|(sides, amount, faults)| Part { sides, amount, faults }), 1..4)
}

fn mesh_of(part: &Part) -> Mesh {
    let mut mesh = shapes::sphere(0.5, part.sides).transformed(&DMat4::from_translation(DVec3::Y * 0.5));
    for fault in &part.faults {
        match fault {
            Fault::Degenerate => mesh.triangles.push([0, 1, 1]),
            Fault::Duplicate => mesh.triangles.push(mesh.triangles[2]),
            Fault::FlippedFace => mesh.triangles[5].swap(1, 2),
            Fault::InsideOut => mesh = mesh.flipped(),
            _ => {}
        }
    }
    mesh
}

fn add_part(mut model: Gltf, number: usize, part: &Part) -> Gltf {
    let has = |fault| part.faults.contains(&fault);
    let mesh = mesh_of(part);
    let length = if has(Fault::LongNormals) { part.amount } else { 1.0 };
    let normals: Vec<[f64; 3]> =
        mesh.positions.iter().map(|point| ((point - DVec3::Y * 0.5).normalize() * length).into()).collect();
    let uvs: Vec<[f64; 2]> = mesh.positions.iter().map(|point| [point.x, point.y]).collect();
    let colors = vec![[if has(Fault::BrightColors) { 1.001 } else { 0.5 }; 3]; uvs.len()];
    let texture = if has(Fault::LargeTexture) { grey(24 + number as u32, 20) } else { grey(1 << number, 4) };

    model = model.part(&format!("part{number}"), mesh);
    if has(Fault::StaleBounds) {
        model = model.edited(|json| {
            let accessors = json["accessors"].as_array_mut().unwrap();
            let positions = accessors.len() - 2;
            accessors[positions]["max"][0] = json!(0.1);
        });
    }
    model = model.attribute("NORMAL", &normals).attribute("TEXCOORD_0", &uvs).attribute("COLOR_0", &colors);
    if has(Fault::SpareUvs) {
        model = model.attribute("TEXCOORD_1", &uvs);
    }
    if has(Fault::SpareMaterial) {
        model = model.material(json!({ "name": "spare" }));
    }
    if has(Fault::SpareTexture) {
        model = model.picture(&grey(2, 8));
    }
    let mut material = json!({ "name": format!("paint{number}"), "extras": { "keep": "material" } });
    if has(Fault::TwinTexture) {
        model = model.picture(&texture).edited(|json| {
            material["emissiveTexture"] = json!({ "index": json["textures"].as_array().unwrap().len() - 1 });
        });
    }
    if has(Fault::Blend) {
        material["alphaMode"] = json!("BLEND");
    }
    let mut node = json!({ "translation": [number * 4, 0, 0], "extras": { "keep": "node" } });
    if has(Fault::Scale) {
        node["scale"] = json!([1.0, part.amount, 0.5]);
    }
    if has(Fault::Rotation) {
        node["rotation"] = json!(DQuat::from_rotation_y(part.amount).to_array());
    }
    model.painted(&texture).on_material(material).on_node(node)
}

/// The parts under one root, beside a node that a clip moves and one with an extension that we do not know.
fn model_of(parts: &[Part]) -> Vec<u8> {
    let has = |fault| parts.iter().any(|part| part.faults.contains(&fault));
    let mut model = Gltf::default();
    for (number, part) in parts.iter().enumerate() {
        model = add_part(model, number, part);
    }
    let count = parts.len();
    model = model.node(json!({ "name": "root", "children": (0..count).collect::<Vec<_>>() }));
    model = model
        .node(json!({ "name": "marker", "extensions": { "ACME_marker": { "kind": "spawn" } } }))
        .using("ACME_marker");
    model = model.keyed("bob", count + 1, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, 1.0, 0.0])]);
    if has(Fault::Camera) {
        let camera = json!({ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } });
        model = model.on_node(json!({ "camera": 0 })).on_root(json!({ "cameras": [camera] }));
    }
    if has(Fault::ChildInScene) {
        model = model.on_root(json!({ "scene": 0, "scenes": [{ "nodes": [0, count, count + 1] }] }));
    }
    model.into()
}

/// What no repair is asked to change.
fn kept(glb: &[u8]) -> Value {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    let fields = |list: &str, keys: &[&str]| -> Vec<Value> {
        let items = json[list].as_array().unwrap().iter().filter(|item| item["name"] != "spare");
        items.map(|item| keys.iter().map(|key| item[key].clone()).collect()).collect()
    };
    let nodes = fields("nodes", &["name", "children", "extras", "extensions"]);
    json!([
        nodes,
        fields("materials", &["name", "extras"]),
        fields("animations", &["name", "channels"]),
        json["extensionsUsed"]
    ])
}

fn repair(models: &[Vec<Part>], arguments: &[&str]) -> Scratch {
    let scratch = Scratch::new(RULES);
    for (number, parts) in models.iter().enumerate() {
        scratch
            .write(&format!("{number}.glb"), model_of(parts))
            .write(&format!(".before/{number}.glb"), model_of(parts));
    }
    assert_eq!(scratch.report(&[])["summary"]["pass"], 0);
    scratch.expect(0, arguments);
    for (number, parts) in models.iter().enumerate() {
        assert_eq!(kept(&std::fs::read(scratch.path(&format!("{number}.glb"))).unwrap()), kept(&model_of(parts)));
    }
    let once = scratch.contents();
    scratch.expect(0, arguments);
    assert_eq!(scratch.contents(), once, "a second run changed something");
    scratch
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(17), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn safe_repairs_leave_a_model_that_draws_and_plays_as_before(models in prop::collection::vec(parts(SAFE.into()), 12)) {
        let scratch = repair(&models, &["fix"]);
        for number in 0..models.len() {
            scratch.expect(0, &["diff", &format!(".before/{number}.glb"), &format!("{number}.glb")]);
        }
    }

    #[test]
    fn all_repairs_together_leave_a_model_that_passes(models in prop::collection::vec(parts([&SAFE[..], &UNSAFE].concat()), 12)) {
        repair(&models, &["fix", "--unsafe"]);
    }
}
