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

#[test]
fn up_to_takes_the_units_of_its_finding() {
    let scratch = project();
    let rules = "standard.no_overlaps.tolerance_m = 0\ntogether.total.file_bytes = 100\nfloating.gap_m";
    scratch.edit("pipeline.toml", "floating.gap_m", rules);
    let sunk = [("a", block([0.0, 0.5, 0.0], [1.0; 3])), ("b", block([0.0, 1.246, 0.0], [0.5; 3]))];
    scratch.write(CRATE, glb(sunk));
    let config = scratch.read("pipeline.toml");
    let run = |overlap: &str, total: &str| {
        let overlap = format!("{}up_to = {overlap}\n", waiver(CRATE, "standard/overlap"));
        let total = format!("{}up_to = {total}\n", waiver("assets/props", "together/total"));
        scratch.write("pipeline.toml", format!("{config}{overlap}{total}")).run(&["check"])
    };
    assert_eq!(run("'5 mm'", "'40 MB'").code, 0);
    let outgrown = run("0.0004", "'1 kB'");
    assert_eq!(outgrown.code, 1);
    assert_has(&outgrown.out, "only up to 0.4 mm");
    assert_has(&outgrown.out, "only up to 1 kB");
    assert_eq!(run("'5 MB'", "'40 MB'").code, 2);
}

#[test]
fn the_help_for_a_generated_file_points_at_its_build_step() {
    let scratch = project();
    let step = "[[build]]\nrecipe = 'blocks'\nshapes = [{ sphere = [1, 1, 1] }]\noutput = 'assets/props/ball.glb'";
    scratch.write("rules/steps.toml", step).expect(0, &["build"]);
    let report = scratch.report(&["assets/props/ball.glb"]);
    assert_has(report["models"][0]["findings"][0]["help"].as_str().unwrap(), "The build step at rules/steps.toml:4");
}
