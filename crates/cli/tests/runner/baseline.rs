//! `pipeline baseline`.

use crate::common::{Scratch, block, glb, model, snapshot};
use crate::fixtures::*;

fn with_baseline() -> Scratch {
    let scratch = project();
    scratch.write(BARREL, stack(5)).write(CRATE, hovering(&["cup"], 0.1)).expect(1, &["check"]);
    scratch.expect(0, &["baseline"]);
    scratch
}

#[test]
fn recorded_failures_are_waived_with_no_flag() {
    let scratch = with_baseline();
    snapshot("baseline", &scratch.read("pipeline.baseline"));
    assert_eq!(scratch.report(&[])["summary"]["waived"], 2);
    scratch.expect(0, &["check"]);
    scratch.expect(1, &["check", "--no-waivers"]);
}

#[test]
fn a_failure_returns_when_it_grows_spreads_or_moves() {
    for (path, bytes, rule) in [
        (BARREL, stack(6), "budget/triangles"),
        (CRATE, hovering(&["cup"], 0.2), "floating/piece"),
        (CRATE, hovering(&["cup", "cup"], 0.1), "floating/piece"),
        (CRATE, hovering(&["plate"], 0.1), "floating/piece"),
        (SIGN, stack(5), "budget/triangles"),
    ] {
        assert_eq!(failures(&with_baseline().write(path, bytes).report(&[])), [(path, rule)]);
    }
}

#[test]
fn prune_drops_what_is_fixed_tightens_what_is_better_and_adds_nothing() {
    let scratch = with_baseline();
    scratch.write(BARREL, stack(4)).write(CRATE, stack(1)).expect(0, &["check"]);
    scratch.write(SIGN, stack(5));
    assert_has(&scratch.expect(0, &["baseline", "--prune"]).out, "holds 1 failure; 1 dropped");
    assert_eq!(failures(&scratch.report(&[])), [(SIGN, "budget/triangles")]);

    let pruned = scratch.read("pipeline.baseline");
    assert_eq!(model(&scratch.write(BARREL, stack(5)).report(&[]), BARREL)["status"], "fail");
    scratch.expect(0, &["baseline", "--prune"]);
    assert_eq!(scratch.read("pipeline.baseline"), pruned);
}

#[test]
fn prune_keeps_the_entry_of_a_rule_that_could_not_run() {
    let scratch = with_baseline();
    assert_has(&scratch.write(BARREL, "broken").expect(0, &["baseline", "--prune"]).out, "0 dropped");
}

#[test]
fn an_entry_excuses_only_the_path_that_it_shows() {
    let scratch = with_baseline();
    scratch.edit("pipeline.baseline", BARREL, "assets/props/harmless.glb");
    assert_eq!(failures(&scratch.report(&[])), [(BARREL, "budget/triangles")]);
}

#[test]
fn a_total_over_a_class_can_be_recorded() {
    let scratch = project();
    scratch.edit("pipeline.toml", "floating.gap_m", "together.total.triangles = 40\nfloating.gap_m");
    scratch.expect(1, &["check"]);
    scratch.expect(0, &["baseline"]);
    scratch.expect(0, &["check"]);
    assert_eq!(failures(&scratch.write(CRATE, stack(2)).report(&[])), [("", "together/total")]);
}

/// A table with two cups of one name over it, at these gaps.
fn two_cups(first_gap: f64, second_gap: f64) -> Vec<u8> {
    let cup = |x: f64, gap: f64| ("cup", block([x, 1.05 + gap, 0.0], [0.1; 3]));
    glb([("table", block([0.0, 0.5, 0.0], [1.0; 3])), cup(-0.45, first_gap), cup(0.45, second_gap)])
}

#[test]
fn a_fault_that_grows_does_not_hide_behind_a_worse_one_of_its_node() {
    let scratch = project();
    scratch.write(CRATE, two_cups(0.5, 0.01)).expect(0, &["baseline"]);
    scratch.write(CRATE, two_cups(0.008, 0.4)).expect(0, &["check"]);
    let run = scratch.write(CRATE, two_cups(0.5, 0.4)).expect(1, &["check"]);
    assert_has(&run.out, "worse than the 10 mm in the baseline");

    // An entry that records only the worst still opens, and `--prune` completes it.
    scratch.write(CRATE, two_cups(0.5, 0.01)).edit("pipeline.baseline", "others = [0.01]\n", "").expect(0, &["check"]);
    scratch.expect(0, &["baseline", "--prune"]);
    assert_has(&scratch.read("pipeline.baseline"), "others = [0.01]");
}

#[test]
fn one_missing_file_does_not_excuse_another() {
    let scratch = project();
    scratch.remove(PAINT).expect(0, &["baseline"]);
    scratch.expect(0, &["check"]);
    let mut renamed = painted();
    let name = renamed.windows(9).position(|bytes| bytes == b"paint.png").unwrap();
    renamed[name] = b'f';
    assert_eq!(failures(&scratch.write(SIGN, renamed).report(&[])), [(SIGN, "ingest/missing-file")]);
}
