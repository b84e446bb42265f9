use std::f64::consts::FRAC_PI_2;

use geometry::{DMat4, DVec3, Mesh};
use serde_json::json;

use crate::common::block;
use crate::gltf::{Gltf, between, cube, joined, part, wall};
use crate::trial::{Trial, alone, fails, layered, passes};

const OFF_HOST: &str = "origin/off-host";

pub(crate) fn trials() -> Vec<Trial> {
    let moved = |rules, by: [f64; 3]| alone(rules, cube().on_node(json!({ "translation": by })));
    let on = |host: Gltf, layer: Mesh| layered("origin.on_host = true", host, part("layer", layer));
    let mound = || between([-0.5, 1.5, -0.05], [0.5, 2.5, 0.2]);
    let mistaken = |matrix: DMat4| on(wall(), mound().transformed(&matrix));
    // It was bound upright at the origin, and is posed 3 m aside.
    let upright = || part("body", between([-0.2, 0.0, -0.1], [0.2, 1.8, 0.1]));
    let body = || upright().skinned(&[1.0], [3.0, 0.0, 0.0]);
    let on_head = |x: f64| block([x, 1.8, 0.0], [0.2; 3]);
    let on_unit_sphere = || joined([block([-1.0, 0.0, 0.0], [0.2; 3]), block([0.0, 0.0, 1.0], [0.2; 3])]);
    vec![
        passes("origin/reach-under", moved("origin.reach_under = true", [0.0, 0.01, 0.0])),
        fails("origin/reach-under", moved("origin.reach_under = true", [0.0, 0.011, 0.0])).measuring(0.011),
        passes("origin/reach-under", moved("origin = { reach_under = true, tolerance_m = '5 cm' }", [0.0, 0.05, 0.0])),
        passes("origin/reach-under", moved("origin.center_m = 0", [0.0, 2.0, 0.0])),
        fails(
            "origin/reach-under",
            alone("origin.reach_under = true", part("top", mound()).part("UBX_foot", on_unit_sphere())),
        )
        .measuring(1.5),
        passes("origin/too-deep", moved("origin.max_depth_m = 0.2", [0.0, -0.2, 0.0])),
        fails("origin/too-deep", moved("origin.max_depth_m = 0.2", [0.0, -0.5, 0.0])).measuring(0.5),
        passes("origin/off-center", moved("origin.center_m = 0.5", [0.3, 9.0, 0.4])),
        fails("origin/off-center", moved("origin.center_m = 0.45", [0.3, 0.0, -0.4])).measuring(0.5),
        passes(OFF_HOST, on(wall(), mound())),
        passes(OFF_HOST, on(wall(), joined([mound(), block([9.0; 3], [1.0; 3])]))),
        passes(OFF_HOST, on(wall(), block([0.0, 2.0, -0.15], [0.1; 3]))),
        passes(OFF_HOST, on(body(), on_head(3.0))),
        passes(
            OFF_HOST,
            layered(
                "origin.on_host = true\nfloating.gap_m = 0.1",
                wall(),
                part("near", block([0.0, 2.0, 0.1], [0.1; 3])),
            ),
        ),
        fails(OFF_HOST, mistaken(DMat4::from_rotation_x(FRAC_PI_2))).measuring(1.5).saying("Z up"),
        fails(OFF_HOST, mistaken(DMat4::from_rotation_x(-FRAC_PI_2))).measuring(1.2).saying("Z up"),
        fails(OFF_HOST, mistaken(DMat4::from_scale(DVec3::splat(100.0))))
            .measuring(146.0)
            .saying("likely in centimetres"),
        fails(OFF_HOST, on(part("lamp", mound()), block([0.0, 0.025, 0.0], [0.004; 3]))).saying("100 times its size"),
        fails(OFF_HOST, on(body(), on_head(0.0))).measuring(2.7).saying("bind pose"),
        fails(OFF_HOST, on(body(), on_unit_sphere())).saying("bone shape"),
        fails(
            OFF_HOST,
            on(body().part("WGT-root", block([0.0, 0.0, 5.0], [2.0; 3])), block([0.0, 1.0, 5.0], [0.2; 3])),
        )
        .saying("bone shape"),
        // No cause is named for a layer that was only moved, though a turn or the bind pose would make it touch.
        fails(OFF_HOST, on(wall(), between([-0.5, 0.0, 0.3], [0.5, 3.0, 0.4]))).measuring(0.3).saying("0.3 m off$"),
        fails(OFF_HOST, on(upright().skinned(&[1.0], [0.0; 3]), block([0.0, 1.91, 0.0], [0.2; 3])))
            .saying("10 mm off$"),
    ]
}
