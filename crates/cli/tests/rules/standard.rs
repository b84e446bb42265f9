use serde_json::json;

use crate::gltf::{Gltf, between, cube, film, grey, part};
use crate::trial::{Trial, alone, fails, library, passes};

/// Under one key of `standard`, the first model passes and the second fails.
#[track_caller]
fn pair(rule: &str, key: &str, sound: Gltf, faulty: Gltf, says: &'static str) -> [Trial; 2] {
    let (rule, rules) = (format!("standard/{rule}"), format!("standard.{key}"));
    [passes(&rule, alone(&rules, sound)), fails(&rule, alone(&rules, faulty)).saying(says)]
}

pub(crate) fn trials() -> Vec<Trial> {
    let named = |name: &str| cube().node(json!({ "name": name }));
    let made_of = |keys| cube().material(keys);
    let unlit = || made_of(json!({ "extensions": { "KHR_materials_unlit": {} } })).using("KHR_materials_unlit");
    let camera = json!({ "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }] });
    let light = json!({ "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point" }] } } });
    let with_extras = |key: &str| cube().on_node(json!({ "extras": { key: "stone" } }));
    let (painted, blended) = (|| film(&grey(8, 2)), || made_of(json!({ "alphaMode": "BLEND" })));
    let slab = |width: f64| part("slab", between([0.2, 0.0, 0.0], [0.2 + width, 0.37, 0.11]));
    let pairs = [
        pair("node-name", "names.node = '^[^.]+$'", named("socket"), named("cube.001"), "\"cube.001\""),
        pair("mesh-name", "names.mesh = '^cube$'", named("socket"), painted(), "\"film\""),
        pair(
            "material-name",
            "names.material = '^M_'",
            made_of(json!({ "name": "M_oak" })),
            made_of(json!({})),
            "\"\"",
        ),
        pair("clip-name", "names.clip = '^[a-z]+$'", cube().clip("walk", 1.0), cube().clip("Take 1", 1.0), "Take 1"),
        pair(
            "missing-node",
            "require.nodes = ['socket']",
            named("socket"),
            named("Socket.001"),
            "there is \"Socket.001\"",
        ),
        pair("missing-clip", "require.clips = ['walk']", cube().clip("walk", 1.0), cube().clip("run", 1.0), "\"walk\""),
        pair(
            "missing-attribute",
            "require.attributes = ['TEXCOORD_0']",
            painted(),
            painted().primitive(crate::gltf::unit()),
            "TEXCOORD_0",
        ),
        pair("missing-extras", "require.extras = ['surface']", with_extras("surface"), with_extras("other"), "surface"),
        pair("extension", "extensions.forbid = ['KHR_materials_*']", cube(), unlit(), "KHR_materials_unlit"),
        pair("extension", "extensions.allow = ['KHR_materials_*']", unlit(), cube().instanced(&[[0.0; 3]]), "EXT_mesh"),
        pair("picture-format", "picture_formats.allow = ['jpeg']", cube(), painted(), "is in png"),
        pair("alpha-mode", "alpha_modes.forbid = ['BLEND']", painted(), blended(), "BLEND"),
        pair("alpha-mode", "alpha_modes.allow = ['BLEND']", blended(), cube(), "OPAQUE"),
        pair("power-of-two", "power_of_two = true", painted(), film(&grey(8, 6)), "8 by 6"),
        pair("camera", "no_cameras = true", cube(), cube().on_root(camera), "1 camera"),
        pair("light", "no_lights = true", cube(), cube().on_root(light).using("KHR_lights_punctual"), "1 light"),
        pair("off-grid", "grid.width_m = '150 cm'", slab(3.001), slab(2.9), "nearest on the 1.5 m grid is 3 m"),
    ];
    let file = |path| library(r"standard.names.file = '^[a-z]+\.glb$'").file(path, cube());
    let others = [
        passes("standard/file-name", file("Old Props/crate.glb")),
        fails("standard/file-name", file("props/Crate.glb")).saying("\"Crate.glb\""),
        passes("standard/forbidden-name", alone("standard.forbid.node = '^Cube$'", cube())),
        fails(
            "standard/forbidden-name",
            alone("standard.forbid.node = '^Cube$'", cube().on_node(json!({ "name": "Cube.001" }))),
        ),
        passes("standard/picture-format", alone("standard.picture_formats.allow = ['png']", painted())),
        fails("standard/off-grid", alone("standard.grid.height_m = 0.25", slab(1.0))).measuring(0.12),
    ];
    pairs.into_iter().flatten().chain(others).collect()
}
