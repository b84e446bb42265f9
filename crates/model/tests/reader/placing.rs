//! A model stands in world space as its default scene draws it.

use geometry::{DVec3, dvec3};
use model::Model;
use serde_json::json;

use crate::common::{Draft, F32, U16, encode};

fn corners(model: &Model) -> Vec<DVec3> {
    model.near().flat_map(|part| part.mesh.iter().flatten()).collect()
}

#[track_caller]
fn assert_corners(draft: &Draft, expected: &[[i32; 3]]) {
    let found = corners(&draft.read().model.unwrap());
    let is_same = |(found, expected): (&DVec3, &[i32; 3])| found.abs_diff_eq(expected.map(f64::from).into(), 1e-5);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_same), "{found:?}");
}

const TURN_ABOUT_Z: &str = "[0,0,0.70710678,0.70710678]";

#[test]
fn transforms_scale_then_turn_then_move_from_child_to_parent() {
    let draft = Draft::triangle()
        .edited(r#"/nodes=[{"children":[1],"matrix":[1,0,0,0,0,3,0,0,0,0,1,0,0,0,7,1]},{"mesh":0}]"#)
        .edited(&format!("/nodes/1/scale=[2,1,1]; /nodes/1/rotation={TURN_ABOUT_Z}; /nodes/1/translation=[5,1,0]"));
    assert_corners(&draft, &[[5, 3, 7], [5, 9, 7], [4, 3, 7]]);
}

#[test]
fn a_mirrored_face_keeps_its_side() {
    assert_corners(&Draft::triangle().edited("/nodes/0/scale=[-1,1,1]"), &[[0, 0, 0], [0, 1, 0], [-1, 0, 0]]);
}

#[test]
fn the_default_scene_is_drawn_else_the_first_else_the_root_nodes() {
    let nodes = |edits: &str| {
        let draft = Draft::triangle()
            .edited(r#"/nodes=[{"mesh":0},{"mesh":0,"children":[2]},{"mesh":0},{"mesh":0}]; /scenes/-={"nodes":[1]}"#);
        draft.edited(edits).model().parts.iter().map(|part| part.node).collect::<Vec<_>>()
    };
    assert_eq!(nodes("/scene=1"), [1, 2]);
    assert_eq!(nodes("/scene"), [0]);
    assert_eq!(nodes("/scene; /scenes"), [0, 1, 2, 3]);
    assert_eq!(nodes("/scenes/0/nodes"), [0; 0]);
}

#[test]
fn a_gpu_instance_is_placed_within_its_node() {
    let mut draft = Draft::triangle().edited("/nodes/0/scale=[2,1,1]; /nodes/0/translation=[0,0,1]");
    let attributes = json!({
        "TRANSLATION": draft.accessor("VEC3", F32, &[0., 0., 0., 5., 0., 0.]),
        "ROTATION": draft.accessor("VEC4", F32, &[0., 0., 0., 1., 0., 0., 1., 0.]),
        "SCALE": draft.accessor("VEC3", F32, &[1., 1., 1., 1., 3., 1.]),
    });
    draft.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    draft.require("EXT_mesh_gpu_instancing");
    assert_corners(&draft, &[[0, 0, 1], [2, 0, 1], [0, 1, 1], [10, 0, 1], [8, 0, 1], [10, -3, 1]]);
}

#[test]
fn morph_weights_come_from_the_node_else_the_mesh() {
    assert_corners(&Draft::rich(), &[[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
    let halfway = Draft::rich().edited("/meshes/0/weights=[0.5]");
    assert_corners(&halfway, &[[0, 0, 0], [1, 0, 1], [0, 1, 2]]);
    assert_corners(&halfway.edited("/nodes/0/weights=[-1]"), &[[0, 0, 0], [1, 0, -2], [0, 1, -4]]);
}

#[test]
fn joints_pose_a_skin_and_its_own_node_does_not() {
    // Each vertex is half on the first joint and half on its child.
    let posed = Draft::rich().edited("/nodes/1/translation=[0,2,0]; /nodes/2/translation=[4,0,0]");
    assert_corners(&posed, &[[2, 2, 0], [3, 2, 0], [2, 3, 0]]);
    assert_corners(&posed.clone().edited("/nodes/0/translation=[9,9,9]"), &[[2, 2, 0], [3, 2, 0], [2, 3, 0]]);
    assert_corners(&posed.edited("8[13]=-2; 8[28]=-4; 8[29]=-2"), &[[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
}

#[test]
fn a_morph_comes_before_the_skin() {
    let draft = Draft::rich().edited("/meshes/0/weights=[1]; /nodes/1/scale=[1,1,3]; /skins/0/inverseBindMatrices");
    assert_corners(&draft, &[[0, 0, 0], [1, 0, 6], [0, 1, 12]]);
}

#[test]
fn every_set_of_joints_counts() {
    let mut draft = Draft::rich().edited("/nodes/2/translation=[8,0,0]");
    for (name, component, values) in [
        ("JOINTS_0", U16, [0.; 4]),
        ("WEIGHTS_0", F32, [0.75, 0., 0., 0.]),
        ("JOINTS_1", U16, [1., 0., 0., 0.]),
        ("WEIGHTS_1", F32, [0.25, 0., 0., 0.]),
    ] {
        let accessor = draft.accessor("VEC4", component, &values.repeat(3));
        draft.json["meshes"][0]["primitives"][0]["attributes"][name] = accessor.into();
    }
    assert_corners(&draft, &[[2, 0, 0], [3, 0, 0], [2, 1, 0]]);
}

#[test]
fn only_the_vertices_of_triangles_count() {
    let mut draft = Draft::new();
    draft.accessor("VEC3", F32, &[-50., -50., -50., 0., 0., 0., 1., 0., 0., 0., 2., 0.]);
    draft.accessor("SCALAR", U16, &[1., 2., 3.]);
    let attributes = json!({ "POSITION": 0 });
    let mut primitives = vec![json!({ "attributes": attributes, "indices": 1 })];
    primitives.extend((0..4).map(|mode| json!({ "attributes": attributes, "mode": mode })));
    draft.push("meshes", json!({ "primitives": primitives }));
    let bounds = draft.model().bounds();
    assert_eq!((bounds.min, bounds.max), (DVec3::ZERO, dvec3(1.0, 2.0, 0.0)));
}

#[test]
fn declared_bounds_are_not_measured() {
    let mut draft = Draft::triangle();
    draft.binary[12..16].copy_from_slice(&encode(F32, &[6.]));
    assert_eq!(draft.read().model.unwrap().bounds().max.x, 6.0);
}
