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

fn result(report: &Report, located: &Located, rule_index: usize) -> Value {
    let finding = located.finding;
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": message(&text::in_full(finding)),
        "locations": [location(&located.path, located.line)],
        "partialFingerprints": { "primaryLocationLineHash": located.fingerprint },
    });
    if let Some(pointer) = finding.pointer.as_ref().filter(|pointer| !pointer.is_empty()) {
        result["locations"][0]["logicalLocations"] = json!([{ "fullyQualifiedName": pointer, "kind": "object" }]);
    }
    if let Some(place) = finding.set_at.as_ref().filter(|place| located::is_in_a_file(place)) {
        result["relatedLocations"] = json!([location(&located::repository_path(report, &place.file), place.line)]);
    }
    if let Some(reason) = &finding.reason {
        result["suppressions"] = json!([{ "kind": "external", "justification": reason }]);
        // GitHub ignores suppressions, so the level is lowered too.
        result["level"] = json!("note");
    }
    result
}

pub(crate) fn log(report: &Report) -> Value {
    let findings = located::all(report);
    let names: BTreeSet<&str> = findings.iter().map(|located| located.finding.rule.as_str()).collect();
    let rules: Vec<Value> = names.iter().map(|name| rule(name)).collect();
    let mut results = Vec::new();
    for located in &findings {
        let rule_index = names.range(..located.finding.rule.as_str()).count();
        results.push(result(report, located, rule_index));
    }
    let driver = json!({ "name": "pipeline", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results }],
    })
}
