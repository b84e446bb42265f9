//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use project::{Report, Severity};
use serde_json::{Value, json};
use stages::registry;

use crate::located::{self, Located};
use crate::text;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

/// Brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    // A backslash in the text could undo an escape, so a link's two halves are parted as well.
    let text = text.replace("](", "] (");
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

/// GitHub wants a region even in a binary file.
fn location(path: &str, line: usize) -> Value {
    let region = json!({ "startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1 });
    json!({ "physicalLocation": { "artifactLocation": { "uri": utf8_percent_encode(path, ESCAPED).to_string() }, "region": region } })
}

fn rule(name: &str) -> Value {
    let Some(rule) = registry::find(name) else { return json!({ "id": name }) };
    json!({
        "id": name,
        "shortDescription": { "text": rule.checks },
        "fullDescription": { "text": format!("{} {}", rule.checks, rule.why) },
        "help": { "text": rule.fix },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

pub(crate) fn log(report: &Report) -> Value {
    let located = located::all(report);
    let rules: BTreeSet<&str> = located.iter().map(|one| one.finding.rule.as_str()).collect();
    let result = |one: &Located| {
        let finding = one.finding;
        let mut result = json!({
            "ruleId": finding.rule,
            "ruleIndex": rules.range(..finding.rule.as_str()).count(),
            "level": level(finding.severity),
            "message": message(&text::in_full(finding)),
            "locations": [location(&one.path, one.line)],
            "partialFingerprints": { "primaryLocationLineHash": one.fingerprint },
        });
        if let Some(pointer) = finding.pointer.as_ref().filter(|pointer| !pointer.is_empty()) {
            result["locations"][0]["logicalLocations"] = json!([{ "fullyQualifiedName": pointer, "kind": "object" }]);
        }
        if let Some(place) = finding.set_at.as_ref().filter(located::is_file) {
            result["relatedLocations"] = json!([location(&located::from_top(report, &place.file), place.line)]);
        }
        if let Some(reason) = &finding.reason {
            // GitHub ignores suppressions, so the level is lowered too.
            (result["suppressions"], result["level"]) =
                (json!([{ "kind": "external", "justification": reason }]), json!("note"));
        }
        result
    };
    let driver = json!({ "name": "pipeline", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(|name| rule(name)).collect::<Vec<_>>() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": located.iter().map(result).collect::<Vec<_>>() }],
    })
}
