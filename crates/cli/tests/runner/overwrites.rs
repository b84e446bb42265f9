//! No command writes over a file that the project needs, and a rewrite changes nothing but the content.

use crate::common::{Scratch, cube};
use crate::fixtures::*;

fn settled() -> Scratch {
    let scratch = project();
    scratch.write("rules/more.toml", "[class.spare]").write("art/crate.blend", b"BLENDER\0");
    scratch.append("pipeline.toml", &step("['cp', 'art/crate.blend', '{output}']", "out/copy.dat"));
    scratch.append("pipeline.toml", "inputs = ['art']");
    for command in ["build", "lock", "baseline", "manifest", "check"] {
        scratch.expect(0, &[command]);
    }
    scratch
}

fn step(command: &str, output: &str) -> String {
    format!("[[build]]\ncommand = {command}\noutput = '{output}'")
}

fn blocks(output: &str) -> String {
    format!("[[build]]\nrecipe = 'blocks'\nshapes = [{{ sphere = [1, 1, 1] }}]\noutput = '{output}'")
}

#[track_caller]
fn assert_refused(scratch: &Scratch, arguments: &[&str], why: &str) {
    let before = scratch.contents();
    assert_has(&scratch.expect(2, arguments).err, why);
    assert_eq!(scratch.contents(), before, "{arguments:?}");
}

const NEEDED: [(&str, &str); 7] = [
    (BARREL, "it is a model"),
    (PAINT, "sign.glb uses it"),
    ("pipeline.toml", "rules"),
    ("rules/more.toml", "rules"),
    ("game/sizes.gd", "reads a size"),
    ("art/crate.blend", "a build step reads it"),
    ("out/copy.dat", "a build step makes it"),
];

#[test]
fn a_report_replaces_nothing_that_the_project_needs() {
    let scratch = settled();
    let stored = [("pipeline.lock", "lock"), ("pipeline.baseline", "baseline"), ("pipeline.manifest.json", "manifest")];
    for (path, why) in NEEDED.into_iter().chain(stored) {
        assert_refused(&scratch, &["check", "-o", path], why);
        assert_refused(
            &scratch,
            &["check", "--report=json=fine.json", &format!("--report=junit=./art/../{path}")],
            why,
        );
    }
    // As the shell expands `-o *.glb`, and for a model that is not this project's.
    assert_refused(&scratch, &["check", "-o", BARREL, CRATE], "it is a model");
    assert_refused(scratch.write("elsewhere/old.FBX", "kept"), &["check", "-o", "elsewhere/old.FBX"], "it is a model");
    for _ in 0..2 {
        scratch.expect(0, &["check", "-o", "assets/report.txt"]);
    }
}

#[test]
fn a_preview_replaces_a_preview_and_no_texture() {
    let scratch = settled();
    assert_refused(&scratch, &["preview", CRATE, "-o", PAINT], "sign.glb uses it");
    for _ in 0..2 {
        scratch.expect(0, &["preview", CRATE, "-o", "assets/pictures/crate.png"]);
    }
}

#[test]
fn the_manifest_replaces_nothing_else() {
    let scratch = settled();
    for (path, why) in NEEDED.into_iter().chain([("pipeline.lock", "lock")]) {
        assert_refused(&scratch, &["manifest", &format!("--set=manifest.path={path}")], why);
    }
    assert_refused(&scratch, &["lock", "--set=lock=pipeline.baseline"], "baseline");
    assert_refused(&scratch, &["baseline", "--set=baseline=pipeline.lock"], "lock");
}

#[test]
fn a_build_replaces_its_own_output_and_nothing_else() {
    let copy_crate = format!("['cp', '{CRATE}', '{{output}}']");
    for output in [PAINT, "pipeline.toml", "pipeline.lock", "pipeline.baseline", "game/sizes.gd", "rules/more.toml"] {
        for step in [blocks(output), step(&copy_crate, output)] {
            let scratch = settled();
            scratch.append("pipeline.toml", &format!("{}\n{step}", blocks("assets/props/new.glb")));
            assert_refused(&scratch, &["build"], &format!("{output} was not written"));
        }
    }
    let scratch = settled();
    scratch.write("new.png", picture(2)).append("pipeline.toml", &step("['cp', 'new.png', '{output}']", PAINT));
    scratch.expect(0, &["build"]);
    assert_eq!(std::fs::read(scratch.path(PAINT)).unwrap(), picture(2));
}

#[cfg(unix)]
#[test]
fn a_side_file_of_a_build_replaces_nothing_made_by_hand() {
    for (output, side_file) in [("assets/pictures/new.glb", "paint.png"), ("assets/props/new.glb", "crate.glb")] {
        let scratch = settled();
        let script = format!("cp {WALL} $0 && cp {WALL} $(dirname $0)/{side_file}");
        scratch.append("pipeline.toml", &step(&format!("['sh', '-c', '{script}', '{{output}}']"), output));
        assert_refused(&scratch, &["build"], &format!("{side_file} was not written"));
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_a_write_onto_a_model_or_out_of_the_repository() {
    let scratch = settled();
    std::os::unix::fs::symlink(BARREL, scratch.path("report.txt")).unwrap();
    assert_refused(&scratch, &["check", "-o", "report.txt"], "it is a model");

    let outside = Scratch::empty();
    outside.write("notes", "kept");
    scratch.remove("pipeline.manifest.json").branch_off();
    std::os::unix::fs::symlink(outside.path("notes"), scratch.path("pipeline.manifest.json")).unwrap();
    assert_refused(&scratch, &["manifest"], "symbolic link out of the project");
    assert_refused(&scratch, &["manifest", "--set=manifest.path=.git/config"], "belongs to git");
}

#[cfg(unix)]
#[test]
fn a_rewrite_keeps_the_mode_and_the_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = settled();
    let lock = scratch.read("pipeline.lock");
    scratch.remove("pipeline.lock").write("shared/real.lock", &lock);
    symlink("shared/real.lock", scratch.path("pipeline.lock")).unwrap();
    std::fs::set_permissions(scratch.path("shared/real.lock"), std::fs::Permissions::from_mode(0o640)).unwrap();

    scratch.write(CRATE, cube()).expect(0, &["lock"]);
    assert!(scratch.path("pipeline.lock").is_symlink());
    assert_ne!(scratch.read("shared/real.lock"), lock);
    assert_eq!(scratch.path("shared/real.lock").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_read_only_file_is_refused_by_name_unless_it_would_not_change() {
    let scratch = settled();
    let make_read_only = |path: &str| {
        let mut permissions = scratch.path(path).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(scratch.path(path), permissions).unwrap();
    };
    make_read_only("out/copy.dat");
    scratch.write("art/crate.blend", b"BLENDER\0\0");
    assert_has(&scratch.expect(1, &["build"]).out, "out/copy.dat is read-only");
    assert_eq!(scratch.read("out/copy.dat"), "BLENDER\0");

    make_read_only("pipeline.lock");
    scratch.expect(0, &["lock"]);
    scratch.write(CRATE, cube());
    assert_refused(&scratch, &["lock"], "pipeline.lock is read-only");
    assert_refused(&scratch, &["build"], "pipeline.lock is read-only");
}
