//! `pipeline lock`, and the rules that read it.

use std::process::Command;

use crate::common::{Scratch, block, glb, model};
use crate::fixtures::*;

fn locked_project() -> Scratch {
    let scratch = project();
    scratch.edit("pipeline.toml", "floating.gap_m", "determinism.locked = true\nfloating.gap_m");
    assert_eq!(failures(&scratch.report(&[BARREL])), [(BARREL, "determinism/not-locked")]);
    scratch.expect(0, &["lock"]);
    scratch.expect(0, &["check"]);
    scratch
}

#[test]
fn a_changed_model_fails_until_it_is_locked_again() {
    let scratch = locked_project();
    assert_has(&scratch.read("pipeline.lock"), &blake3::hash(&stack(2)).to_string());
    scratch.write(BARREL, stack(3)).write(CRATE, stack(3));
    scratch.expect(0, &["lock", CRATE]);
    let report = scratch.report(&[]);
    assert_eq!(failures(&report), [(BARREL, "determinism/hash-changed")]);
    assert_has(each(&model(&report, BARREL)["findings"], "help")[0], "`pipeline lock assets/props/barrel.glb`");
}

#[test]
fn the_hash_covers_a_picture() {
    let scratch = locked_project();
    scratch.write(PAINT, picture(2)).edit("pipeline.toml", "texture_size = 1", "texture_size = 2");
    assert_eq!(failures(&scratch.report(&[])), [(SIGN, "determinism/hash-changed")]);
    scratch.expect(0, &["lock", PAINT]);
    scratch.expect(0, &["check"]);
}

#[test]
fn a_changed_host_fails_its_layers_until_it_is_locked_again() {
    let scratch = locked_project();
    scratch.write(WALL, glb([("wall", block([0.0, 0.5, 0.0], [2.0, 1.0, 1.0]))]));
    let report = scratch.report(&[]);
    assert_eq!(failures(&report), [(LAYER, "stain/host-changed")]);
    assert_has(each(&model(&report, LAYER)["findings"], "help")[0], "pipeline lock");
    scratch.expect(0, &["lock", WALL]);
    scratch.expect(0, &["check"]);
}

#[test]
fn lock_drops_what_is_gone_and_refuses_what_is_broken() {
    let scratch = locked_project();
    scratch.remove(CRATE).write(BARREL, LFS_POINTER);
    assert_has(&scratch.expect(1, &["lock"]).out, "0 locked, 1 dropped, 1 refused, 3 unchanged");
    assert!(!scratch.read("pipeline.lock").contains(CRATE));
    scratch.write(BARREL, stack(2)).expect(0, &["check"]);
}

#[test]
fn a_damaged_or_later_lock_is_a_wrong_run_and_is_not_replaced() {
    for (old, new, cause) in [("version = 1", "version = 2", "newer"), ("blake3 =", "blake3", "damaged")] {
        let scratch = locked_project();
        let text = scratch.edit("pipeline.lock", old, new).read("pipeline.lock");
        assert_has(&scratch.expect(2, &["check"]).err, cause);
        assert_has(&scratch.expect(2, &["lock"]).err, cause);
        assert_eq!(scratch.read("pipeline.lock"), text);
    }
}

#[test]
fn neighbours_merge_in_git_and_lock_mends_a_conflict() {
    let scratch = locked_project();
    let lock_with = |path, blocks| {
        scratch.write(path, stack(blocks)).expect(0, &["lock"]);
        scratch.read("pipeline.lock")
    };
    let merge = |ours: &str, base: &str, theirs: &str| {
        scratch.write("pipeline.lock", ours).write("base", base).write("theirs", theirs);
        let arguments = ["merge-file", "pipeline.lock", "base", "theirs"];
        Command::new("git").args(arguments).current_dir(scratch.path("")).status().unwrap().success()
    };
    let (base, theirs, rival) = (lock_with(BARREL, 2), lock_with(BARREL, 3), lock_with(BARREL, 1));
    scratch.write(BARREL, stack(2));
    assert!(merge(&lock_with(CRATE, 3), &base, &theirs));
    scratch.write(BARREL, stack(3)).expect(0, &["check"]);

    assert!(!merge(&rival, &base, &theirs));
    assert_has(&scratch.write(CRATE, stack(1)).expect(2, &["check"]).err, "conflict");
    scratch.expect(0, &["lock"]);
    assert_eq!(scratch.read("pipeline.lock"), theirs);
}

#[test]
fn records_hold_however_a_file_system_spells_an_accent() {
    let spellings = ["assets/props/caf\u{e9}.glb", "assets/props/cafe\u{301}.glb"];
    for [first, second] in [spellings, [spellings[1], spellings[0]]] {
        let scratch = locked_project();
        scratch.write(first, hovering(&["a", "b", "c"], 0.1)).append("pipeline.toml", &waiver(first, "floating/piece"));
        scratch.expect(0, &["lock"]);
        assert_has(&scratch.expect(0, &["baseline"]).out, "1 failure");
        scratch.remove(first).write(second, hovering(&["a", "b", "c"], 0.1)).expect(0, &["check"]);
    }
}
