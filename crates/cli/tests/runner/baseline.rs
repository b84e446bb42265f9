//! `pipeline baseline`.

use crate::common::{Scratch, model, snapshot};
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
