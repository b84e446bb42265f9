use serde_json::{Value, json};

use crate::gltf::{Gltf, cube};
use crate::trial::{Trial, alone, fails, passes};

/// Node 1 is the hips, and the joints 2 and 3 are an arm and its hand. Node 4 is a socket on the hand.
fn figure(edit: impl FnOnce(&mut Value)) -> Gltf {
    cube().skinned(&[0.5, 0.25, 0.25], [0.0; 3]).edited(|json| {
        json["nodes"] = json!([
            { "name": "body", "mesh": 0, "skin": 0 },
            { "name": "hips", "children": [2] },
            { "name": "arm", "children": [3], "translation": [0, 1, 0] },
            { "name": "hand", "children": [4], "translation": [1, 0, 0] },
            { "name": "weapon" },
        ]);
        edit(json);
    })
}

pub(crate) fn trials() -> Vec<Trial> {
    let against = |keys: &str, model: Gltf| {
        alone(&format!("rig = {{ skeleton = 'base.glb'{keys} }}"), model).file("base.glb", figure(|_| {}))
    };
    let renamed = || figure(|json| json["nodes"][2]["name"] = json!("Limb"));
    let longer = || figure(|json| json["nodes"][3]["translation"] = json!([1.02, 0, 0]));
    let extra = || figure(|json| json["skins"][0]["joints"] = json!([1, 2, 3, 4]));
    let reparented = figure(|json| {
        json["nodes"][1]["children"] = json!([2, 3]);
        json["nodes"][2] = json!({ "name": "arm" });
    });
    let clips_alone = Gltf::default()
        .node(json!({ "name": "hips", "children": [1] }))
        .node(json!({ "name": "arm", "children": [2] }))
        .node(json!({ "name": "hand" }))
        .clip("Walk", 1.0);
    let socket = |parent: &str| alone(&format!("rig.sockets.weapon = '{parent}'"), figure(|_| {}));
    let rule = "rig/skeleton-differs";
    vec![
        passes(rule, against("", longer())),
        passes(rule, against(", tolerance_m = '2 cm'", longer())),
        passes(rule, against(", extra_joints = true", extra())),
        passes(rule, against("", clips_alone)),
        fails(rule, against("", renamed())).measuring(1.0).saying("\"arm\" looks renamed to \"Limb\"$"),
        fails(rule, against(", extra_joints = true", renamed())).measuring(1.0),
        fails(rule, against("", reparented)).saying("\"hand\" hangs from \"hips\", not \"arm\"$"),
        fails(rule, against(", tolerance_m = '1 cm'", longer())).saying("\"hand\" rests 20 mm"),
        fails(rule, against("", extra())).saying("\"weapon\" is extra"),
        fails(rule, against("", cube())).measuring(3.0).saying("none of the joints"),
        fails("ingest/not-run", alone("rig.skeleton = 'gone.glb'", cube())).saying("gone.glb"),
        passes("rig/socket", socket("hand")),
        fails("rig/socket", socket("arm")).saying("hangs from \"hand\", not \"arm\""),
        fails("rig/socket", alone("rig.sockets.weapon = 'hand'", cube())).saying("no socket"),
    ]
}
