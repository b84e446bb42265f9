//! Each output format, and where reports go.

use std::process::{Command, Stdio};

use crate::common::{Scratch, block, glb, model, snapshot};
use crate::fixtures::*;

pub(crate) const HOSTILE_NAMES: [&str; 7] = [
    "</script><script>document.title='injected'</script><img src=x>",
    "a\n::error::injected\r%0A",
    "]]><injected/>&amp;\u{0}\u{ffff}",
    "\u{1b}[31m\u{9b}2J\u{202e}",
    "##[error]injected",
    "` `` ``` @injected [link](target) {0}",
    "{{ 6 * 7 }}\"'",
];

/// A change with a failure, a warning, a waived failure, a new and a deleted model, and a failure of no one model.
pub(crate) fn eventful() -> Scratch {
    let scratch = repository();
    scratch.edit("pipeline.toml", "triangles = 36", "triangles = { warn = 24, max = 40 }");
    scratch.edit("pipeline.toml", "floating.gap_m", "together.total.triangles = 100\nfloating.gap_m");
    scratch.write("rules/waivers.toml", waiver(BARREL, "budget/triangles"));
    scratch.write(BARREL, stack(4)).write(CRATE, hovering(&["cup"], 0.1)).remove(LAYER);
    scratch.write("assets/props/tower, 100%.glb", stack(3));
    scratch
}

#[test]
fn each_format_of_an_eventful_change() {
    let scratch = eventful();
    let base = scratch.git(&["rev-parse", "main"]);
    for format in ["human", "json", "junit", "sarif", "github", "gitlab", "markdown"] {
        let run = scratch.expect(1, &["check", "--since=main", "--format", format]);
        assert_eq!(run.err, "");
        let text = run.out.replace(base.trim(), "[base]").replace(env!("CARGO_PKG_VERSION"), "[version]");
        // The writer's bytes are not what this is about.
        let lines = text.lines().filter(|line| !line.contains("\"blake3\""));
        snapshot(&format!("format-{format}"), &lines.collect::<Vec<_>>().join("\n"));
    }
}

/// What a reader of Markdown does not take to be in a code span.
fn outside_code(markdown: &str) -> String {
    let mut open = None;
    let runs = markdown.as_bytes().chunk_by(|a, b| (*a == b'`') == (*b == b'`')).filter(|run| {
        if run[0] == b'`' && open.is_none_or(|length| length == run.len()) {
            open = open.xor(Some(run.len()));
        }
        open.is_none()
    });
    let text = runs.map(String::from_utf8_lossy).collect();
    assert_eq!(open, None);
    text
}

#[test]
fn hostile_names_stay_text_in_every_format() {
    let scratch = project();
    scratch.write(CRATE, hovering(&HOSTILE_NAMES, 0.1));
    if cfg!(unix) {
        scratch.write("assets/props/b\n::error::injected <img src=x>\u{1b}`.glb", stack(4));
    }
    let report = scratch.report(&[]);
    let findings = model(&report, CRATE)["findings"].as_array().unwrap();
    let mut nodes: Vec<&str> = findings.iter().filter_map(|finding| finding["node"].as_str()).collect();
    nodes.sort_by_key(|node| HOSTILE_NAMES.iter().position(|name| name == node));
    assert_eq!(nodes, HOSTILE_NAMES);

    for (format, _) in report::Format::ALL {
        let text = scratch.expect(1, &["check", "--verbose", "--format", format]).out;
        assert_has(&text, "injected");
        let is_active = |c: char| (c.is_control() && c != '\n') || ['\u{202e}', '\u{ffff}'].contains(&c);
        assert!(!text.contains(is_active) && !text.contains("##["), "{format}: {text}");
        let mut commands = text.lines().map(str::trim_start).filter(|line| line.starts_with("::"));
        let is_annotation =
            |line: &str| line.starts_with("::error file=assets/") || line.starts_with("::warning file=");
        assert!(commands.all(|line| *format == "github" && is_annotation(line)), "{text}");
        let active = match *format {
            "html" | "junit" => text.clone(),
            "markdown" => outside_code(&text),
            _ => String::new(),
        };
        for markup in ["<script>document", "<img src=x", "<injected", "]]>"] {
            assert!(!active.contains(markup), "{format} has {markup}");
        }
        assert!(*format != "markdown" || !active.contains("injected"), "{text}");
        assert!(*format != "sarif" || !text.contains("](target)"), "{text}");
    }
}

#[test]
fn a_change_from_next_to_nothing_has_no_share() {
    let (scratch, raised) = (project(), |by: f64| glb([("cube", block([0.0, 0.5 + by, 0.0], [1.0; 3]))]));
    scratch.write(CRATE, raised(1e-5)).branch_off();
    let text = scratch.write(CRATE, raised(0.5)).run(&["check", "--since=main", "--format=markdown"]).out;
    assert_has(&text, "→ 0.5 m`");
}

#[test]
fn one_run_writes_several_reports() {
    let scratch = eventful();
    let run = scratch.expect(1, &["check", "-o", "out/a.txt", "--report", "sarif=out/b", "--report", "junit=out/c=d"]);
    assert_eq!(run.out, "");
    for (file, format) in [("out/a.txt", "human"), ("out/b", "sarif"), ("out/c=d", "junit")] {
        assert_eq!(scratch.read(file), scratch.expect(1, &["check", "--format", format]).out);
    }
}

#[test]
fn markdown_fits_in_a_comment_and_says_what_it_leaves_out() {
    let scratch = repository();
    let bytes = hovering(&[&"long name ".repeat(200)], 0.1);
    (0..300).for_each(|number| _ = scratch.write(&format!("assets/props/{number}.glb"), &bytes));
    let text = scratch.expect(1, &["check", "--since=main", "--format=markdown"]).out;
    assert!(text.len() < 65_536);
    assert_has(&text, "300 fail");
    assert_has(&text, "more, in the full report");
    assert_has(&text, "### Before and after");
}

#[test]
fn a_closed_pipe_keeps_the_exit_code_and_says_nothing() {
    let scratch = eventful();
    for (arguments, code) in
        [(&["check"][..], 1), (&["check", WALL, "--format=json"], 0), (&["lock"], 0), (&["explain"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_pipeline"));
        let done = command
            .args(arguments)
            .current_dir(scratch.path(""))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((done.status.code(), String::from_utf8_lossy(&done.stderr).as_ref()), (Some(code), ""));
    }
}
