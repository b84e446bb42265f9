//! A setting that applies to nothing, or a comparison that could not be made, is said aloud.

use serde_json::Value;

use crate::common::{Scratch, cube, errors, model};
use crate::fixtures::*;

fn messages<'a>(report: &'a Value, rule: &str) -> Vec<&'a str> {
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule);
    findings.map(|finding| finding["message"].as_str().unwrap()).collect()
}

const UNUSED: &str = "project/unused-rule";

#[test]
fn a_class_that_takes_no_model_is_a_warning_with_the_nearest_path() {
    let scratch = project();
    assert_eq!(messages(&scratch.report(&[]), UNUSED), [""; 0]);
    scratch.append("pipeline.toml", "[class.hero]\nextends = 'prop'\npaths = ['assets/props/barel*.glb']");
    scratch.append("pipeline.toml", "[class.gate]\nextends = 'host'\nmatch = 'hosts/wal\\.glb'");
    assert_eq!(
        messages(&scratch.report(&[]), UNUSED),
        [
            format!("the `match` of class gate takes no model; the nearest path is {WALL}"),
            format!("the `paths` of class hero takes no model; the nearest path is {BARREL}"),
        ]
    );
    scratch.expect(0, &["check", "--set=severity.project/*=error"]);
    scratch.expect(1, &["check", "--set=severity.project/unused-rule=error"]);
    assert_eq!(messages(&scratch.report(&[BARREL]), UNUSED), [""; 0]);
}

#[test]
fn an_expectation_for_a_value_that_no_layer_has_is_a_warning() {
    let scratch = project();
    scratch.edit("pipeline.toml", "[game]", "[game]\nsquare = 3\nstep = 0.3\ntallest = 2\nbodies.party = 0.8");
    scratch.write("assets/layers/wall_010.glb", patch(0.1));
    scratch.append(
        "pipeline.toml",
        "clearance = { kind = 'wall', expect.6.block = ['party'], expect.10.pass = ['party'] }",
    );
    assert_eq!(
        messages(&scratch.report(&[]), UNUSED),
        [
            "no model of class layer has the value 6, so `clearance.expect.6` applies to nothing; the nearest value is 60"
        ]
    );
}

#[test]
fn hosts_that_the_lock_lacks_are_one_warning_until_they_are_locked() {
    let scratch = project();
    scratch.write("assets/layers/wall_100.glb", patch(0.3));
    let report = scratch.report(&[]);
    let [message] = messages(&report, "stain/not-locked")[..] else { panic!("{report}") };
    assert_has(message, "2 layers");
    scratch.expect(0, &["check", "--set=severity.stain/*=error"]);
    scratch.expect(0, &["lock"]);
    assert_eq!(scratch.report(&[])["findings"], serde_json::json!([]));
}

#[test]
fn unread_formats_are_one_finding_each_that_names_the_key() {
    let scratch = project();
    for path in ["assets/props/a.fbx", "assets/props/b.FBX", "assets/loose/c.fbx", "assets/loose/d.obj", "assets/e.dae"]
    {
        scratch.write(path, "unread");
    }
    let report = scratch.report(&[]);
    assert_eq!(
        messages(&report, "ingest/unchecked"),
        [
            "assets/e.dae was not checked: that format cannot be read",
            "3 .fbx files, such as assets/loose/c.fbx, were not checked: `formats` lacks \"fbx\"",
            "assets/loose/d.obj was not checked: `formats` lacks \"obj\"",
        ]
    );
    // Only a file that a class would take can fail, and a waiver or the baseline still singles one out.
    scratch.edit("pipeline.toml", "[game]", "severity.'ingest/unchecked' = 'error'\n[game]").expect(1, &["check"]);
    scratch.append("pipeline.toml", &waiver("assets/props/a.fbx", "ingest/unchecked")).expect(1, &["check"]);
    scratch.expect(0, &["baseline"]);
    scratch.expect(0, &["check"]);
    scratch.write("assets/props/new.fbx", "unread").expect(1, &["check"]);
}

#[test]
fn match_takes_a_path_however_its_accents_are_spelt() {
    let (composed, decomposed) = ("caf\u{e9}", "cafe\u{301}");
    for (in_pattern, on_disk) in [(composed, decomposed), (decomposed, composed), (decomposed, decomposed)] {
        let scratch = Scratch::new(&format!(
            "class.host.paths = ['hosts']\n\
             class.layer = {{ match = '^(?<name>{in_pattern})_meat', host = 'hosts/{{name}}.glb', origin.on_host = true }}"
        ));
        let layer = format!("{on_disk}_meat.glb");
        scratch.write(&format!("hosts/{on_disk}.glb"), cube()).write(&layer, patch(0.2));
        let report = scratch.report(&[]);
        assert_eq!(model(&report, &layer)["class"], "layer");
        assert_eq!(errors(model(&report, &layer)), [""; 0]);
    }
}
