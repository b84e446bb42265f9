//! Checkouts that lack something: sparse ones, empty submodules, partial clones, and machines without git.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Scratch, cube};
use crate::fixtures::*;

const RULE: &str = "ingest/not-checked-out";

/// The severity and paths of each finding of [`RULE`].
fn not_checked_out(report: &Value) -> Vec<Value> {
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == RULE);
    findings.map(|finding| json!([finding["severity"], finding["paths"]])).collect()
}

fn leave_out_props(scratch: &Scratch) {
    scratch.git(&["sparse-checkout", "set", "assets/hosts", "assets/layers", "assets/pictures", "game"]);
}

#[test]
fn a_sparse_checkout_warns_and_fails_for_what_the_change_touches() {
    let scratch = repository();
    scratch.write(BARREL, stack(4)).commit();
    leave_out_props(&scratch);

    let report = scratch.report(&[]);
    assert_eq!(not_checked_out(&report), [json!(["warning", [BARREL, CRATE, SIGN]])]);
    assert!(!report.to_string().contains("project/unused-rule"));
    scratch.expect(0, &["check", "--set=severity.ingest/*=error"]);

    let report = scratch.report(&["--since=main"]);
    assert_eq!(not_checked_out(&report), [json!(["error", [BARREL]])]);
    assert_eq!(report["since"]["deleted"], json!([]));
    scratch.expect(1, &["check", "--since=main"]);
}

#[test]
fn a_sparse_checkout_loses_no_entry_of_a_stored_file() {
    let scratch = project();
    scratch.write(BARREL, stack(4)).expect(0, &["baseline"]);
    scratch.expect(0, &["lock"]);
    scratch.branch_off();
    leave_out_props(&scratch);
    for arguments in [&["lock"][..], &["baseline"], &["baseline", "--prune"]] {
        scratch.expect(0, arguments);
        assert_eq!(scratch.git(&["status", "--porcelain"]), "", "{arguments:?}");
    }
    scratch.git(&["sparse-checkout", "set", "assets/hosts", "game"]);
    assert_has(&scratch.expect(2, &["manifest"]).err, "is not checked out");
}

#[test]
fn an_empty_submodule_warns_and_fails_when_it_moves() {
    let scratch = project();
    scratch.git(&["init", "--quiet", "--initial-branch", "main"]);
    let point_at = |digit: &str| {
        std::fs::create_dir_all(scratch.path("assets/props/pack")).unwrap();
        let entry = format!("160000,{},assets/props/pack", digit.repeat(40));
        scratch.git(&["update-index", "--add", "--cacheinfo", &entry]);
    };
    point_at("1");
    scratch.branch_off();
    assert_eq!(not_checked_out(&scratch.report(&[])), [json!(["warning", ["assets/props/pack"]])]);
    point_at("2");
    scratch.commit();
    assert_eq!(not_checked_out(&scratch.report(&["--since=main"])), [json!(["error", ["assets/props/pack"]])]);
}

#[test]
fn a_partial_clone_fetches_only_the_old_models_that_changed_and_those_together() {
    let origin = project();
    origin.write("audio/theme.ogg", "old music").branch_off();
    origin.write("audio/theme.ogg", "new music").write(BARREL, stack(3)).write(CRATE, cube()).commit();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    let clone = origin.cloned(&["--filter=blob:none"]);
    let packs = || {
        std::fs::read_dir(clone.path(".git/objects/pack"))
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().extension().is_some_and(|kind| kind == "pack"))
            .count()
    };
    let packs_before = packs();

    let report = clone.report(&["--since=origin/main"]);
    assert_eq!(report["since"]["before"][BARREL]["measures"]["triangles"], 24);
    assert_eq!(packs(), packs_before + 1);
    let old_music = origin.git(&["rev-parse", "main:audio/theme.ogg"]);
    assert_eq!(clone.git(&["rev-list", "--objects", "--missing=print", "--quiet", "--all"]), format!("?{old_music}"));
}

#[test]
#[ignore = "needs git-lfs"]
fn since_writes_nothing_into_the_store_of_git_lfs() {
    let scratch = crate::since::lfs_repository();
    // A file of the same size makes git run the clean filter to see whether it has changed.
    let mut repainted = std::fs::read(scratch.path(CRATE)).unwrap();
    let name = repainted.windows(5).position(|bytes| bytes == b"block").unwrap();
    repainted[name] = b'c';
    scratch.write(CRATE, repainted);
    let before = scratch.contents();
    assert_eq!(paths(&scratch.report(&["--since=main", "--no-cache"])), [BARREL, CRATE]);
    assert_eq!(scratch.contents(), before);
}

#[test]
fn list_lfs_names_the_pointers_that_a_check_would_read() {
    let scratch = project();
    for path in [WALL, BARREL, PAINT, "audio/theme.ogg"] {
        scratch.write(path, LFS_POINTER);
    }
    scratch.branch_off();
    assert_eq!(scratch.expect(0, &["check", "--list-lfs"]).out, format!("{WALL}\n{PAINT}\n{BARREL}\n"));
    scratch.write(LAYER, patch(0.3));
    assert_eq!(scratch.expect(0, &["check", "--list-lfs", "--since=main"]).out, format!("{WALL}\n"));
}

/// The exit code and standard error of a run with one variable of the environment set.
fn run_with(scratch: &Scratch, variable: &str, value: &str, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pipeline"));
    command
        .env(variable, value)
        .env("NO_COLOR", "1")
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    let done = command.args(arguments).current_dir(scratch.path("")).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn a_git_that_is_absent_or_refuses_the_folder_is_named_as_the_cause() {
    let scratch = repository();
    for (variable, value, cause) in
        [("PATH", "", "git is not installed"), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "another user owns")]
    {
        let (code, said) = run_with(&scratch, variable, value, &["check"]);
        assert!(code == 0 && said.contains(cause) && said.contains("ignores are checked too"), "{said}");
        for flag in ["--since=main", "--rules-from=main"] {
            let (code, said) = run_with(&scratch, variable, value, &["check", flag]);
            assert!(code == 2 && said.contains(cause) && !said.contains("fetch"), "{said}");
        }
    }
}
