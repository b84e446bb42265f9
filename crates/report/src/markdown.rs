//! For a pull request comment or a job summary.

use project::{Finding, Report};

use crate::options::Attachments;
use crate::text::{self, Level, plain};

const LONGEST_TEXT: usize = 600;
/// Of one model.
const MAX_CHANGES: usize = 20;

struct Section {
    title: &'static str,
    items: Vec<String>,
    /// GitHub takes 65,536 characters in a comment. Each section has a share, so that none can crowd out another.
    max_bytes: usize,
    is_folded: bool,
}

pub(crate) fn render(report: &Report, attachments: &Attachments) -> String {
    let open = |title, items, max_bytes| Section { title, items, max_bytes, is_folded: false };
    let folded = |title, items, max_bytes| Section { title, items, max_bytes, is_folded: true };
    let passes = text::passes_by_loosening(report).iter().map(|path| format!("- **{}**", code(path)));
    let gate_changes = report.since.iter().flat_map(|since| &since.changes);
    let sections = [
        open("Passing only because the gate is looser", passes.collect(), 4000),
        open("Failures", findings(report, Level::Error), 22_000),
        open(
            "This change alters the gate itself",
            gate_changes.map(|change| format!("- {}", code(&change.message))).collect(),
            12_000,
        ),
        open("Before and after", changed_models(report, attachments), 14_000),
        folded("Warnings", findings(report, Level::Warning), 6000),
        folded("Waived", findings(report, Level::Waived), 4000),
    ];
    let icon = match (report.passed(), text::loosens_gate(report)) {
        (false, _) => "❌",
        (true, true) => "⚠️",
        (true, false) => "✅",
    };
    let body: String = sections.iter().map(Section::render).collect();
    format!("## {icon} {}\n{body}", text::verdict(report))
}

impl Section {
    fn render(&self) -> String {
        let Self { title, items, .. } = self;
        if items.is_empty() {
            return String::new();
        }
        let mut body = String::new();
        for (index, item) in items.iter().enumerate() {
            if body.len() + item.len() >= self.max_bytes {
                body += &format!("- … and {} more, in the full report\n", items.len() - index);
                break;
            }
            body += item;
            body.push('\n');
        }
        if self.is_folded {
            format!("\n<details><summary>{title} ({})</summary>\n\n{body}\n</details>\n", items.len())
        } else {
            format!("\n### {title}\n\n{body}")
        }
    }
}

fn findings(report: &Report, level: Level) -> Vec<String> {
    let mut items = Vec::new();
    for finding in report.findings.iter().filter(|finding| Level::of(finding) == level) {
        items.push(finding_item("The project", finding));
    }
    for model in &report.models {
        for finding in text::grouped(&model.findings).iter().filter(|finding| Level::of(finding) == level) {
            items.push(finding_item(&code(&model.path), finding));
        }
    }
    items
}

fn finding_item(owner: &str, finding: &Finding) -> String {
    let place = finding.set_at.as_ref().map_or(String::new(), |place| format!(", set at {}", code(&place.to_string())));
    let note = match &finding.reason {
        Some(reason) => format!("Reason: {}", code(reason)),
        None => format!("Fix: {}", code(&finding.help)),
    };
    format!("- **{owner}** breaks {}{place}\n  - {}\n  - {note}", code(&finding.rule), code(&text::message(finding)))
}

fn changed_models(report: &Report, attachments: &Attachments) -> Vec<String> {
    let mut items = Vec::new();
    for model in &report.models {
        let Some(changes) = text::model_changes(report, model, attachments) else { continue };
        let mut shown: Vec<String> = changes.iter().take(MAX_CHANGES).map(|change| code(change)).collect();
        if changes.len() > MAX_CHANGES {
            shown.push(format!("{} more, which `pipeline diff` lists", changes.len() - MAX_CHANGES));
        }
        items.push(format!("- **{}**: {}", code(&model.path), shown.join(" · ")));
    }
    for path in report.since.iter().flat_map(|since| &since.deleted) {
        items.push(format!("- **{}**: deleted", code(path)));
    }
    items
}

/// Inside a code span nothing is a link, a mention or HTML.
pub(crate) fn code(text: &str) -> String {
    let mut text = plain(text);
    if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
        text.replace_range(end.., "…");
    }
    // Only a run of backticks as long as the one that opened a span closes it.
    if text.contains('`') { format!("`` {} ``", text.replace("``", "''")) } else { format!("`{text:1}`") }
}
