//! What `fix` writes, keeps and leaves alone. `fix_at_random` tries the repairs themselves.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Scratch, errors, model};
use crate::fixtures::{Workflow, assert_has, waiver};
use crate::gltf::{Gltf, between, cube, film, grey, part, rectangle, square};

fn project(rules: &str) -> Scratch {
    Scratch::new(&format!("default_class = 'all'\n[class.all]\n{rules}\n"))
}

fn scaled() -> Gltf {
    cube().on_node(json!({ "scale": [2, 2, 2] }))
}

fn linked(uri: &str) -> Gltf {
    let material = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    part("sign", square(0.0, 0.0))
        .attribute("TEXCOORD_0", &rectangle([0.0; 2], [1.0; 2]))
        .image(json!({ "uri": uri }))
        .material(material)
}

/// The same model as a `.gltf` and its buffer.
fn write_unpacked(scratch: &Scratch, name: &str, model: Gltf) {
    let glb = Vec::from(model);
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    json["buffers"][0]["uri"] = json!(format!("{name}.bin"));
    scratch.write(&format!("{name}.gltf"), json.to_string()).write(&format!("{name}.bin"), &glb[end + 8..]);
}

fn models(scratch: &Scratch) -> Vec<(std::path::PathBuf, String)> {
    scratch.contents().into_iter().filter(|(path, _)| !path.to_string_lossy().contains(".pipeline-")).collect()
}

#[test]
fn a_copy_is_kept_unless_git_holds_the_bytes() {
    let scratch = project("budget.scaled_nodes = 0");
    scratch.write("committed.glb", Vec::from(scaled())).write("edited.glb", Vec::from(cube()));
    scratch.branch_off();
    scratch.write("edited.glb", Vec::from(scaled())).write("new.glb", Vec::from(scaled()));
    assert_has(&scratch.expect(1, &["check"]).out, "`pipeline fix` can repair 3 findings.");

    let before = scratch.contents();
    assert_has(&scratch.expect(1, &["fix", "--dry-run"]).out, "would fix new.glb: budget/scaled_nodes");
    assert_eq!(scratch.contents(), before);

    let said = scratch.expect(0, &["fix"]).out;
    assert_has(&said, "The next export brings a fault back");
    let copies: Vec<&str> = said.lines().filter_map(|line| line.strip_prefix("  the old file is kept as ")).collect();
    assert!(copies.len() == 2 && copies[0].ends_with("/edited.glb") && copies[1].ends_with("/new.glb"), "{said}");
    assert_eq!(fs::read(scratch.path(copies[0])).unwrap(), Vec::from(scaled()));
    assert!(!scratch.git(&["status", "--short"]).contains("backup"));
}

#[test]
fn a_waiver_keeps_a_fault_and_the_baseline_does_not() {
    let scratch = project("budget.scaled_nodes = 0");
    scratch.write("meant.glb", Vec::from(scaled())).write("old.glb", Vec::from(scaled()));
    scratch.append("pipeline.toml", &waiver("meant.glb", "budget/scaled_nodes")).expect(0, &["baseline"]);
    let report: Value = serde_json::from_str(&scratch.expect(0, &["fix", "--format=json"]).out).unwrap();
    assert_eq!(["meant.glb", "old.glb"].map(|path| &model(&report, path)["status"]), ["waived", "pass"]);
    assert_has(&scratch.expect(0, &["fix"]).out, "Waivers keep 1 finding");
    assert!(!scratch.expect(1, &["check", "--no-waivers"]).out.contains("can repair"));
}

#[test]
fn what_it_must_not_change_is_left_with_the_reason() {
    let scratch = Scratch::new(
        "exclude = ['b.glb']\nformats = ['gltf', 'obj']\ndefault_class = 'all'\n\
         class.all = { origin.reach_under = true, budget = { texture_size = 4, scaled_nodes = 0 } }\n\
         class.layer = { paths = ['layer.glb'], host = 'host.glb' }\n\
         [[build]]\nrecipe = 'blocks'\noutput = 'built.glb'\nshapes = [{ sphere = [1, 1, 1], at = [0, 2, 0] }]",
    );
    let raised = || part("box", between([0.0, 1.0, 0.0], [1.0, 2.0, 1.0]));
    scratch
        .write("host.glb", Vec::from(raised()))
        .write("layer.glb", Vec::from(cube()))
        .write("locked.glb", Vec::from(raised()));
    scratch
        .write("a.glb", Vec::from(linked("shared.png")))
        .write("b.glb", Vec::from(linked("shared.png")))
        .write("shared.png", grey(8, 8));
    scratch
        .write("flat.obj", "v 0 1 0\nv 1 1 0\nv 0 2 0\nf 1 2 3\n")
        .write("animated.glb", Vec::from(scaled().clip("idle", 1.0)));
    scratch.expect(0, &["build"]);
    let mut permissions = fs::metadata(scratch.path("locked.glb")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("locked.glb"), permissions).unwrap();

    let before = models(&scratch);
    let said = scratch.expect(1, &["fix", "--unsafe"]).out;
    for reason in [
        "in a.glb: it shares shared.png with b.glb",
        "in animated.glb: node \"cube\" is animated",
        "in built.glb: the build step at pipeline.toml",
        "in flat.obj: only .glb and .gltf",
        "in host.glb: it is the host of layer.glb",
        "in locked.glb: locked.glb is read-only",
    ] {
        assert_has(&said, reason);
    }
    assert_eq!(models(&scratch), before);
}

#[test]
fn a_repair_that_would_bring_an_error_is_not_made() {
    let scratch = project("origin.reach_under = true\nbudget.max_y_m.min = 2");
    scratch.write("lamp.glb", Vec::from(part("lamp", between([0.0, 1.0, 0.0], [1.0, 2.0, 1.0]))));
    assert_has(&scratch.expect(1, &["fix", "--unsafe"]).out, "it would then fail budget/max_y_m");
}

#[test]
fn side_files_are_repaired_with_their_model_and_the_lock_is_left() {
    let scratch = project("determinism.locked = true\nbudget = { scaled_nodes = 0, texture_size = 4 }");
    write_unpacked(&scratch, "sign", linked("maps/Paint.png").on_node(json!({ "scale": [2, 2, 2] })));
    scratch.write("maps/Paint.png", grey(8, 8)).expect(0, &["lock"]);
    scratch.edit("sign.gltf", "maps/Paint.png", "maps\\\\paint.png");
    let (lock, names) = (scratch.read("pipeline.lock"), models(&scratch).len());

    assert_has(&scratch.expect(1, &["fix", "--unsafe"]).out, "then run `pipeline lock`");
    let report = scratch.report(&[]);
    assert_eq!(errors(model(&report, "sign.gltf")), ["determinism/hash-changed"]);
    assert_eq!(model(&report, "sign.gltf")["measures"]["height_m"], 2);
    assert_has(&scratch.read("sign.gltf"), "\"maps/Paint.png\"");
    assert_eq!((scratch.read("pipeline.lock"), models(&scratch).len()), (lock, names));
}

#[test]
fn an_index_that_an_unknown_extension_may_hold_does_not_move() {
    let scratch = project("budget.unused_materials = 0");
    let spare_first = film(&grey(4, 4)).material(json!({ "name": "worn" }));
    let held = spare_first.on_node(json!({ "extensions": { "ACME_wear": { "material": 1 } } })).using("ACME_wear");
    scratch.write("a.glb", Vec::from(held));
    assert_has(&scratch.expect(1, &["fix"]).out, "which ACME_wear may refer to by number");
}

#[test]
fn a_kill_at_any_moment_leaves_each_model_whole() {
    let fill = |scratch: &Scratch| {
        for number in 0..12 {
            let degenerate = geometry::Mesh { triangles: vec![[0, 1, 2], [0, 0, 1], [0, 2, 3]], ..square(0.0, 0.0) };
            write_unpacked(
                scratch,
                &format!("m{number}"),
                part("card", degenerate).on_node(json!({ "scale": [2, 2, 2] })),
            );
        }
    };
    let mut caught_between = 0;
    for round in 0..12 {
        let scratch = project("budget = { scaled_nodes = 0, degenerate_triangles = 0 }");
        fill(&scratch);
        let watched = format!("m{}.bin", [0, 1, 10][round % 3]);
        let length = fs::metadata(scratch.path(&watched)).unwrap().len();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_pipeline"));
        let mut child =
            command.arg("fix").current_dir(scratch.path("")).stdout(std::process::Stdio::null()).spawn().unwrap();
        // The kill comes as a buffer is replaced, when a model that was written in two steps would be torn.
        while fs::metadata(scratch.path(&watched)).unwrap().len() == length && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();

        let report = scratch.report(&[]);
        caught_between += usize::from(report["summary"]["pass"] != 0 && report["summary"]["fail"] != 0);
        for model in report["models"].as_array().unwrap() {
            assert!(model["stages"]["ingest"] == "pass" && model["measures"]["height_m"] == 2, "{model}");
        }
        scratch.expect(0, &["fix"]);
    }
    assert!(caught_between > 0, "no run was killed halfway");
}
