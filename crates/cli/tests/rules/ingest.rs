//! One plain case of each rule. The reader's own tests go deeper.

use serde_json::json;

use crate::gltf::{Gltf, cube, film, grey, unit, wall};
use crate::trial::{Trial, alone, fails, layered, layers, passes, project};

pub(crate) fn trials() -> Vec<Trial> {
    let sound = || alone("", cube());
    let linking = |uri: &str| alone("", cube().image(json!({ "uri": uri }))).file("stone.png", grey(4, 4));
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n", "0".repeat(64));
    let unknown = || cube().using("ACME_magic");
    let classed = |config: &str| project(config).file("model.glb", cube());
    let both = "class.a.paths = ['*']\nclass.b.match = 'model'";
    let empty = || Gltf::default().node(json!({ "name": "nothing" }));
    let masked = |bytes: &[u8]| alone("cut_edge = true", film(bytes).on_material(json!({ "alphaMode": "MASK" })));
    vec![
        passes("ingest/unreadable", sound()),
        fails("ingest/unreadable", alone("", &Vec::from(cube())[..100])),
        passes("ingest/lfs-pointer", sound()),
        fails("ingest/lfs-pointer", alone("", pointer)),
        passes("ingest/missing-file", linking("stone.png")),
        fails("ingest/missing-file", linking("brick.png")),
        passes("ingest/outside-project", linking("./stone.png")),
        fails("ingest/outside-project", linking("../stone.png")),
        passes("ingest/unsupported-extension", alone("", unknown())),
        fails(
            "ingest/unsupported-extension",
            alone("", unknown().on_root(json!({ "extensionsRequired": ["ACME_magic"] }))),
        ),
        passes("ingest/too-large", sound().setting("limits.triangles=12")),
        fails("ingest/too-large", sound().setting("limits.triangles=11")),
        passes("ingest/empty", alone("", empty().clip("walk", 1.0))),
        fails("ingest/empty", alone("", empty())),
        passes("ingest/stray-helper", alone("", cube().part("Icosphere", unit()))),
        fails("ingest/stray-helper", alone("", cube().skinned(&[1.0], [0.0; 3]).part("Icosphere", unit()))),
        passes("ingest/no-class", classed("class.a.paths = ['*.glb']")),
        fails("ingest/no-class", classed("class.a.paths = ['props/**']")),
        passes("ingest/ambiguous-class", classed(&format!("{both}\nclass.b.extends = 'a'"))),
        fails("ingest/ambiguous-class", classed(both)),
        passes("ingest/missing-host", layered("", wall(), cube())),
        fails("ingest/missing-host", layers("").file("wall_080.glb", cube())).saying("wall.glb"),
        passes("ingest/unchecked", sound().file("notes.txt", "text")),
        fails("ingest/unchecked", sound().file("chair.fbx", "binary")),
        passes("ingest/not-run", masked(&grey(4, 4))),
        fails("ingest/not-run", masked(b"not a picture")).times(1).saying("cut_edge"),
        passes("ingest/backslash", linking("./stone.png")),
        fails("ingest/backslash", linking(".\\stone.png")),
        // A config from before the rule, which makes every warning of ingest an error.
        fails("ingest/backslash", linking(".\\stone.png").setting("severity.'ingest/*'=error")),
    ]
}
