//! The script of the GitHub Action, with the variables that a runner would set.

#![cfg(unix)]

use std::process::Command;

use crate::common::{self, Scratch};
use crate::fixtures::*;

/// The exit code, the log and the job summary.
fn act(checkout: &Scratch, variables: &[(&str, &str)]) -> (i32, String, String) {
    let runner = Scratch::empty();
    let done = Command::new("bash")
        .arg(common::repository().join("integrations/github-check.sh"))
        .envs(
            [("RUNNER_TEMP", ""), ("GITHUB_OUTPUT", "out"), ("GITHUB_STEP_SUMMARY", "summary")]
                .map(|(name, path)| (name, runner.path(path))),
        )
        .envs([
            ("PIPELINE", env!("CARGO_BIN_EXE_pipeline")),
            ("SINCE", ""),
            ("ARGS", ""),
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ])
        .envs([("GITHUB_EVENT_NAME", "pull_request"), ("GITHUB_REPOSITORY", "a/game"), ("HEAD_REPOSITORY", "a/game")])
        .envs(variables.iter().copied())
        .current_dir(checkout.path(""))
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    assert!(runner.path("summary").exists(), "{log}");
    (done.status.code().unwrap(), log, runner.read("summary"))
}

#[test]
fn it_deepens_a_shallow_checkout_annotates_and_writes_the_summary() {
    let origin = repository();
    origin.write(BARREL, stack(4)).commit();
    let (code, log, summary) = act(&origin.cloned(&["--depth=1"]), &[("SINCE", "origin/main")]);
    assert_eq!(code, 1);
    assert_has(&log, "::error file=assets/props/barrel.glb,");
    assert_has(&summary, "triangles 24 → 48, +100%");

    let (code, _, summary) = act(&origin, &[("ARGS", "--profile absent")]);
    assert_eq!(code, 2);
    assert_has(&summary, "were not checked");
}

#[test]
fn it_never_rebuilds_what_may_come_from_a_fork() {
    for (event, head, is_rebuilt) in [
        ("push", "", true),
        ("pull_request", "a/game", true),
        ("pull_request", "b/game", false),
        ("pull_request", "", false),
        ("pull_request_target", "b/game", false),
        ("workflow_run", "", false),
    ] {
        let scratch = repository();
        let command = "['sh', '-c', 'touch ran; cp assets/props/crate.glb $0', '{output}']";
        scratch.append("pipeline.toml", &format!("[[build]]\ncommand = {command}\noutput = '{CRATE}'"));
        let variables = [("ARGS", "--jobs 1\n--rebuild\n"), ("GITHUB_EVENT_NAME", event), ("HEAD_REPOSITORY", head)];
        assert_eq!((act(&scratch, &variables).0, scratch.path("ran").exists()), (0, is_rebuilt), "{event} from {head}");
    }
}

#[test]
#[ignore = "needs git-lfs"]
fn it_fetches_the_new_and_old_models_from_lfs() {
    let origin = crate::since::lfs_repository();
    assert_has(&act(&origin.cloned(&["--depth=1"]), &[("SINCE", "origin/main")]).2, "triangles 24 → 48, +100%");
}
