//! `diff`, and its lines in the reports of `--since`.

use geometry::DMat4;
use serde_json::{Value, json};

use crate::common::Scratch;
use crate::fixtures::{Workflow, assert_has};
use crate::gltf::{Gltf, between, cube, film, grey, part, unit};

fn diff(old: Gltf, new: Gltf, code: i32) -> Value {
    let scratch = Scratch::new("this config is broken, and is not needed");
    scratch.write("old.glb", Vec::from(old)).write("new.glb", Vec::from(new));
    serde_json::from_str(&scratch.expect(code, &["diff", "old.glb", "new.glb", "--format=json"]).out).unwrap()
}

fn walk(model: Gltf, name: &str, height: f64) -> Gltf {
    model.keyed(name, 0, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, height, 0.0])])
}

#[test]
fn how_a_model_is_stored_does_not_count() {
    let baked = part("cube", unit().transformed(&DMat4::from_scale([2.0; 3].into())));
    let same = diff(cube().on_node(json!({ "scale": [2, 2, 2] })).picture(&grey(2, 2)), baked, 0);
    assert_eq!(same, json!({ "version": 1, "surface_m": 0.0, "measures": {}, "changes": [] }));
}

#[test]
fn each_change_is_named() {
    let named = |name: &str| cube().on_node(json!({ "name": name }));
    let rough = |roughness: f64| {
        cube().material(json!({ "name": "oak", "pbrMetallicRoughness": { "roughnessFactor": roughness } }))
    };
    for (old, new, expected) in [
        (named("lid"), named("top"), "node top renamed"),
        (cube(), cube().node(json!({ "name": "socket" })), "node socket added"),
        (rough(0.2), rough(0.9), "material oak changed"),
        (walk(cube(), "Run", 1.0), cube(), "clip Run removed"),
        (walk(cube(), "Run", 1.0), walk(cube(), "Jog", 1.0), "clip Jog renamed"),
        (walk(cube(), "Run", 1.0), walk(cube(), "Run", 1.001), "clip Run changed"),
        (film(&grey(4, 4)), film(&grey(8, 8)), "texture  changed"),
    ] {
        let answer = diff(old, new, 1);
        let line = |change: &Value| ["kind", "name", "change"].map(|key| change[key].as_str().unwrap()).join(" ");
        assert_eq!(answer["changes"].as_array().unwrap().iter().map(line).collect::<Vec<_>>(), [expected]);
    }
    let taller = diff(cube(), part("cube", between([-0.5, 0.0, -0.5], [0.5, 1.25, 0.5])), 1);
    assert_eq!((&taller["surface_m"], &taller["measures"]), (&json!(0.25), &json!({ "height_m": [1, 1.25] })));
}

#[test]
fn a_picture_replaces_no_texture_and_a_broken_file_is_no_answer() {
    let scratch = Scratch::empty();
    scratch.write("a.glb", Vec::from(cube().image(json!({ "uri": "paint.png" })))).write("paint.png", grey(4, 4));
    assert_has(&scratch.expect(2, &["diff", "a.glb", "a.glb", "--picture=paint.png"]).err, "a model uses it");
    scratch.expect(0, &["diff", "a.glb", "a.glb", "--picture=both.png"]);
    assert!(image::open(scratch.path("both.png")).unwrap().width() > 1000);

    scratch.write("elsewhere/a.glb", std::fs::read(scratch.path("a.glb")).unwrap());
    assert_has(&scratch.expect(2, &["diff", "elsewhere/a.glb", "a.glb"]).err, "elsewhere/paint.png is not there");
    scratch.expect(0, &["diff", "elsewhere/a.glb", "a.glb", "--as=a.glb"]);
}

#[test]
fn a_report_on_a_change_says_what_it_did() {
    let scratch = Scratch::new("[class.prop]\npaths = ['*.glb']");
    scratch.write("hero.glb", Vec::from(walk(walk(cube(), "Walk", 1.0), "Run", 2.0))).branch_off();
    scratch.write("hero.glb", Vec::from(walk(cube(), "Walk", 1.0)));
    assert_has(&scratch.expect(0, &["check", "--since=main", "--format=markdown"]).out, "clip \"Run\" removed");
    let page = scratch.expect(0, &["check", "--since=main", "--format=html"]).out;
    assert!(page.contains("Run") && page.contains("base64,"), "{page}");
}

#[test]
fn a_measure_that_changes_by_less_than_is_shown_gives_the_difference() {
    let scratch = Scratch::empty();
    let of_height = |height| Vec::from(part("box", between([0.0; 3], [1.0, height, 1.0])));
    scratch.write("old.glb", of_height(2.0)).write("new.glb", of_height(2.0002));
    assert_has(&scratch.expect(1, &["diff", "old.glb", "new.glb"]).out, "height_m: 0.2 mm more than 2 m");
}
