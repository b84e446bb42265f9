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
    let trials = [
        measures("joints", 6.0, six_joints()),
        measures("joints", 0.0, alone("", cube())),
        measures("influences", 6.0, six_joints()),
        measures("influences", 2.0, alone("", cube().skinned(&[0.5, 0.5], [0.0; 3]))),
        measures("min_y_m", 2.0, six_joints()),
        measures("morph_targets", 2.0, morphed()),
        measures("width_m", 1.5, morphed()),
        measures("clips", 2.0, animated()),
        measures("clip_length_s", 2.5, animated()),
    ];
    trials.into_iter().flatten().collect()
}
