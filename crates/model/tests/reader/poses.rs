//! Clips, and where they put the points.

use geometry::{DVec3, dvec3};
use model::{Fault, File, Limits, Model, NoFiles, Options};
use serde_json::{Value, json};

use crate::common::{Draft, F32, I16, read};

/// The triangle, with a clip of one channel on its node.
fn animated(path: &str, interpolation: &str, times: &[f64], values: &[f64]) -> Draft {
    let mut draft = Draft::triangle();
    let input = draft.accessor("SCALAR", F32, times);
    let output = draft.accessor(if path == "rotation" { "VEC4" } else { "VEC3" }, F32, values);
    let samplers = json!([{ "input": input, "output": output, "interpolation": interpolation }]);
    let channels = json!([{ "sampler": 0, "target": { "node": 0, "path": path } }]);
    draft.push("animations", json!({ "name": "Move", "samplers": samplers, "channels": channels }));
    draft
}

pub(crate) fn points_at(model: &Model, time: f64) -> Vec<DVec3> {
    let mut positions = Vec::new();
    model.points().pose(&model.clips()[0].sample(time), &mut positions);
    positions
}

#[track_caller]
pub(crate) fn assert_near(found: DVec3, wanted: DVec3) {
    assert!(found.distance(wanted) < 1e-4, "{found} is not {wanted}");
}

/// Each point is where Blender has a vertex, and each of Blender's vertices has a point.
pub(crate) fn assert_agrees_with_blender(name: &str, bytes: &[u8]) {
    let reading = read(name, bytes.into());
    assert!(reading.problems.is_empty(), "{:?}", reading.problems);
    let model = reading.model.unwrap();
    let poses: Vec<Value> = serde_json::from_str(include_str!("../blender/positions.json")).unwrap();
    assert_eq!(poses.len(), 5);
    for pose in poses {
        let time = pose["time_s"].as_f64().unwrap();
        let wanted: Vec<[f64; 3]> = serde_json::from_value(pose["positions"].clone()).unwrap();
        let wanted: Vec<DVec3> = wanted.into_iter().map(DVec3::from).collect();
        let found = points_at(&model, time);
        for (these, those) in [(&found, &wanted), (&wanted, &found)] {
            for point in these {
                let gap = those.iter().map(|other| other.distance(*point)).fold(f64::MAX, f64::min);
                assert!(gap < 2e-5, "{name} at {time} s: {point} is {gap} m from its twin");
            }
        }
        let whole = model.posed(&model.clips()[0].sample(time)).unwrap();
        let drawn: Vec<DVec3> = whole.near().flat_map(|part| part.mesh.positions.clone()).collect();
        assert_eq!(drawn.len(), found.len());
        assert!(drawn.iter().zip(&found).all(|(a, b)| a.distance(*b) < 1e-9));
    }
}

#[test]
fn a_rig_from_blender_poses_as_blender_poses_it() {
    let splines = include_bytes!("../blender/splines.glb");
    assert!(splines.windows(11).any(|word| word == b"CUBICSPLINE"));
    assert_agrees_with_blender("splines.glb", splines);
    assert_agrees_with_blender("sampled.glb", include_bytes!("../blender/sampled.glb"));
}

#[test]
fn a_rig_gives_its_joints_and_each_points_influences() {
    let model = read("a.glb", include_bytes!("../blender/sampled.glb").into()).model.unwrap();
    let name = |node: usize| model.nodes[node].name.as_str();
    let joints = model.joints();
    assert_eq!(joints.iter().map(|&joint| name(joint)).collect::<String>(), "bone0bone1bone2bone3bone4bone5");
    assert_eq!((model.joint_parent(joints[0]), model.joint_parent(joints[3])), (None, Some(joints[2])));
    assert_near(model.nodes[joints[2]].position(), dvec3(0.2, 0.6, -0.1));

    let points = model.points();
    assert_eq!(points.parts().len(), 2);
    for span in points.parts() {
        let (part, first) = (&model.parts[span.part], span.points.start);
        if part.is_skinned {
            assert_eq!((points.influences(first).len(), name(points.mover(first))), (6, "bone0"));
            assert_eq!(model.influences(part).unwrap().of(0), points.influences(first));
        } else {
            assert_eq!((points.influences(first).len(), name(points.mover(first))), (0, "Sword"));
        }
    }
}

#[test]
fn each_interpolation_gives_its_value_between_keys_and_holds_outside_them() {
    let keys = [0., 0., 0., 4., 0., 0.];
    // In-tangent, value and out-tangent: it leaves at 8 m/s and arrives at rest.
    let spline = [0., 0., 0., 0., 0., 0., 8., 0., 0., 0., 0., 0., 4., 0., 0., 0., 0., 0.];
    for (interpolation, values, halfway) in
        [("STEP", &keys[..], 0.0), ("LINEAR", &keys, 2.0), ("CUBICSPLINE", &spline, 4.0)]
    {
        let model = animated("translation", interpolation, &[1., 3.], values).model();
        for (time, x) in [(0.0, 0.0), (1.0, 0.0), (2.0, halfway), (3.0, 4.0), (9.0, 4.0)] {
            assert_near(points_at(&model, time)[0], dvec3(x, 0.0, 0.0));
        }
    }
}

#[test]
fn a_rotation_turns_evenly_by_the_short_way_and_leaves_the_rest_alone() {
    // A third of a turn about Z, written with the opposite sign.
    let (sin, cos) = 60_f64.to_radians().sin_cos();
    let keys = [0., 0., 0., 1., 0., 0., -sin, -cos];
    let floats = animated("rotation", "LINEAR", &[0., 1.], &keys).edited("/nodes/0/translation=[0,0,5]");
    let mut quantized = floats.clone();
    let output = quantized.accessor("VEC4", I16, &keys.map(|value| (value * 32767.0).round()));
    quantized.edit(&format!("/accessors/{output}/normalized=true; /animations/0/samplers/0/output={output}"));
    for draft in [floats, quantized] {
        let (sin, cos) = 30_f64.to_radians().sin_cos();
        assert_near(points_at(&draft.model(), 0.25)[1], dvec3(cos, sin, 5.0));
    }
}

#[test]
fn a_pointer_to_a_node_moves_it() {
    let target = r#"{"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"/nodes/0/translation"}}}"#;
    let draft = animated("translation", "LINEAR", &[0., 1.], &[0., 0., 0., 4., 0., 0.])
        .edited(&format!(r#"/extensionsUsed=["KHR_animation_pointer"]; /animations/0/channels/0/target={target}"#));
    assert_near(points_at(&draft.model(), 0.5)[0], dvec3(2.0, 0.0, 0.0));
}

#[test]
fn gpu_instances_follow_their_node() {
    let mut draft = animated("translation", "LINEAR", &[0., 1.], &[0., 0., 0., 4., 0., 0.]);
    let offsets = draft.accessor("VEC3", F32, &[0., 0., 0., 0., 7., 0.]);
    draft.require("EXT_mesh_gpu_instancing");
    draft.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": offsets } } });
    assert_near(points_at(&draft.model(), 1.0)[3], dvec3(4.0, 7.0, 0.0));
}

#[test]
fn with_no_mesh_the_nodes_are_the_points() {
    let model = animated("translation", "LINEAR", &[0., 1.], &[0., 0., 0., 4., 0., 0.])
        .edited(r#"/nodes=[{"children":[1]},{"translation":[0,1,0]}]"#)
        .model();
    assert_eq!(points_at(&model, 0.5), [dvec3(2.0, 0.0, 0.0), dvec3(2.0, 1.0, 0.0)]);
    assert_eq!(model.points().mover(1), 1);
}

#[test]
fn the_times_hold_every_key_and_thirty_a_second() {
    let model = animated("translation", "LINEAR", &[0.5, 0.5078125, 1.5], &[0.; 9]).model();
    let clip = &model.clips()[0];
    let times = clip.times().unwrap();
    assert_eq!((clip.start_s, clip.end_s, times.len()), (0.5, 1.5, 32));
    assert_eq!([times[0], times[1], times[31]], [0.5, 0.5078125, 1.5]);
    assert!(times.windows(2).all(|pair| pair[1] > pair[0] && pair[1] - pair[0] <= 1.0 / 30.0));

    let baked: Vec<f64> = (0..300).map(|frame| f64::from(frame) / 30.0).collect();
    let draft = animated("translation", "LINEAR", &baked, &[0.; 900]);
    assert_eq!(draft.model().clips()[0].times().unwrap().len(), 300);
}

#[test]
fn a_clip_past_the_limit_is_refused_only_when_it_is_played() {
    let limited = |draft: &Draft| {
        let options = Options { limits: Limits { clip_frames: 100, ..Limits::default() }, ..Options::default() };
        let model = model::read(&File::new("a.glb", draft.glb()), &NoFiles, &options).model.unwrap();
        model.clips()[0].times().map(|times| times.len()).map_err(|problem| problem.fault)
    };
    let keyed = |times: &[f64]| animated("translation", "LINEAR", times, &vec![0.; 3 * times.len()]);
    let dense = |count: u32| keyed(&(0..count).map(|key| f64::from(key) / 1024.0).collect::<Vec<_>>());
    assert_eq!(limited(&dense(100)), Ok(100));
    assert_eq!(limited(&dense(101)), Err(Fault::TooLarge));
    assert_eq!(limited(&keyed(&[0., 1e9])), Err(Fault::TooLarge));

    let mut many = dense(100);
    many.json["animations"] = vec![many.json["animations"][0].clone(); 11].into();
    assert_eq!(limited(&many), Err(Fault::TooLarge));
}

#[test]
fn a_clip_with_broken_keys_cannot_be_played() {
    for (edits, cause) in [
        ("2[1]=-1", "out of order"),
        ("3[0]=NaN", "key values are broken"),
        ("/accessors/3/count=1", "does not fit"),
        ("/animations/0/channels/0/target/node=9", "not there"),
    ] {
        let model = animated("translation", "LINEAR", &[0., 1.], &[0.; 6]).edited(edits).read().model.unwrap();
        let problem = model.clips()[0].times().unwrap_err();
        assert!(problem.fault == Fault::Unreadable && problem.message.contains(cause), "{problem:?}");
    }
}
