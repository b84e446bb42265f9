//! Config errors, classes, waivers and overrides.

use crate::common::{Scratch, cube, model, snapshot};
use crate::fixtures::*;

#[test]
fn each_mistake_is_shown_at_its_line() {
    let cases = [
        "asets = [\"assets\"]",
        "assets = \"assets\"",
        "assets = [\"art\"]",
        "lock = \"../pipeline.lock\"",
        "rules = [\"house.toml\"]",
        "default_class = \"porp\"\n[class.prop]",
        "severity.\"floating/peice\" = \"off\"",
        "severity.\"floating/piece\" = \"warn\"",
        "[class.prop]\npaths = [\"**\"]\nbudget.triangels = 10\nfloating.gap = 0.1\norigin.center_m = -1",
        "[class.prop]\nbudget.triangles = { min = 20, max = 10 }",
        "[class.prop]\npaths = [\"a/[b\"]\nmatch = '(open'",
        "[class.a]\nextends = \"b\"\n[class.b]\nextends = \"a\"",
        "[class.layer]\nmatch = '(?<base>\\w+)'\nhost = \"{host}.glb\"",
        "[class.layer]\npaths = [\"**\"]\nstain.policy = \"refuse\"",
        "[[waive]]\npaths = [\"a.glb\"]\nrule = \"budget/triangles\"",
        "[[waive]]\npaths = [\"a.glb\"]\nrule = \"budget/triangles\"\nreason = \" \"\nuntil = \"03/01/2027\"",
        "[waive]\nrule = \"budget/triangles\"",
        "[[build]]\ncommand = [\"make\"]\noutput = \"b.glb\"",
        "[[build]]\ncommand = [\"cp\", \"{output}\"]\ninputs = [\"b.glb\"]\noutput = \"b.glb\"",
        "[game]\nsquare = { file = \"sizes.gd\", regex = 'SQUARE = (\\d+)' }",
        "[game]\ntallest = { file = \"sizes.gd\", regex = 'height = (\\d+)' }",
        "[profile.phone]\nclass.porp.budget.triangles = 1\n[class.prop]",
        "[class.prop\npaths = []",
        "assets\u{a0}= [\"assets\"]\nlock = “a.lock”\n```",
        r#"exclude = ["assets\props"]"#,
        r#"exclude = ["assets\test"]"#,
        "<<<<<<< ours\nassets = []\n=======\n>>>>>>> theirs",
    ];
    let shown = cases.map(|config| {
        let scratch = Scratch::new(config);
        scratch.write("a.glb", cube()).write("sizes.gd", "height = 1\nheight = 2\n");
        scratch.expect(2, &["check"]).err
    });
    snapshot("config-errors", &shown.join("\n"));
}

#[test]
fn each_wrong_argument_is_named() {
    let scratch = project();
    scratch.write("notes/a.txt", "").write("old/a.fbx", "");
    let cases: &[&[&str]] = &[
        &["check", "absent.glb"],
        &["check", "notes"],
        &["check", "old"],
        &["check", ".."],
        &["check", "--config", "absent.toml"],
        &["check", "--profile", "phone"],
        &["check", "--set", "triangles"],
        &["check", "--set", "class.porp.budget.triangles=1"],
        &["check", "--set", "class.prop.budget.triangles=many"],
        &["check", "--set", "version=2"],
        &["check", "--format", "xml"],
        &["check", "--report", "sarif"],
        &["check", "--output", "assets"],
        &["check", "--jobs", "0"],
        &["check", "--shard", "0/2"],
        &["check", "--since", "main"],
        &["check", "--rules-from", "main"],
        &["build"],
        &["merge", "pipeline.toml"],
    ];
    let shown = cases.iter().map(|case| format!("$ pipeline {}\n{}\n", case.join(" "), scratch.expect(2, case).err));
    snapshot("argument-errors", &shown.collect::<String>());
}

#[test]
fn a_later_version_is_refused_before_its_keys_are_read() {
    let scratch = project();
    scratch.edit("pipeline.toml", "version = 1", "version = 2\nnew_key = 1");
    let error = scratch.expect(2, &["check"]).err;
    assert_has(&error, "version 2 is newer");
    assert!(!error.contains("new_key"));
}

#[test]
fn a_config_reads_the_same_however_an_editor_saved_it() {
    let scratch = project();
    scratch.write(BARREL, stack(4));
    let (text, expected) = (scratch.read("pipeline.toml"), scratch.report(&[]));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let backslashes = text.replace("\"assets/props/**\"", r"'.\assets\props\**'");
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), wide, backslashes.into_bytes()] {
        assert_eq!(scratch.write("pipeline.toml", bytes).report(&[]), expected);
    }
}

#[test]
fn a_class_inherits_key_by_key_across_files() {
    let scratch = project();
    let hero = "[class.hero]\nextends = \"prop\"\npaths = [\"assets/props/hero*\"]\nbudget.triangles.min = 30\nfloating = false";
    scratch.write("rules/deep/hero.toml", hero);
    scratch.write("assets/props/hero_big.GLB", stack(4)).write("assets/props/hero_small.glb", hovering(&["cup"], 0.1));
    let report = scratch.report(&[]);
    let (big, small) = (model(&report, "assets/props/hero_big.GLB"), model(&report, "assets/props/hero_small.glb"));
    assert_eq!([&big["class"], &small["stages"]["floating"]], ["hero", "off"]);
    let [big, small] = [big, small].map(|model| &model["findings"][0]);
    assert_eq!([&big["limit"], &small["limit"]], [36, 30]);
    assert_eq!([&big["set_at"]["file"], &small["set_at"]["file"]], ["pipeline.toml", "rules/deep/hero.toml"]);

    scratch.append("pipeline.toml", "[class.hero]");
    assert_has(&scratch.expect(2, &["check"]).err, "`class.hero` is set twice");
}

#[test]
fn a_bare_maximum_keeps_the_minimum_under_it_and_not_the_warning_line() {
    let scratch = project();
    scratch.edit("pipeline.toml", "triangles = 36", "triangles = { min = 20, warn = 22, max = 36 }");
    let limits = |arguments: &[&str]| {
        let report = scratch.report(arguments);
        [CRATE, BARREL].map(|path| model(&report, path)["findings"][0]["limit"].as_u64())
    };
    assert_eq!(limits(&[]), [Some(20), Some(22)]);
    assert_eq!(limits(&["--set=class.prop.budget.triangles=100"]), [Some(20), None]);
    assert_eq!(limits(&["--set=class.prop.budget.triangles=15"]), [None, Some(15)]);
    assert_eq!(limits(&["--set=class.prop.budget.triangles=false"]), [None, None]);
    scratch.append("pipeline.toml", "[class.box]\nextends = 'prop'\nmatch = 'crate|barrel'\nbudget.triangles = 23");
    assert_eq!(limits(&[]), [Some(20), Some(23)]);
}

#[test]
fn a_model_needs_exactly_one_class() {
    let scratch = project();
    scratch.write("assets/stray.glb", cube()).append("pipeline.toml", "[class.cask]\nmatch = 'barrel'");
    assert_eq!(
        failures(&scratch.report(&[])),
        [(BARREL, "ingest/ambiguous-class"), ("assets/stray.glb", "ingest/no-class")]
    );
    scratch.expect(0, &["check", "--set", "default_class=prop", "--set", "class.cask.extends=prop"]);
}

#[test]
fn set_lies_over_a_profile_which_lies_over_the_config() {
    let scratch = project();
    scratch.append("pipeline.toml", "[profile.phone]\nclass.prop.budget.triangles = 12");
    scratch.expect(0, &["check"]);
    assert_eq!(failures(&scratch.report(&["--profile", "phone"])), [(BARREL, "budget/triangles")]);
    scratch.expect(0, &["check", "--profile", "phone", "--set", "class.prop.budget.triangles=24"]);
    scratch.expect(0, &["check", "--profile", "phone", "--set", "severity.budget/triangles=warning"]);
}

#[test]
fn a_waiver_holds_up_to_its_value_and_until_its_day() {
    let status = |terms: &str, arguments: &[&str]| {
        let scratch = project();
        scratch.write(BARREL, stack(4)).append("pipeline.toml", &(waiver(BARREL, "budget/triangles") + terms));
        model(&scratch.report(arguments), BARREL)["status"].clone()
    };
    assert_eq!(status("up_to = 48\nuntil = 2999-01-01", &[]), "waived");
    assert_eq!(status("up_to = 47", &[]), "fail");
    assert_eq!(status("until = 2001-01-01", &[]), "fail");
    assert_eq!(status("", &["--no-waivers"]), "fail");
}

#[test]
fn an_unused_waiver_is_reported_only_by_a_run_that_saw_its_models() {
    let scratch = project();
    scratch.append("pipeline.toml", &waiver(BARREL, "budget/triangles"));
    assert_eq!(each(&scratch.report(&[])["findings"], "rule"), ["stain/not-locked", "project/unused-waiver"]);
    assert!(each(&scratch.report(&[CRATE])["findings"], "rule").is_empty());
}

#[test]
fn nothing_excuses_an_lfs_pointer() {
    let scratch = project();
    scratch.write(BARREL, LFS_POINTER).append("pipeline.toml", &waiver(BARREL, "ingest/*"));
    let report = scratch.report(&["--set", "severity.ingest/lfs-pointer=off"]);
    assert_eq!(failures(&report), [(BARREL, "ingest/lfs-pointer")]);
    assert_has(&scratch.expect(2, &["baseline"]).err, "git lfs pull");
}

#[test]
fn the_examples_in_the_manual_make_a_config_that_loads() {
    let page = std::fs::read_to_string(crate::common::repository().join("docs/config.md")).unwrap();
    let examples: Vec<&str> = page.split("```").filter_map(|block| block.strip_prefix("toml\n")).collect();
    let report = project().write("pipeline.toml", examples.concat()).report(&["--profile=phone"]);
    assert_eq!(model(&report, WALL)["class"], "host");
}

#[test]
fn of_several_parents_the_later_wins_key_by_key() {
    let scratch = Scratch::new(
        "class.base.budget = { triangles = 1, width_m = 0.5 }\n\
         class.roomy = { extends = 'base', budget = { triangles = 100, height_m = 0.5 } }\n\
         class.phone.budget.triangles = 5\n\
         class.both = { extends = ['roomy', 'phone'], paths = ['*.glb'] }",
    );
    let report = scratch.write("a.glb", crate::common::cube()).report(&[]);
    let limits: Vec<_> = report["models"][0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["rule"], one["limit"]))
        .collect();
    assert_eq!(limits, ["\"budget/height_m\" 0.5", "\"budget/triangles\" 5", "\"budget/width_m\" 0.5"]);
    assert_has(&scratch.expect(2, &["check", "--set=class.both.extends=['roomy', 'fone']"]).err, "`phone`");
    assert_has(&scratch.expect(2, &["check", "--set=class.phone.extends=['base', 'both']"]).err, "in a circle");
}
