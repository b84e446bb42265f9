//! Excusing one fault must not let another through unseen.

use crate::common::{block, cube, glb, model};
use crate::fixtures::*;

#[test]
fn softening_a_missing_picture_does_not_pass_the_budget_that_needs_it() {
    let scratch = project();
    scratch.remove(PAINT);
    let soft = ["--set", "severity.\"ingest/missing-file\"=warning"];
    assert_eq!(failures(&scratch.report(&soft)), [(SIGN, "ingest/not-run")]);
    scratch.expect(0, &[&["check"], &soft[..], &["--set", "severity.\"ingest/not-run\"=warning"]].concat());
}

#[test]
fn nothing_excuses_a_layer_whose_host_is_an_lfs_pointer() {
    let scratch = project();
    scratch.write(WALL, LFS_POINTER).append("pipeline.toml", &waiver(LAYER, "ingest/missing-host"));
    assert_eq!(failures(&scratch.report(&[LAYER])), [(LAYER, "ingest/lfs-pointer")]);
}

#[test]
fn a_baseline_excuses_one_change_to_a_host_and_not_the_next() {
    let scratch = project();
    let wall = |height| glb([("wall", block([0.0, 0.5, 0.0], [1.0, height, 1.0]))]);
    scratch.expect(0, &["lock"]);
    scratch.write(WALL, wall(1.1)).expect(0, &["baseline"]);
    scratch.expect(0, &["check"]);
    assert_eq!(failures(&scratch.write(WALL, wall(1.2)).report(&[])), [(LAYER, "stain/host-changed")]);
}

#[test]
fn a_layer_that_was_locked_without_its_host_is_not_locked() {
    let scratch = project();
    let hosted = scratch.read("pipeline.toml") + "determinism.locked = true\n";
    scratch.write("pipeline.toml", "version = 1").expect(0, &["lock"]);
    assert_eq!(failures(&scratch.write("pipeline.toml", hosted).report(&[])), [(LAYER, "determinism/not-locked")]);
}

#[test]
fn an_expectation_that_no_value_selects_is_a_warning() {
    let scratch = project();
    scratch.edit("pipeline.toml", "[game]", "[game]\nsquare = 3\nstep = 0.3\ntallest = 2\nbodies.party = 1");
    scratch.edit("pipeline.toml", r"(?<value>\d{3})", r"(?<value>[\d.]+)");
    scratch.append("pipeline.toml", "clearance = { kind = 'wall', expect.80.pass = ['party'] }");
    let report = scratch.write("assets/layers/wall_0.8.glb", patch(0.2)).report(&[]);
    assert_eq!(each(&model(&report, "assets/layers/wall_0.8.glb")["findings"], "rule"), ["ingest/not-run"]);
}

#[cfg(unix)]
#[test]
fn each_link_to_one_folder_is_walked() {
    let scratch = project();
    scratch.write("shared/box.glb", cube());
    for link in ["assets/props/shared", "assets/hosts/shared"] {
        std::os::unix::fs::symlink("../../shared", scratch.path(link)).unwrap();
    }
    assert_eq!(paths(&scratch.report(&[])).iter().filter(|path| path.ends_with("shared/box.glb")).count(), 2);
}
