//! Which models a run is about, and where its root is.

use crate::common::{Scratch, cube, run_in};
use crate::fixtures::*;

#[test]
fn a_path_selects_what_depends_on_it() {
    let scratch = project();
    let cases: [(&[&str], &[&str]); 7] = [
        (&[], &ALL),
        (&[LAYER], &[LAYER]),
        (&[WALL], &[WALL, LAYER]),
        (&[PAINT], &[SIGN]),
        (&["assets/pictures"], &[SIGN]),
        (&["assets/props/", BARREL], &[BARREL, CRATE, SIGN]),
        (&["./assets/hosts/../props/crate.glb"], &[CRATE]),
    ];
    for (arguments, expected) in cases {
        assert_eq!(paths(&scratch.report(arguments)), expected, "{arguments:?}");
    }
}

#[test]
fn a_path_starts_from_the_working_folder_and_a_report_from_the_root() {
    let scratch = project();
    let expected = scratch.expect(0, &["check", BARREL, "--format=json"]).out;
    assert_eq!(run_in(&scratch.path("assets/props"), &["check", "barrel.glb", "--format=json"]).out, expected);
    let [config, barrel] = ["pipeline.toml", BARREL].map(|path| scratch.path(path).display().to_string());
    assert_eq!(Scratch::empty().expect(0, &["check", &barrel, "--config", &config, "--format=json"]).out, expected);
}

#[test]
fn hidden_and_ignored_models_are_checked_only_when_named() {
    let scratch = repository();
    let (hidden, ignored) = ("assets/props/.old/a.glb", "assets/props/out/b.glb");
    scratch.write(hidden, cube()).write(ignored, cube()).write(".gitignore", "out/\ncrate.glb\n");
    assert_eq!(paths(&scratch.report(&[])), ALL);
    assert_eq!(paths(&scratch.report(&["assets/props/.old", ignored])), [hidden, ignored]);
    assert_eq!(paths(&scratch.report(&["--set", "assets=['assets/props/out']"])), [ignored]);
}

#[test]
fn a_tracked_file_does_not_hide_the_models_of_an_ignored_folder_that_is_named() {
    let (folder, model) = ("assets/props/out", "assets/props/out/deep/b.glb");
    for ignore in ["out/", "**/out/*\n!.gitkeep", "/assets/props/out/**"] {
        let scratch = repository();
        scratch.write(".gitignore", ignore).write("assets/props/out/.gitkeep", "").write(model, stack(4));
        scratch.git(&["add", "--force", "assets/props/out/.gitkeep"]);
        assert_eq!(paths(&scratch.report(&[])), ALL, "{ignore}");
        let named = scratch.report(&["--set", &format!("assets=['assets', '{folder}']")]);
        assert_eq!(failures(&named), [(model, "budget/triangles")], "{ignore}");
        assert_eq!(paths(&scratch.report(&[folder])), [model], "{ignore}");
    }
}

#[test]
fn a_list_of_what_git_may_track_does_not_make_a_folder_ignored() {
    let scratch = repository();
    scratch.write(".gitignore", "*\n!*/\n!*.glb\ndrafts/").write("assets/props/drafts/b.glb", cube());
    assert_eq!(paths(&scratch.report(&[])), ALL);
}

#[test]
fn an_excluded_model_is_not_checked_even_when_named() {
    let scratch = project();
    let exclude = "--set=exclude=['**/barrel.*']";
    assert_eq!(paths(&scratch.report(&[exclude])), [WALL, LAYER, CRATE, SIGN]);
    assert_has(&scratch.expect(2, &["check", BARREL, exclude]).err, "`exclude`");
}

#[test]
fn with_no_config_only_ingest_can_fail_and_nothing_is_written() {
    let scratch = Scratch::empty();
    scratch.write("art/a.glb", hovering(&["cup"], 0.1));
    let before = scratch.contents();
    assert_has(&scratch.expect(0, &["check"]).out, "pipeline init");
    assert_eq!(scratch.contents(), before);
    assert_eq!(paths(&Scratch::empty().report(&[scratch.path("art/a.glb").to_str().unwrap()])), ["a.glb"]);

    scratch.write("art/b.glb", LFS_POINTER).branch_off();
    let run = run_in(&scratch.path("art"), &["check", "--format=json"]);
    assert_eq!((run.code, failures(&run.out.parse().unwrap())), (1, vec![("art/b.glb", "ingest/lfs-pointer")]));
}

#[test]
fn a_project_with_no_model_is_a_wrong_run() {
    assert_has(&Scratch::new("").expect(2, &["check"]).err, "no model found");
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_fails_and_a_loop_ends() {
    let (scratch, elsewhere) = (project(), Scratch::empty());
    elsewhere.write("a.glb", cube());
    for (target, link) in [("a.glb", "assets/props/a.glb"), ("", "assets/far")] {
        std::os::unix::fs::symlink(elsewhere.path(target), scratch.path(link)).unwrap();
    }
    std::os::unix::fs::symlink("..", scratch.path("assets/props/up")).unwrap();
    assert_eq!(
        failures(&scratch.report(&[])),
        [("assets/props/a.glb", "ingest/outside-project"), ("", "ingest/outside-project")]
    );
}
