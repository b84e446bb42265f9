use serde_json::json;

use crate::gltf::cube;
use crate::trial::{Trial, alone, measures};

pub(crate) fn trials() -> Vec<Trial> {
    let six_joints = || alone("", cube().skinned(&[0.25, 0.25, 0.125, 0.125, 0.125, 0.125], [0.0, 2.0, 0.0]));
    let animated = || alone("", cube().clip("walk", 2.5).clip("idle", 1.0));
    // Each target adds the cube's own positions, so half of one makes it half as large again.
    let morphed = || {
        let targets = json!({ "targets": [{ "POSITION": 0 }, { "POSITION": 0 }] });
        alone("", cube().on_primitive(targets).on_node(json!({ "weights": [0.5, 0] })))
    };
    // Three corners of the cube have this share of their weight on the second joint.
    let on_neutral_bone = |share: f64| {
        let weights: [[f64; 4]; 8] =
            std::array::from_fn(
                |corner| if corner < 3 { [1.0 - share, share, 0.0, 0.0] } else { [1.0, 0.0, 0.0, 0.0] },
            );
        let nodes = json!([
            { "name": "cube", "mesh": 0, "skin": 0 },
            { "name": "hips" },
            { "name": "neutral_bone" },
            { "name": "rig", "children": [1, 2] },
        ]);
        alone(
            "",
            cube().skinned(&[0.5, 0.5], [0.0; 3]).attribute("WEIGHTS_0", &weights).on_root(json!({ "nodes": nodes })),
        )
    };
    let trials = [
        measures("joints", 6.0, six_joints()),
        measures("joints", 0.0, alone("", cube())),
        measures("influences", 6.0, six_joints()),
        measures("influences", 2.0, alone("", cube().skinned(&[0.5, 0.5], [0.0; 3]))),
        measures("unweighted_vertices", 0.0, six_joints()),
        measures("unweighted_vertices", 0.0, alone("", cube())),
        measures("unweighted_vertices", 3.0, on_neutral_bone(1.0)),
        measures("unweighted_vertices", 0.0, on_neutral_bone(0.5)),
        measures("min_y_m", 2.0, six_joints()),
        measures("morph_targets", 2.0, morphed()),
        measures("width_m", 1.5, morphed()),
        measures("clips", 2.0, animated()),
        measures("clip_length_s", 2.5, animated()),
    ];
    trials.into_iter().flatten().collect()
}
