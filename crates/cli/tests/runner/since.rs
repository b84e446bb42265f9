//! `--since`, in real repositories.

use std::time::SystemTime;

use serde_json::{Value, json};

use crate::common::{Scratch, cube, run_in};
use crate::fixtures::*;

fn since(scratch: &Scratch) -> Value {
    scratch.report(&["--since", "main"])
}

#[test]
fn no_change_passes_and_writes_nothing_not_even_the_index() {
    let scratch = project();
    scratch.write(BARREL, stack(4)).branch_off();
    std::fs::File::options()
        .write(true)
        .open(scratch.path(CRATE))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    let before = scratch.contents();
    assert_has(&scratch.expect(0, &["check", "--since", "main"]).out, "none is affected");
    assert_eq!(scratch.contents(), before);
}

#[test]
fn a_change_selects_what_depends_on_it_committed_or_not() {
    type Edit = fn(&Scratch) -> &Scratch;
    let cases: [(Edit, &[&str]); 11] = [
        (|it| it.write(BARREL, stack(3)), &[BARREL]),
        (|it| it.write("assets/props/new é.glb", cube()), &["assets/props/new é.glb"]),
        (|it| it.write(PAINT, picture(2)), &[SIGN]),
        (|it| it.remove(PAINT), &[SIGN]),
        (|it| it.write(WALL, stack(1)), &[WALL, LAYER]),
        (|it| it.remove(WALL), &[LAYER]),
        (|it| it.edit("game/sizes.gd", "4.0", "0.5"), &[WALL]),
        (|it| it.edit("pipeline.toml", "= 36", "= 12"), &[BARREL, CRATE, SIGN]),
        (|it| it.append("pipeline.toml", &waiver(CRATE, "budget/triangles")), &[CRATE]),
        (|it| it.edit("pipeline.toml", "[game]", "# Sizes.\n[class.added]\n[game]"), &[]),
        (|it| it.write("README.md", "Text.").append("game/sizes.gd", "# A comment."), &[]),
    ];
    for (number, (edit, expected)) in cases.into_iter().enumerate() {
        let scratch = repository();
        let report = since(edit(&scratch));
        assert_eq!(paths(&report), expected, "case {number}");
        scratch.commit();
        assert_eq!(since(&scratch), report, "case {number}");
    }
}

#[test]
fn it_starts_at_the_merge_base_and_paths_narrow_it() {
    let scratch = repository();
    scratch.git(&["switch", "--quiet", "main"]);
    scratch.write(CRATE, stack(4)).commit();
    scratch.git(&["switch", "--quiet", "change"]);
    scratch.write(BARREL, stack(3)).write(LAYER, patch(0.3)).commit();
    assert_eq!(paths(&since(&scratch)), [LAYER, BARREL]);
    assert_eq!(paths(&scratch.report(&["--since=main", "assets/props"])), [BARREL]);
}

#[test]
fn a_rule_over_a_class_counts_the_models_that_did_not_change() {
    let scratch = project();
    scratch.edit("pipeline.toml", "floating.gap_m", "together.total.triangles = 48\nfloating.gap_m");
    scratch
        .append("pipeline.toml", "together.values = [0.6]")
        .write("assets/layers/wall_100.glb", patch(0.3))
        .branch_off();
    let report = since(scratch.write(CRATE, stack(2)).remove(LAYER));
    assert_eq!(paths(&report), [CRATE]);
    assert_eq!(failures(&report), [("", "together/missing-value"), ("", "together/total")]);
    assert_eq!(report["since"]["deleted"], json!([LAYER]));
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch_and_that_works() {
    let origin = repository();
    origin.write(BARREL, stack(4)).commit();
    for options in [&["--depth=1"][..], &["--depth=1", "--no-single-branch"]] {
        let clone = origin.cloned(options);
        let error = clone.expect(2, &["check", "--since", "origin/main"]).err;
        let advice = error.split('`').find_map(|part| part.strip_prefix("git ")).expect(&error).replace('\'', "");
        clone.git(&advice.split(' ').collect::<Vec<_>>());
        assert_eq!(failures(&clone.report(&["--since", "origin/main"])), [(BARREL, "budget/triangles")]);
    }
    assert_has(&origin.expect(2, &["check", "--since=--output=x"]).err, "git has no commit");
}

#[test]
fn a_project_in_a_subfolder_reports_to_code_hosts_from_the_top() {
    let scratch = Scratch::empty();
    furnish(&scratch, "the art/");
    scratch.edit("the art/pipeline.toml", "game/sizes.gd", "../sizes.gd").write("sizes.gd", "CEILING = 4").branch_off();
    scratch
        .write("the art/assets/props/barrel.glb", stack(4))
        .write(CRATE, "another project's")
        .write("sizes.gd", "CEILING = 3");
    let render = |format| {
        run_in(&scratch.path("the art/assets"), &["check", "--since=main", "--rules-from=main", "--format", format]).out
    };
    assert_eq!(paths(&render("json").parse().unwrap()), [WALL, BARREL]);
    assert_has(&render("markdown"), "triangles 24 → 48, +100%");
    assert_has(&render("github"), "::error file=the art/assets/props/barrel.glb,");
    assert_has(&render("gitlab"), "\"the art/assets/props/barrel.glb\"");
    assert_has(&render("sarif"), "\"the%20art/assets/props/barrel.glb\"");
}

#[test]
fn a_base_with_no_config_has_everything_checked() {
    let scratch = project();
    let config = scratch.read("pipeline.toml");
    scratch.remove("pipeline.toml").branch_off();
    assert_eq!(paths(&since(scratch.write("pipeline.toml", config))), ALL);
}

#[test]
fn a_model_that_git_ignores_is_checked_with_any_change() {
    let scratch = project();
    scratch
        .write(".gitignore", "props/")
        .edit("pipeline.toml", "[\"assets\"]", "[\"assets\", \"assets/props\"]")
        .branch_off();
    assert_eq!(paths(&since(scratch.write("tools/export.py", ""))), [BARREL, CRATE, SIGN]);
}

/// Its models are in Git LFS, and the branch `change` makes the barrel fail.
pub(crate) fn lfs_repository() -> Scratch {
    let origin = project();
    origin.git(&["init", "--quiet", "--initial-branch", "main"]);
    origin.git(&["lfs", "install", "--local"]);
    origin.git(&["lfs", "track", "*.glb", "*.png"]);
    origin.branch_off();
    origin.write(BARREL, stack(4)).commit();
    origin
}

#[test]
#[ignore = "needs git-lfs"]
fn under_lfs_the_old_model_is_measured_once_it_is_fetched() {
    let origin = lfs_repository();
    let clone = origin.cloned(&[]);
    clone.git(&["lfs", "install", "--local"]);
    let markdown = || clone.expect(1, &["check", "--since=origin/main", "--format=markdown"]).out;
    assert_has(&markdown(), "git lfs pull");
    clone.git(&["lfs", "pull"]);
    assert_eq!(paths(&clone.report(&["--since=origin/main"])), [BARREL]);
    assert_has(&markdown(), "the old version is in Git LFS and has not been fetched");
    clone.git(&["lfs", "fetch", "origin", "origin/main"]);
    assert_has(&markdown(), "triangles 24 → 48, +100%");
}

#[test]
fn a_waiver_that_has_run_out_has_its_models_checked() {
    let scratch = project();
    scratch
        .write(BARREL, stack(4))
        .append("pipeline.toml", &(waiver(BARREL, "budget/triangles") + "until = 2020-01-01"));
    scratch.branch_off();
    assert_eq!(failures(&since(&scratch)), [(BARREL, "budget/triangles")]);
}
