//! FBX, OBJ and loose textures go through the same runner.

use crate::common::{Scratch, errors, model, repository};
use crate::fixtures::{Workflow, assert_has, each, paths};
use crate::gltf::grey;

const SIGN: &str = "mtllib sign.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

fn project() -> Scratch {
    let scratch =
        Scratch::new("formats = ['obj', 'image']\n[class.prop]\npaths = ['*.obj', 'ui/**']\nbudget.texture_size = 8");
    scratch
        .write("sign.obj", SIGN)
        .write("sign.mtl", "newmtl paint\nmap_Kd maps/paint.png\n")
        .write("paint.png", grey(8, 8));
    scratch
}

#[test]
fn the_cache_notices_a_texture_that_arrives_where_it_was_looked_for() {
    let scratch = project();
    assert_eq!(errors(model(&scratch.report(&[]), "sign.obj")), [""; 0]);
    scratch.write("maps/paint.png", grey(16, 16));
    assert_eq!(errors(model(&scratch.report(&[]), "sign.obj")), ["budget/texture_size"]);
}

#[test]
fn a_change_to_a_material_library_or_its_texture_selects_the_model() {
    let scratch = project();
    scratch.write("other.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").branch_off();
    assert_eq!(paths(&scratch.write("paint.png", grey(4, 4)).report(&["--since=main"])), ["sign.obj"]);
    assert_eq!(paths(&scratch.report(&["sign.mtl"])), ["sign.obj"]);
}

#[test]
fn a_loose_texture_is_judged_only_if_a_class_takes_it() {
    let scratch = project();
    let report = scratch.write("ui/logo.png", grey(32, 4)).write("notes/photo.png", grey(32, 32)).report(&[]);
    assert_eq!(paths(&report), ["sign.obj", "ui/logo.png"]);
    assert_eq!(errors(model(&report, "ui/logo.png")), ["budget/texture_size"]);
    assert_has(&scratch.expect(0, &["lock"]).out, "locked ui/logo.png");
}

#[test]
fn an_fbx_is_a_skeleton_and_is_inspected_and_drawn_though_the_walk_leaves_it() {
    let rig = std::fs::read(repository().join("crates/model/tests/blender/rig.fbx")).unwrap();
    let scratch = Scratch::new("[class.hero]\npaths = ['cast/**']\nrig.skeleton = 'base.fbx'\nclips.all.moves = true");
    scratch
        .write("base.fbx", &rig)
        .write("cast/a.fbx", &rig)
        .write("cast/b.fbx", &rig)
        .write("cast/c.glb", crate::common::cube());
    let report = scratch.report(&[]);
    assert_eq!(errors(model(&report, "cast/c.glb")), ["rig/skeleton-differs"]);
    let rules = each(&report["findings"], "rule");
    assert_eq!(rules.iter().filter(|rule| **rule == "ingest/unchecked").count(), 1, "{report}");

    let named = scratch.report(&["cast/a.fbx"]);
    let stages = &model(&named, "cast/a.fbx")["stages"];
    assert_eq!([&stages["rig"], &stages["clips"]], ["pass", "pass"]);
    assert_has(&scratch.expect(0, &["inspect", "cast/a.fbx"]).out, "loop_m");
    scratch.expect(0, &["preview", "cast/a.fbx"]);
}

#[test]
fn a_loose_texture_takes_only_the_custom_rules_that_it_can_answer() {
    let rules = "custom.tall.assert = 'measures.height_m > 9'
        custom.named.assert = 'nodes.len() > 9'
        custom.sharp.assert = 'measures.texture_size > 9'";
    let report = project().append("pipeline.toml", rules).write("ui/logo.png", grey(8, 8)).report(&[]);
    assert_eq!(errors(model(&report, "ui/logo.png")), ["custom/sharp"]);
    assert_eq!(errors(model(&report, "sign.obj")), ["custom/named", "custom/sharp", "custom/tall"]);
}
