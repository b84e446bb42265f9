//! The text of `pipeline explain`, and the pages of the manual that are made from the same text.

use std::fmt::Write;

use serde_json::Value;
use stages::measures::FAMILIES;
use stages::{Rule, Safety, Severity, Source, registry};

use crate::text::plain;

const NOTICE: &str = "<!-- Generated from the source. To refresh: INSTA_UPDATE=always cargo test --test docs -->";

fn severity(rule: &Rule) -> &'static str {
    if rule.severity == Severity::Error { "error" } else { "warning" }
}

pub fn explain(rule: &Rule) -> String {
    let turn_on = if rule.configure.is_empty() {
        "It needs no key in a class.".into()
    } else {
        format!("In a class: {}", rule.configure)
    };
    let name = plain(&rule.name).replace("<NAME>", "NAME").replace("<N>", "0").replace("<KEY>", "weight");
    let mut text = format!("{} ({} by default)\n", plain(&rule.name), severity(rule));
    _ = write!(text, "\nWhat it checks\n  {}\n\nWhy it matters\n  {}\n", plain(&rule.checks), rule.why);
    _ = write!(text, "\nHow to configure it\n  {turn_on}\n");
    if rule.is_excusable {
        _ = writeln!(text, "  To change its severity: severity.\"{name}\" = \"error\", \"warning\" or \"off\"");
    }
    _ = write!(text, "\nHow to fix it\n  {}\n", fix(rule));
    text
}

/// By hand, and then by `pipeline fix` if that can.
fn fix(rule: &Rule) -> String {
    let by_program = match rule.repair.map(|repair| repair.safety()) {
        Some(Safety::Safe) => " `pipeline fix` repairs it.",
        Some(Safety::Unsafe) => " `pipeline fix --unsafe` repairs it.",
        None => "",
    };
    format!("{}{by_program}", plain(&rule.fix))
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}

/// Each page's file name and text.
pub fn pages(schema: &Value) -> [(&'static str, String); 4] {
    [("rules.md", rules()), ("measures.md", measures()), ("spec-codes.md", spec_codes()), ("keys.md", keys(schema))]
}

fn rules() -> String {
    let mut page = format!(
        "# Rules\n\n{NOTICE}\n\n`pipeline explain RULE` prints the same text. `budget/` rules are under [measures](measures.md), and `spec/` rules under [spec codes](spec-codes.md). Menu names are Blender's.\n"
    );
    for rule in registry::all().filter(|rule| !matches!(rule.source, Source::Measure | Source::Spec)) {
        let name = rule.name.replace("<NAME>", "NAME");
        _ = write!(page, "\n## {name}\n\n{} {}\n\n- Default: {}\n", rule.checks, rule.why, severity(rule));
        if !rule.configure.is_empty() {
            _ = writeln!(page, "- In a class: `{}`", rule.configure);
        }
        _ = writeln!(page, "- Fix: {}", fix(rule));
    }
    page
}

fn measures() -> String {
    let mut page = format!(
        "# Measures\n\n{NOTICE}\n\nAny measure can stand in `budget` or `together.total`, and its rule is `budget/<measure>`. Those marked * are in every report; the rest are taken when a limit or their stage asks. A measure with no value for a model breaks no limit. One that cannot be taken fails with `ingest/not-run`. Menu names are Blender's.\n"
    );
    for (name, measures) in FAMILIES {
        _ = write!(page, "\n## {name}\n\n| Measure | Meaning | Example limit | Fix |\n|---|---|---|---|\n");
        for measure in *measures {
            let Some(rule) = registry::find(&format!("budget/{}", measure.name)) else { continue };
            let mark = if measure.is_always_reported() { " *" } else { "" };
            let (_, example) = rule.configure.split_once(" = ").unwrap_or_default();
            _ = writeln!(
                page,
                "| `{}`{mark} | {} | `{example}` | {} |",
                measure.name,
                cell(&rule.checks),
                cell(&fix(rule))
            );
        }
    }
    page
}

fn spec_codes() -> String {
    let mut page = format!(
        "# Spec codes\n\n{NOTICE}\n\nEach is the rule `spec/<CODE>`. The codes are those of the Khronos glTF Validator.\n\n| Code | Default | Breach |\n|---|---|---|\n"
    );
    for rule in registry::all().filter(|rule| rule.source == Source::Spec) {
        let code = rule.name.trim_start_matches("spec/");
        _ = writeln!(page, "| `{code}` | {} | {} |", severity(rule), cell(&rule.checks));
    }
    page
}

fn keys(schema: &Value) -> String {
    let mut page = format!(
        "# Config keys\n\n{NOTICE}\n\n[Config](config.md) says how these work together, and [recipes](recipes.md) has the recipes' own keys.\n"
    );
    let definitions = &schema["definitions"];
    for (title, table) in [
        ("At the top", schema),
        ("`[class.NAME]`", &definitions["Class"]),
        ("`[class.NAME.clips.GROUP]`", &definitions["ClipGroup"]),
        ("`[class.NAME.custom.RULE]`", &definitions["CustomRule"]),
        ("`[[waive]]`", &definitions["Written"]),
        ("`[[build]]`", &definitions["Head"]),
        ("`[[room]]`", &definitions["Room"]),
    ] {
        _ = write!(page, "\n## {title}\n\n| Key | Meaning |\n|---|---|\n");
        list_keys(table, definitions, "", &mut page);
    }
    page
}

fn list_keys(table: &Value, definitions: &Value, prefix: &str, page: &mut String) {
    for (key, schema) in table["properties"].as_object().into_iter().flatten() {
        let forms = [schema, &schema["anyOf"][0], &schema["allOf"][0]];
        let name = forms
            .iter()
            .find_map(|form| form["$ref"].as_str()?.strip_prefix("#/definitions/"))
            .filter(|name| *name != "Budget");
        let inner = name.map_or(&Value::Null, |name| &definitions[name]);
        let choices = inner.get("enum").map(|choices| format!("One of `{choices}`.")).unwrap_or_default();
        _ = writeln!(
            page,
            "| `{prefix}{key}` | {} |",
            cell(format!("{} {choices}", schema["description"].as_str().unwrap_or_default()).trim())
        );
        list_keys(inner, definitions, &format!("{prefix}{key}."), page);
    }
}
