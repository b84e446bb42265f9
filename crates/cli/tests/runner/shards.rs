//! `check --shard` and `pipeline merge`.

use crate::common::{Run, Scratch};
use crate::fixtures::*;

/// Runs every shard, with the reports kept outside the project, and merges them in reverse.
pub(crate) fn merged(scratch: &Scratch, count: usize, arguments: &[&str], format: &str) -> Run {
    let reports = Scratch::empty();
    let shard = |number| {
        let (part, file) = (format!("{number}/{count}"), reports.path(&format!("{number}.json")).display().to_string());
        let run = scratch.run(&[&["check", "--shard", &part, "--format=json", "--output", &file], arguments].concat());
        assert_ne!(run.code, 2, "{}", run.err);
        file
    };
    let files: Vec<String> = (1..=count).rev().map(shard).collect();
    scratch.run(&["merge", "--format", format].into_iter().chain(files.iter().map(String::as_str)).collect::<Vec<_>>())
}

#[test]
fn merged_shards_are_the_report_of_one_run_in_every_format() {
    let scratch = repository();
    scratch.edit("pipeline.toml", "floating.gap_m", "together.total.triangles = 40\nfloating.gap_m");
    scratch.append("pipeline.toml", &[waiver(BARREL, "budget/triangles"), waiver(SIGN, "floating/piece")].concat());
    scratch.write(BARREL, stack(4)).write(CRATE, hovering(&["cup"], 0.1));
    assert_eq!(
        each(&scratch.report(&[])["findings"], "rule"),
        ["together/total", "stain/not-locked", "project/unused-waiver"]
    );
    for (name, _) in report::Format::ALL {
        let (whole, merged) = (
            scratch.expect(1, &["check", "--since=main", "--format", name]),
            merged(&scratch, 2, &["--since=main"], name),
        );
        assert!((merged.code, &merged.out) == (1, &whole.out), "{name}: {}", merged.err);
    }
}

#[test]
fn an_empty_shard_passes_and_options_carry_over() {
    let scratch = project();
    assert_has(&scratch.expect(0, &["check", "--shard", "7/7"]).out, "0 models");
    let arguments = ["assets/props", "--set=class.prop.together.total.triangles=1"];
    assert_eq!(
        merged(&scratch, 4, &arguments, "json").out.parse::<serde_json::Value>().unwrap(),
        scratch.report(&arguments)
    );
}

#[test]
fn merge_refuses_what_is_not_one_whole_run() {
    let scratch = repository();
    let write =
        |file, arguments: &[&str]| scratch.expect(0, &[&["check", "--format=json", "-o", file], arguments].concat());
    write("1", &["--shard=1/2"]);
    write("2", &["--shard=2/2"]);
    write("third", &["--shard=2/3"]);
    write("lax", &["--shard=2/2", "--set=class.prop.floating=false"]);
    write("whole", &[]);
    scratch.write("later", "{\"version\": 2}").write("cut", &scratch.read("2")[..200]).commit();
    write("newer", &["--shard=2/2"]);
    scratch.expect(0, &["merge", "1", "2"]);
    for (other, cause) in [
        ("1", "given twice"),
        ("third", "not of one run"),
        ("lax", "not of one run"),
        ("newer", "not of one run"),
        ("whole", "--shard"),
        ("later", "version 2"),
        ("cut", "not a JSON report"),
        ("absent", "cannot be read"),
    ] {
        assert_has(&scratch.expect(2, &["merge", "1", other]).err, cause);
    }
    assert_has(&scratch.expect(2, &["merge", "1"]).err, "shard 2/2 is missing");
    scratch.write(BARREL, stack(4)).commit();
    assert_has(&scratch.expect(2, &["merge", "1", "2"]).err, "the shards checked the commit");
    assert_has(&scratch.remove(CRATE).expect(2, &["merge", "1", "2"]).err, "other models or rules");
}
