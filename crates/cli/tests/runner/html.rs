//! The HTML report, in a headless browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::Scratch;
use crate::fixtures::*;
use crate::formats::{HOSTILE_NAMES, eventful};

#[cfg(unix)]
fn is_root(scratch: &Scratch) -> bool {
    std::os::unix::fs::MetadataExt::uid(&scratch.path("").metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Scratch) -> bool {
    false
}

/// Opens the report of a check, runs `html.js` and then one of its functions in it, and gives what that returns.
fn browse(scratch: &Scratch, arguments: &[&str], function: &str) -> Value {
    let page = scratch.expect(1, &[&["check", "--format=html"], arguments].concat()).out;
    let browser = Scratch::empty();
    let script = format!("<script type=\"module\">{}\nanswer({function});</script>", include_str!("html.js"));
    browser.write("report.html", page + &script);
    let done = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"])
        .args(["--disable-component-update", "--disable-sync", "--window-size=1400,1000", "--dump-dom"])
        .args(is_root(&browser).then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", browser.path("profile").display()))
        .arg(browser.path("report.html"))
        .output()
        .expect("chromium is on the PATH");
    let dom = String::from_utf8_lossy(&done.stdout);
    let answer = dom.split_once("data-answer=\"").and_then(|(_, rest)| rest.split('"').next());
    let hex = answer.unwrap_or_else(|| panic!("no answer: {}", String::from_utf8_lossy(&done.stderr)));
    let bytes: Vec<u8> = hex.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn a_looser_gate_and_failures_come_first_with_before_and_after() {
    let page = browse(&eventful(), &["--since=main"], "outline");
    assert_eq!(
        page["headings"],
        json!(["This change loosens the gate", "Failures", "Other changed models", "Deleted", "All models"])
    );
    assert_eq!(page["firstCard"], "fail assets/props/crate.glb prop");
    assert_eq!(page["pictures"], json!({ "drawn": 2, "first": "The model before and after the change" }));
    assert_has(page["text"].as_str().unwrap(), "triangles 12 → 24, +100%");
    assert_has(page["text"].as_str().unwrap(), "Fix: ");
    assert_eq!(page["bars"], json!(["pass 60%", "fail 100%", "warning 90%", "pass 30%"]));
    assert_eq!([&page["brokenLinks"], &page["fetched"]], [0, 0]);
}

#[test]
#[ignore = "needs chromium"]
fn hostile_names_are_shown_and_not_run() {
    let scratch = project();
    let page = browse(scratch.write(CRATE, hovering(&HOSTILE_NAMES, 0.1)), &[], "outline");
    assert_eq!(page["title"], "pipeline: 5 models: 4 pass, 1 fail");
    assert_eq!(page["pictures"]["drawn"], 1);
    for text in [HOSTILE_NAMES[0], "]]><injected/>&amp;", "{{ 6 * 7 }}"] {
        assert_has(page["text"].as_str().unwrap(), text);
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_table_of_5000_models_sorts_and_filters_all_of_them_a_page_at_a_time() {
    let scratch = Scratch::new("default_class = 'prop'\n[class.prop]\nbudget.triangles = 36");
    let (small, large) = (stack(1), stack(3));
    for number in 0..5000 {
        scratch.write(&format!("{number:04}.glb"), if number == 4998 { &large } else { &small });
    }
    scratch.write("4999.glb", stack(9));
    assert_eq!(
        browse(&scratch, &["--no-cache"], "useTable"),
        json!([
            ["200 shown of 5000", "4999.glb", "0000.glb"],
            ["200 shown of 5000", "4999.glb", "4998.glb"],
            ["200 shown of 5000", "0000.glb", "0001.glb"],
            ["1200 shown of 5000", "0000.glb", "0001.glb"],
            ["1 shown of 1", "4321.glb"],
            ["0 shown of 0"],
            ["1 shown of 1", "4999.glb"],
        ])
    );
}
