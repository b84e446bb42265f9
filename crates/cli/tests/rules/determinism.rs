use serde_json::json;

use crate::gltf::{cube, grey, wall};
use crate::trial::{Project, Trial, alone, fails, library, passes};

/// `model.glb` is made by a shell script, whose `$0` is the output.
fn made_by(script: &str) -> Project {
    let step = format!("command = ['sh', '-c', '{script}', '{{output}}']\ninputs = ['source']\noutput = 'model.glb'");
    library(&format!("[[build]]\n{step}")).file("source", cube()).file("other.glb", cube())
}

pub(crate) fn trials() -> Vec<Trial> {
    let unlocked =
        || alone("determinism.locked = true", cube().image(json!({ "uri": "a.png" }))).file("a.png", grey(4, 4));
    let locked = || unlocked().after("lock");
    let copied = || made_by("cp source \"$0\"");
    let rebuilt = || copied().after("build").rebuilt();
    let unsteady = made_by("cp other.glb \"$0\" && cp next other.glb").file("next", wall()).file("model.glb", cube());
    vec![
        passes("determinism/not-locked", locked()),
        fails("determinism/not-locked", unlocked()),
        passes("determinism/hash-changed", locked()),
        fails("determinism/hash-changed", locked().file("model.glb", wall())),
        fails("determinism/hash-changed", locked().file("a.png", grey(8, 8))),
        passes("determinism/inputs-changed", copied().after("build").file("source", cube())),
        fails("determinism/inputs-changed", copied().after("build").file("source", wall())),
        passes("determinism/rebuild-differs", rebuilt()),
        fails("determinism/rebuild-differs", unsteady.rebuilt()).saying("at accessor 0"),
        passes("determinism/stale-output", rebuilt()),
        fails("determinism/stale-output", rebuilt().file("model.glb", wall())),
        passes("determinism/build-failed", made_by("exit 3").file("model.glb", cube())),
        fails("determinism/build-failed", made_by("exit 3").file("model.glb", cube()).rebuilt()),
        passes("determinism/not-built", copied().after("build")),
        fails("determinism/not-built", copied()).saying("model.glb"),
    ]
}
