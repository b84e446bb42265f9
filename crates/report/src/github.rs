//! Workflow commands, which GitHub shows as annotations.
//!
//! GitHub keeps ten annotations of each level from a step. The rest are only in the log, which shows a command's
//! message and none of its properties. So each message starts with its path and rule.

use project::internal::Change;
use project::{Finding, Report};

use crate::located::{self, repository_path};
use crate::text::{self, Level, plain};

pub(crate) fn render(report: &Report) -> String {
    let mut out = String::new();
    // These go first, so that standing warnings cannot use up the ten.
    for path in text::passes_by_loosening(report) {
        let path = repository_path(report, path);
        let message = format!("{}: it passes only because this change loosens the gate", plain(&path));
        out += &command("warning", &path, 1, "This change loosens the gate", &message);
    }
    for change in report.since.iter().flat_map(|since| &since.changes) {
        if !change.is_of_lock() {
            out += &gate_change(report, change);
        }
    }
    for model in &report.models {
        for finding in text::grouped(&model.findings) {
            out += &annotation(report, &finding, &model.path, 1);
        }
    }
    for finding in &report.findings {
        let (path, line) = located::project_place(report, finding);
        out += &annotation(report, finding, path, line);
    }
    format!("{out}{}\n", text::verdict(report))
}

fn annotation(report: &Report, finding: &Finding, path: &str, line: usize) -> String {
    if finding.waived {
        return String::new();
    }
    let path = repository_path(report, path);
    let message = format!("{}: {}: {}", plain(&path), plain(&finding.rule), text::in_full(finding));
    // A binary file has no diff to show an annotation in, so the title names it.
    command(Level::of(finding).name(), &path, line, &format!("{} in {path}", finding.rule), &message)
}

fn gate_change(report: &Report, change: &Change) -> String {
    let (file, line) = match &change.set_at {
        Some(place) if located::is_in_a_file(place) => (&place.file, place.line),
        _ => (&report.context.config, 1),
    };
    let path = repository_path(report, file);
    let title = if change.loosens { "This change loosens the gate" } else { "This change alters the gate" };
    command("notice", &path, line, title, &plain(&format!("{path}: {}", change.message)))
}

fn command(level: &str, path: &str, line: usize, title: &str, message: &str) -> String {
    format!(
        "::{level} file={},line={line},title={}::{}\n",
        escape_property(path),
        escape_property(title),
        escape(message)
    )
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape(&plain(text)).replace(':', "%3A").replace(',', "%2C")
}
