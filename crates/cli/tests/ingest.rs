//! Each `ingest/` rule, and the cause that each kind of broken file is given.

mod common;
#[path = "../../model/tests/common/mod.rs"]
mod drafts;

use common::{Scratch, block, cube, errors, glb, model, repository};
use drafts::layout::{self, Faces, POSITIONS};
use drafts::{Draft, U16, container, data_uri, png};
use serde_json::{Value, json};

const ANY: &str = "default_class = 'any'\n[class.any]";
const LFS: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n";

fn holding(path: &str, bytes: impl AsRef<[u8]>) -> Scratch {
    let project = Scratch::new(ANY);
    project.write(path, bytes);
    project
}

/// The triangle as JSON, with its buffer at a URI.
fn with_buffer(uri: &str) -> String {
    Draft::triangle().edited(&format!("/buffers/0/uri={}", json!(uri))).json.to_string()
}

fn with_picture(uri: &str) -> String {
    Draft::masked(uri, None).gltf()
}

#[track_caller]
fn message<'a>(owner: &'a Value, rule: &str) -> &'a str {
    let finding = owner["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule);
    finding.unwrap_or_else(|| panic!("no {rule} in {owner}"))["message"].as_str().unwrap()
}

/// The project's first model fails for one `ingest/` rule, in these words.
#[track_caller]
fn assert_fails(project: &Scratch, rule: &str, words: &str) {
    let found = &project.report(&[])["models"][0];
    let own: Vec<&str> = errors(found).into_iter().filter(|rule| rule.starts_with("ingest/")).collect();
    assert_eq!((&found["status"], &own[..]), (&json!("fail"), &[rule][..]), "{found}");
    assert!(message(found, rule).contains(words), "no `{words}` in {found}");
}

#[track_caller]
fn assert_clean(project: &Scratch) {
    let report = project.report(&[]);
    for owner in report["models"].as_array().unwrap().iter().chain([&report]) {
        assert_eq!(owner["findings"], json!([]), "{report}");
    }
}

#[test]
fn a_broken_file_is_given_its_real_cause() {
    let (whole, text) = (cube(), Draft::triangle().gltf());
    let edited = |edits: &str| Draft::rich().edited(edits).glb();
    let first_version = r#"{"asset":{"version":"1.0"},"meshes":{"crate":{}},"accessors":{}}"#;
    let merged = format!("{{\n<<<<<<< HEAD\n\"scene\":0,\n=======\n>>>>>>> theirs\n{}", &text[1..]);
    let fbx = b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0";
    for (path, bytes, words) in [
        ("a.glb", vec![], "the file is empty"),
        ("a.gltf", vec![], "the file is empty"),
        ("a.glb", whole[..whole.len() / 2].into(), "a copy or download stopped early"),
        ("a.gltf", text[..text.len() / 2].into(), "cut short"),
        ("a.gltf", merged.into(), "merge conflict markers at line 2"),
        ("a.glb", fbx.into(), "an FBX file"),
        ("a.gltf", fbx.into(), "an FBX file"),
        ("a.glb", "<!DOCTYPE html><title>Sign in</title>".into(), "a failed download"),
        ("a.gltf", first_version.into(), "glTF 1.0"),
        ("a.glb", [b"glTF\x01\0\0\0", &whole[8..]].concat(), "glTF 1.0"),
        ("a.gltf", "[1, 2]".into(), "not a glTF document"),
        ("a.glb", edited("/nodes/2/children=[1]"), "its own ancestor"),
        ("a.glb", edited("7[0]=9"), "uses vertex 9"),
        ("a.glb", edited("/nodes/0/mesh=4"), "invalid `mesh`"),
        ("a.glb", edited("0[0]=NaN"), "not a number"),
    ] {
        assert_fails(&holding(path, bytes), "ingest/unreadable", words);
    }
    assert_clean(&holding("a.glb", whole));
}

#[test]
fn an_unreadable_model_passes_no_stage_and_spoils_no_other_model() {
    let project = Scratch::new(&format!("{ANY}\nbudget.triangles = 20"));
    project.write("bad.glb", "not a model at all").write("good.glb", cube());
    let report = project.report(&[]);
    assert_eq!(model(&report, "bad.glb")["stages"]["budget"], "not-run");
    assert_eq!(model(&report, "good.glb")["status"], "pass");
    assert_eq!(project.run(&["check"]).code, 1);
}

#[test]
fn half_a_buffer_is_named() {
    let project = holding("a.gltf", with_buffer("a.bin"));
    let report = project.write("a.bin", &Draft::triangle().binary[..30]).report(&[]);
    let cause = message(&report["models"][0], "spec/BUFFER_BYTE_LENGTH_MISMATCH");
    assert!(cause.contains("a.bin has 30 of its 60 bytes"), "{cause}");
    assert!(errors(&report["models"][0]).contains(&"ingest/unreadable"));
}

#[test]
fn text_in_another_encoding_breaks_the_spec_and_is_still_measured() {
    let text = Draft::triangle().edited(r#"/nodes/0/name="Tür""#).gltf();
    let wide = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    for (bytes, words) in [
        (format!("\u{feff}{text}").into_bytes(), "byte order mark"),
        (wide(u16::to_le_bytes), "UTF-16"),
        (wide(u16::to_be_bytes), "UTF-16"),
        (text.chars().map(|letter| letter as u8).collect(), "not UTF-8"),
    ] {
        let found = &holding("a.gltf", bytes).report(&[])["models"][0];
        assert_eq!((errors(found), &found["measures"]["triangles"]), (vec!["spec/INVALID_JSON"], &json!(1)));
        assert!(message(found, "spec/INVALID_JSON").contains(words), "{found}");
    }
    assert_clean(&holding("A.GLTF", text.replace(",\"", ",\r\n\"")));
}

#[test]
fn nothing_excuses_an_lfs_pointer() {
    let excuses = "severity.'ingest/lfs-pointer' = 'off'\n\
        [[waive]]\npaths = ['**']\nrule = 'ingest/lfs-pointer'\nreason = 'Slow checkout.'";
    for config in [ANY.into(), format!("{ANY}\n{excuses}")] {
        for text in [LFS.into(), LFS.replace('\n', "\r\n"), with_buffer("pointer"), with_picture("pointer")] {
            let project = Scratch::new(&config);
            project.write("a.gltf", text).write("pointer", LFS);
            assert_fails(&project, "ingest/lfs-pointer", "git lfs pull");
        }
    }
}

#[test]
fn a_file_must_be_there_under_its_own_spelling() {
    let asking = |text: String| {
        let project = holding("props/a.gltf", text);
        project.write("Shared/old wood.png", png()).write("props/a.bin", Draft::triangle().binary);
        project
    };
    for (text, words) in [
        (with_buffer("b.bin"), "props/b.bin is not there"),
        (with_buffer("A.BIN"), "the file is props/a.bin"),
        (with_picture("wood.png"), "may not have been committed"),
        (with_picture("../shared/old%20wood.png"), "the file is Shared/old wood.png"),
        (with_picture("../Shared"), "it is not a file"),
    ] {
        assert_fails(&asking(text), "ingest/missing-file", words);
    }
    assert_clean(&asking(with_buffer("./a.bin")));
    assert_clean(&asking(with_picture("../Shared/old%20wood.png")));
}

#[test]
fn no_uri_leads_out_of_the_root() {
    // A sound picture lies at the end of each local way out, so the model would pass if it were opened.
    let outside = Scratch::empty();
    let absolute = outside.write("wood.png", png()).path("wood.png");
    let folder = absolute.parent().unwrap().file_name().unwrap().display().to_string();
    for (uri, words) in [
        (format!("../{folder}/wood.png"), "leads out of the project"),
        (format!("x/%2e%2e/..%5C{folder}/wood.png"), "leads out of the project"),
        (absolute.display().to_string(), "someone's own disk"),
        (format!("file://{}", absolute.display()), "someone's own disk"),
        (r"C:\Users\art\wood.png".into(), "someone's own disk"),
        ("https://textures.invalid/wood.png".into(), "a remote address"),
    ] {
        assert_fails(&holding("a.gltf", with_picture(&uri)), "ingest/outside-project", words);
        assert_fails(&holding("a.gltf", with_buffer(&uri)), "ingest/outside-project", words);
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_followed_only_within_the_root() {
    use std::os::unix::fs::symlink;

    let outside = Scratch::empty();
    outside.write("art/wood.png", png()).write("art/b.glb", cube());
    for (link, target, uri) in [("wood.png", "art/wood.png", "wood.png"), ("linked", "art", "linked/wood.png")] {
        let project = holding("a.gltf", with_picture(uri));
        symlink(outside.path(target), project.path(link)).unwrap();
        assert_fails(&project, "ingest/outside-project", "symbolic link");

        let project = holding("a.gltf", with_picture(uri));
        symlink(target, project.write("art/wood.png", png()).path(link)).unwrap();
        assert_clean(&project);
    }

    let project = Scratch::new(ANY);
    symlink(outside.path("art/b.glb"), project.path("a.glb")).unwrap();
    symlink(outside.path("art"), project.path("linked")).unwrap();
    symlink(".", project.path("loop")).unwrap();
    assert_fails(&project, "ingest/outside-project", "symbolic link");
    let report = project.report(&[]);
    assert_eq!((&report["summary"]["models"], &report["models"][0]["blake3"]), (&json!(1), &Value::Null));
    assert!(message(&report, "ingest/outside-project").contains("linked"));
}

#[test]
fn an_unknown_extension_fails_only_if_it_is_required() {
    let draft = Draft::triangle().edited(r#"/extensionsUsed=["ACME_voxels"]"#);
    assert_clean(&holding("a.glb", draft.glb()));
    let required = draft.edited(r#"/extensionsRequired=["ACME_voxels"]"#);
    assert_fails(&holding("a.glb", required.glb()), "ingest/unsupported-extension", "ACME_voxels");
}

#[test]
fn each_limit_allows_its_own_value_and_no_more() {
    let placed = Draft::masked(&data_uri("image/png", &png()), None)
        .edited(r#"/nodes=[{"mesh":0,"children":[1]},{"mesh":0,"children":[2]},{"mesh":0}]"#)
        .edited("/extras=[[[[[[[[1]]]]]]]]");
    let size = placed.glb().len();
    for (key, least) in [
        ("file_size", size),
        ("triangles", 3),
        ("placed_meshes", 3),
        ("node_depth", 3),
        ("json_depth", 9),
        ("picture_size", 8),
    ] {
        let limited = |limit: usize| {
            let project = Scratch::new(&format!("limits.{key} = {limit}\n{ANY}"));
            project.write("a.glb", placed.glb());
            project
        };
        assert_clean(&limited(least));
        assert_fails(&limited(least - 1), "ingest/too-large", &format!("limits.{key}"));
    }
}

/// Small files that ask for far more than the default limits allow.
fn oversized() -> Vec<(&'static str, Vec<u8>)> {
    let zeros = |count: u64| json!({ "type": "VEC3", "componentType": drafts::F32, "count": count });
    let instanced = |triangles: u64, copies: u64| {
        let mut draft = Draft::triangle().edited("/meshes/0/primitives/0/attributes/TEXCOORD_0");
        (draft.json["accessors"][0], draft.json["accessors"][1]) = (zeros(3 * triangles), zeros(copies));
        draft.require("EXT_mesh_gpu_instancing");
        draft.edited(r#"/nodes/0/extensions={"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":1}}}"#).glb()
    };
    let sparse = layout::write(&layout::wall(), layout::Positions::Sparse(1), Faces::Indexed(U16));
    let meshopt = layout::write(&layout::wall(), layout::Positions::Meshopt(0, None), Faces::Indexed(U16));
    let meshopt = meshopt.edited("/bufferViews/0/extensions/EXT_meshopt_compression/count=1000000000");
    let mut chain = Draft::triangle();
    chain.json["nodes"] = (1..20_000).map(|child| json!({ "children": [child] })).chain([json!({})]).collect();
    let mut jpeg = drafts::picture(image::ImageFormat::Jpeg, 255);
    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap();
    jpeg[frame + 5..frame + 9].fill(0xf0);
    vec![
        ("decoded_size", sparse.edited("/accessors/0/count=1000000000").glb()),
        ("decoded_size", meshopt.edited("/bufferViews/0/byteLength=12000000000").glb()),
        ("decoded_size", container(&[(b"JSON", format!("[{}{{}}]", "{},".repeat(7_000_000)).as_bytes())])),
        ("triangles", instanced(100_000_000, 1)),
        ("triangles", instanced(100_000, 100_000)),
        ("placed_meshes", instanced(1, 20_000_000)),
        ("node_depth", chain.glb()),
        ("json_depth", container(&[(b"JSON", &b"[".repeat(1_000_000))])),
        ("picture_size", Draft::masked(&data_uri("image/jpeg", &jpeg), None).glb()),
    ]
}

#[cfg(target_os = "linux")]
#[test]
fn past_a_limit_a_model_is_refused_before_the_memory_is_taken() {
    let refuses = |project: &Scratch, key: &str| {
        let script = r#"ulimit -v 400000 && exec timeout 300 "$0" check --jobs 1 --format json"#;
        let mut shell = std::process::Command::new("sh");
        let done = shell.args(["-c", script, env!("CARGO_BIN_EXE_pipeline")]).current_dir(project.path("")).output();
        let done = done.unwrap();
        assert_eq!(done.status.code(), Some(1), "{key}: {done:?}");
        let report: Value = serde_json::from_slice(&done.stdout).unwrap();
        assert!(message(&report["models"][0], "ingest/too-large").contains(&format!("limits.{key}")), "{report}");
    };
    for (key, bytes) in oversized() {
        refuses(&holding("a.glb", bytes), key);
    }
    for hollow in ["a.gltf", "a.bin"] {
        let project = holding("a.gltf", with_buffer("a.bin"));
        std::fs::File::create(project.path(hollow)).unwrap().set_len(2 << 30).unwrap();
        refuses(&project, "file_size");
    }
}

#[test]
fn a_model_needs_a_triangle_a_solid_or_an_animation() {
    let shape = |name| glb([(name, block([0.0; 3], [1.0; 3]))]);
    let points = Draft::triangle().edited("/meshes/0/primitives/0/mode=0");
    for bytes in [Draft::triangle().edited("/scenes/0/nodes").glb(), points.glb(), shape("WGT-hand")] {
        assert_fails(&holding("a.glb", bytes), "ingest/empty", "no triangles");
    }
    assert_clean(&holding("a.glb", shape("wall-colonly")));
    assert_clean(&holding("a.glb", Draft::rich().edited("/scenes/0/nodes=[1]").glb()));
}

#[test]
fn helpers_and_solids_are_left_out_of_the_measures() {
    let nodes = [("body", 1.0), ("WGT-hand", 9.0), ("UCX_body", 5.0), ("lid-col", 2.0)];
    let bytes = glb(nodes.map(|(name, size)| (name, block([0.0; 3], [size; 3]))));
    let found = &holding("a.glb", bytes).report(&[])["models"][0];
    assert!(message(found, "ingest/stray-helper").contains("WGT-hand"));
    assert_eq!(found["status"], "pass");
    let measures = ["triangles", "draw_calls", "solids", "width_m"].map(|name| found["measures"][name].as_f64());
    assert_eq!(measures, [24.0, 2.0, 2.0, 2.0].map(Some));
}

#[test]
fn the_names_table_replaces_a_pattern() {
    let project = Scratch::new(&format!("names = {{ solid = '^phys_', far = '_low$', helper = '^ctl_' }}\n{ANY}"));
    let nodes = ["PHYS_a.001", "a-colonly", "b", "b_low", "WGT-c", "ctl_d"];
    let report = project.write("a.glb", glb(nodes.map(|name| (name, block([0.0; 3], [1.0; 3]))))).report(&[]);
    let measures = ["solids", "triangles", "triangles_far"].map(|name| report["models"][0]["measures"][name].as_u64());
    assert_eq!(measures, [1, 36, 36].map(Some));
    assert!(message(&report["models"][0], "ingest/stray-helper").contains("ctl_d"));
}

#[test]
fn exactly_one_class_must_win_a_model() {
    let under = |config: &str| {
        let project = Scratch::new(config);
        project.write("props/a.glb", cube());
        project
    };
    let both = "[class.prop]\npaths = ['props/**']\n[class.hero]\nmatch = 'a\\.glb'";
    assert_fails(&under("[class.wall]\npaths = ['walls/**']"), "ingest/no-class", "no class");
    assert_fails(&under(both), "ingest/ambiguous-class", "hero");
    assert_clean(&under(&format!("{both}\nextends = 'prop'")));
}

const LAYERS: &str = "assets = ['layers']\n[class.layer]\npaths = ['layers/**']\nhost = 'wall.glb'";

#[test]
fn a_host_that_is_absent_or_broken_is_missing() {
    let project = Scratch::new(LAYERS);
    assert_fails(project.write("layers/a.glb", cube()), "ingest/missing-host", "wall.glb is not there");
    assert_fails(project.write("wall.glb", &cube()[..40]), "ingest/missing-host", "cut short");
    assert_clean(project.write("wall.glb", cube()));
}

#[test]
fn a_copied_host_is_found_in_every_encoding() {
    let (project, wall) = (Scratch::new(&format!("{LAYERS}\nstain.policy = 'refuse'")), layout::wall());
    let mut lifted = wall.clone();
    lifted.positions.iter_mut().for_each(|position| position.z += 0.02);
    project.write("wall.glb", glb([("wall", wall.clone())]));
    for (n, positions) in POSITIONS.into_iter().enumerate() {
        project.write(&format!("layers/copy{n}.glb"), layout::write(&wall, positions, Faces::Indexed(U16)).glb());
        project.write(&format!("layers/own{n}.glb"), layout::write(&lifted, positions, Faces::Indexed(U16)).glb());
    }
    let report = project.report(&[]);
    for (n, positions) in POSITIONS.into_iter().enumerate() {
        assert_eq!(errors(model(&report, &format!("layers/copy{n}.glb"))), ["stain/host-copied"], "{positions:?}");
        assert_eq!(errors(model(&report, &format!("layers/own{n}.glb"))), [""; 0], "{positions:?}");
    }
}

#[test]
fn a_format_that_is_not_read_gets_a_warning_unless_it_is_excluded() {
    let project = Scratch::new("exclude = ['props/source/**']\n[class.prop]\npaths = ['props/**']");
    project.write("props/a.glb", cube()).write("props/source/a.fbx", "");
    assert_clean(&project);
    for extension in ["fbx", "FBX", "obj", "dae", "usd", "usda", "usdc", "usdz"] {
        let path = format!("props/b.{extension}");
        assert!(message(&project.write(&path, "").report(&[]), "ingest/unchecked").contains(&path));
        assert_eq!(project.run(&["check"]).code, 0);
        std::fs::remove_file(project.path(&path)).unwrap();
    }
}

#[test]
fn a_rule_that_cannot_read_its_picture_does_not_pass() {
    let project = Scratch::new(&format!("{ANY}\nbudget.texture_size = 64"));
    project.write("a.gltf", with_picture("wood.png"));
    assert_clean(project.write("wood.png", png()));
    assert_fails(project.write("wood.png", "8BPS, a layered picture"), "ingest/not-run", "wood.png");
}

#[test]
fn the_manual_lists_each_extension_under_what_is_done_with_it() {
    let manual = std::fs::read_to_string(repository().join("docs/ingest.md")).unwrap();
    let listed = |start: &str| {
        let row = manual.lines().find(|line| line.starts_with(start)).unwrap();
        row.split('`').skip(1).step_by(2).collect::<Vec<_>>()
    };
    let known = ::model::extensions::KNOWN.iter().copied();
    let (checked, unchecked): (Vec<_>, Vec<_>) = known.partition(|name| ::model::spec::has_schema(name));
    assert_eq!((listed("| Checked |"), listed("| Not checked |")), (checked, unchecked));
}
