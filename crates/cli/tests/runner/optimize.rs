//! The `optimize` recipe, as a build step.

use geometry::shapes;
use serde_json::{Value, json};

use crate::common::{Scratch, model, repository};
use crate::fixtures::{Workflow, assert_has};
use crate::gltf::{Gltf, between, film, grey, joined, part};

const STEP: &str = "[[build]]\nrecipe = 'optimize'\nsource = 'art/**/*.*'\noutput = 'out/{name}.glb'";

fn project(class: &str, step: &str) -> Scratch {
    Scratch::new(&format!("assets = ['out']\n[class.prop]\npaths = ['out/**']\n{class}\n{STEP}\n{step}\n"))
}

fn ball() -> Gltf {
    part("ball", shapes::sphere(1.0, 48)).on_node(json!({ "extras": { "mass": 3 } }))
}

fn json_of(scratch: &Scratch, path: &str) -> Value {
    let glb = std::fs::read(scratch.path(path)).unwrap();
    serde_json::from_slice(&glb[20..20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize]).unwrap()
}

#[test]
fn each_source_is_brought_within_its_class_and_keeps_its_names() {
    let scratch = project("budget = { triangles = 1000, texture_size = 16 }", "lods = [0.5]\ncollider = 'box'");
    scratch.write("art/round/ball.glb", Vec::from(ball())).write("art/sign.glb", Vec::from(film(&grey(64, 32))));
    scratch.write("art/flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").write("art/notes.txt", "no model");
    assert_has(&scratch.expect(0, &["build"]).out, "built out/round/ball.glb: 2,208 → 1,000 triangles");
    let report = scratch.report(&["--rebuild"]);
    assert_eq!(report["summary"]["pass"], 3, "{report}");
    let measures = &model(&report, "out/round/ball.glb")["measures"];
    assert_eq!([&measures["triangles"], &measures["triangles_far"], &measures["solids"]], [1000, 500, 1]);
    assert_eq!(model(&report, "out/sign.glb")["measures"]["texture_size"], 16);

    let nodes = json_of(&scratch, "out/round/ball.glb")["nodes"].take();
    let names: Vec<&Value> = nodes.as_array().unwrap().iter().map(|node| &node["name"]).collect();
    assert_eq!(names, ["ball", "ball-convcolonly", "ball_LOD0", "ball_LOD1"]);
    assert_eq!(nodes[0]["extras"]["mass"], 3);
}

#[test]
fn a_step_follows_its_source_and_its_budget_and_says_what_is_left_over() {
    let scratch = project("budget.triangles = 1000", "");
    scratch.write("art/a.glb", Vec::from(ball())).write("art/b.glb", Vec::from(ball()));
    assert_has(&scratch.expect(0, &["build"]).out, "2 built");
    assert_has(&scratch.expect(0, &["build"]).out, "0 built");
    assert_has(&scratch.write("art/a.glb", Vec::from(film(&grey(4, 4)))).expect(0, &["build"]).out, "1 built");
    assert_has(&scratch.edit("pipeline.toml", "1000", "900").expect(0, &["build"]).out, "2 built");
    assert_has(&scratch.remove("art/a.glb").expect(0, &["build"]).out, "left over out/a.glb");
    assert!(scratch.path("out/a.glb").exists());
}

#[test]
fn a_result_too_far_from_its_source_is_not_shipped() {
    let scratch = project("budget.triangles = 40", "max_error_m = '1 cm'");
    let said = scratch.write("art/ball.glb", Vec::from(ball())).expect(1, &["build"]).out;
    assert_has(&said, "from its source, and max_error_m allows 10 mm");
    assert!(!scratch.path("out/ball.glb").exists());
}

#[test]
fn a_character_plays_as_its_source_does_however_it_is_compressed() {
    let rules = "rig = { skeleton = 'art/keeper.glb', tolerance_m = 0.001, sockets.weapon = 'hand.r' }\n\
                 clips.all = { loop_m = 0.001, sink_m = 0.05, stretch_m = 0.1, moves = true }\nbudget.clips.min = 2";
    let mut sizes = Vec::new();
    for compress in ["", "compress = 'quantize'", "compress = 'meshopt'"] {
        let scratch = project(rules, compress);
        scratch.write("art/keeper.glb", std::fs::read(repository().join("assets/characters/keeper.glb")).unwrap());
        scratch.expect(0, &["build"]);
        scratch.expect(0, &["check"]);
        if compress.is_empty() {
            scratch.expect(0, &["diff", "art/keeper.glb", "out/keeper.glb"]);
        }
        sizes.push(scratch.path("out/keeper.glb").metadata().unwrap().len());
    }
    assert!(sizes.is_sorted_by(|a, b| a > b), "{sizes:?}");
}

#[test]
fn several_hulls_leave_an_arch_open() {
    let posts = [-1.0, 0.8].map(|x| between([x, 0.0, 0.0], [x + 0.2, 2.0, 0.2]));
    let arch = joined(posts.into_iter().chain([between([-1.0, 2.0, 0.0], [1.0, 2.2, 0.2])]));
    let scratch = project(
        "budget = { solids = { min = 3, max = 3 }, concave_solids = 0, solids_offset_m = 0.01 }",
        "collider = 'parts'",
    );
    scratch.write("art/arch.glb", Vec::from(part("arch", arch))).expect(0, &["build"]);
    scratch.expect(0, &["check"]);
}

#[test]
fn a_step_that_could_lose_a_file_is_refused() {
    for (source, output, says) in [
        ("a.glb", "a.glb", "overwrite its own source"),
        ("*.glb", "{name}.glb", "overwrite its own source"),
        ("*.glb", "{name}_low.glb", "overwrite its own source"),
        ("*.obj", "{name}.glb", "no build step made"),
        ("*.glb", "out/one.glb", "needs {name}"),
        ("a.*", "out/{name}.glb", "only in its extension"),
        ("a.glb", "a.png", "writes a .glb"),
    ] {
        let scratch =
            Scratch::new(&format!("[[build]]\nrecipe = 'optimize'\nsource = '{source}'\noutput = '{output}'"));
        assert_has(
            &scratch
                .write("a.glb", Vec::from(ball()))
                .write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
                .expect(2, &["build"])
                .err,
            says,
        );
    }
}

#[test]
fn since_reports_a_new_source_that_was_never_built() {
    let scratch = project("severity.'determinism/not-built' = 'error'", "");
    scratch.write("art/ball.glb", Vec::from(ball())).expect(0, &["build"]);
    scratch.branch_off();
    scratch.write("notes.txt", "no model").expect(0, &["check", "--since=main"]);
    let run = scratch.write("art/new.glb", Vec::from(ball())).expect(1, &["check", "--since=main"]);
    assert_has(&run.out, "determinism/not-built");
}
