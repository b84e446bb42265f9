//! `pipeline build` and `check --rebuild`, with `sh` for an exporter.

#![cfg(unix)]

use crate::common::{Scratch, model};
use crate::fixtures::*;

const ALTAR: &str = "assets/props/altar.glb";
const COPY: &str = "cp art/altar.src $1";

fn step(script: &str, input: &str, output: &str) -> String {
    format!(
        "[[build]]\ncommand = ['sh', '-c', '{script}', 'sh', '{{output}}']\ninputs = ['{input}']\noutput = '{output}'"
    )
}

fn with_step(script: &str) -> Scratch {
    let scratch = project();
    scratch.write("art/altar.src", stack(2)).append("pipeline.toml", &step(script, "art/altar.src", ALTAR));
    scratch
}

#[test]
fn a_step_runs_when_its_input_its_options_or_its_output_changes() {
    let scratch = with_step(COPY);
    let built = || scratch.expect(0, &["build"]).out.contains("1 built");
    assert_eq!(each(&scratch.report(&[])["findings"], "rule"), ["determinism/not-built", "stain/not-locked"]);
    assert!(built());
    scratch.write("art/altar.src", stack(2));
    assert!(!built(), "a new date is no change");

    scratch.write("art/altar.src", stack(3)).expect(0, &["lock"]);
    assert_eq!(failures(&scratch.report(&[])), [(ALTAR, "determinism/inputs-changed")]);
    assert!(built());
    scratch.edit("pipeline.toml", "cp art", "cp -f art");
    assert!(built());
    scratch.write(ALTAR, stack(1));
    assert!(built());
    assert_eq!(model(&scratch.report(&["--rebuild"]), ALTAR)["measures"]["triangles"], 36);
    scratch.expect(0, &["check", "--rebuild"]);
}

#[test]
fn steps_run_in_the_order_of_their_inputs_and_a_failure_stops_what_needs_it() {
    let scratch = with_step(COPY);
    scratch.append("pipeline.toml", &step("cp art/raw.src $1", "art/raw.src", "art/altar.src"));
    scratch.write("art/raw.src", stack(3)).expect(0, &["build", ALTAR]);
    assert_eq!(std::fs::read(scratch.path(ALTAR)).unwrap(), stack(3));
    assert_has(&scratch.remove("art/raw.src").expect(1, &["build"]).out, "its input art/altar.src was not built");
}

#[test]
fn a_failed_step_changes_no_file() {
    for (script, cause) in [
        ("echo half > $1; echo out of memory >&2; exit 3", "out of memory"),
        ("true", "wrote nothing"),
        ("echo junk > $1", "cannot be locked"),
    ] {
        let scratch = with_step(COPY);
        scratch.expect(0, &["build"]);
        let before = scratch.edit("pipeline.toml", COPY, script).contents();
        assert_has(&scratch.expect(1, &["build"]).out, cause);
        assert_eq!(scratch.contents(), before);
    }
}

#[test]
fn side_files_are_moved_into_place_and_must_agree() {
    let scratch = with_step("cp art/altar.src $1; echo one > $(dirname $1)/side.txt");
    scratch.expect(0, &["build"]);
    assert_eq!(scratch.read("assets/props/side.txt"), "one\n");
    let rival = step("cp art/altar.src $1; echo two > $(dirname $1)/side.txt", "art/altar.src", "assets/props/b.glb");
    assert_has(&scratch.append("pipeline.toml", &rival).expect(1, &["build"]).out, "with other bytes");
    assert_eq!(scratch.read("assets/props/side.txt"), "one\n");
}

#[test]
fn only_rebuild_runs_a_command() {
    let scratch = with_step("touch ran; cp art/altar.src $1");
    scratch.write(ALTAR, stack(2)).expect(0, &["check"]);
    scratch.expect(0, &["lock"]);
    assert!(!scratch.path("ran").exists());
    scratch.expect(0, &["check", "--rebuild"]);
    assert!(scratch.path("ran").exists());
}

#[test]
fn rebuild_tells_a_stale_output_from_an_unsteady_or_broken_step() {
    let unsteady = "if rm ran; then cp assets/props/crate.glb $1; else touch ran; cp art/altar.src $1; fi";
    for (script, rule) in [
        (COPY, "determinism/stale-output"),
        (unsteady, "determinism/rebuild-differs"),
        ("false", "determinism/build-failed"),
    ] {
        let scratch = with_step(script);
        scratch.write(ALTAR, stack(3)).expect(0, &["check"]);
        let before = scratch.contents();
        assert_eq!(failures(&scratch.report(&["--rebuild"])), [(ALTAR, rule)]);
        scratch.remove(".pipeline-cache/turn");
        assert_eq!(scratch.contents(), before);
    }
}

#[test]
fn since_reaches_the_output_of_a_changed_input() {
    let scratch = with_step(COPY);
    scratch.expect(0, &["build"]);
    scratch.branch_off();
    let report = scratch.write("art/altar.src", stack(3)).report(&["--since", "main"]);
    assert_eq!((paths(&report), failures(&report)), (vec![ALTAR], vec![(ALTAR, "determinism/inputs-changed")]));
}

#[test]
fn a_step_may_not_overwrite_its_own_input() {
    let scratch = project();
    let script = "cp assets/props/crate.glb $1; echo small > $(dirname $1)/wood.txt";
    scratch.write("art/wood.txt", "master").append("pipeline.toml", &step(script, "art/wood.txt", "art/a.glb"));
    assert_has(&scratch.expect(1, &["build"]).out, "overwrite its own input art/wood.txt");
    assert_eq!(scratch.read("art/wood.txt"), "master");
}

#[test]
fn a_folder_of_inputs_counts_without_what_git_ignores_and_selects_its_output() {
    let scratch = repository();
    scratch.write(".gitignore", "*.bak").write("art/altar.src", stack(2)).write("art/altar.bak", "old");
    scratch.append("pipeline.toml", &step(COPY, "art", ALTAR)).expect(0, &["build"]);
    scratch.remove("art/altar.bak").expect(0, &["check"]);
    scratch.write("art/altar.src", stack(3));
    assert_eq!(failures(&scratch.report(&["art"])), [(ALTAR, "determinism/inputs-changed")]);
}

#[test]
fn an_ignored_folder_of_inputs_counts_whole_even_with_a_tracked_file_in_it() {
    let scratch = repository();
    scratch.write(".gitignore", "art/*\n!.gitkeep").write("art/.gitkeep", "").commit();
    scratch.write("art/altar.src", stack(2)).append("pipeline.toml", &step(COPY, "art", ALTAR)).expect(0, &["build"]);
    scratch.write("art/altar.src", stack(3));
    assert_eq!(failures(&scratch.report(&[])), [(ALTAR, "determinism/inputs-changed")]);
    assert_has(&scratch.expect(0, &["build", "art/altar.src"]).out, "1 built");
}

#[test]
fn rebuild_judges_a_step_whose_model_is_not_there() {
    for (script, rule) in [(COPY, "determinism/stale-output"), ("false", "determinism/build-failed")] {
        assert_eq!(failures(&with_step(script).report(&["--rebuild"])), [("", rule)]);
    }
}

#[test]
fn a_step_waits_for_the_picture_of_its_input_model() {
    for arguments in [&["build"][..], &["build", "a/copy.txt"]] {
        let scratch = project();
        scratch.write("art/paint.src", picture(1));
        scratch.append("pipeline.toml", &step(&format!("cat {PAINT} > $1"), SIGN, "a/copy.txt"));
        scratch.append("pipeline.toml", &step("cp art/paint.src $1", "art/paint.src", PAINT)).expect(0, &["build"]);
        assert_has(&scratch.write("art/paint.src", picture(2)).expect(0, arguments).out, "2 built");
        assert_eq!(std::fs::read(scratch.path("a/copy.txt")).unwrap(), picture(2));
    }
}

#[test]
fn a_step_waits_for_a_side_file_that_is_its_input() {
    let scratch = with_step("cp art/altar.src $1; cp art/altar.src $(dirname $1)/side.src");
    let side = "assets/props/side.src";
    scratch.append("pipeline.toml", &step(&format!("cp {side} $1"), side, "a/copy.src")).expect(0, &["build"]);
    assert_has(&scratch.write("art/altar.src", stack(3)).expect(0, &["build", "a"]).out, "2 built");
    assert_eq!(std::fs::read(scratch.path("a/copy.src")).unwrap(), stack(3));
    let run = scratch.remove("art/altar.src").expect(1, &["build"]);
    assert_has(&run.out, "its input assets/props/side.src was not built");
}

#[test]
fn an_output_is_out_of_date_when_a_picture_that_it_names_changes() {
    let scratch = with_step(COPY);
    scratch.write("art/altar.src", painted()).expect(0, &["build"]);
    assert_has(&scratch.write(PAINT, picture(2)).expect(0, &["build"]).out, "1 built");
    let locked = ["--set=class.prop.determinism.locked=true", "--set=class.prop.budget.texture_size=2", ALTAR];
    assert_eq!(failures(&scratch.report(&locked)), []);
}
