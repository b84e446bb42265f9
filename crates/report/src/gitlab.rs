//! GitLab's code quality report.

use project::Report;
use serde_json::{Value, json};

use crate::located::{self, Located};
use crate::text;

pub(crate) fn issues(report: &Report) -> Vec<Value> {
    let issue = |one: Located| {
        json!({
            "description": text::in_full(one.finding).replacen('\n', ". ", 1).replace('\n', " "),
            "check_name": one.finding.rule,
            "fingerprint": one.fingerprint,
            "severity": if one.finding.fails() { "major" } else { "minor" },
            "location": { "path": one.path, "lines": { "begin": one.line } },
        })
    };
    located::all(report).into_iter().filter(|one| !one.finding.waived).map(issue).collect()
}
