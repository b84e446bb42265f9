//! For a pull request comment or a job summary.

use project::{Finding, Report};

use crate::text::{self, plain};

/// GitHub takes 65,536 characters in a comment. Each section has a share, so that none can crowd out another.
const SECTION_BYTES: [usize; 5] = [24_000, 14_000, 14_000, 6000, 4000];
const LONGEST_TEXT: usize = 600;

/// Inside a code span nothing is a link, a mention or HTML.
fn code(text: &str) -> String {
    let mut text = plain(text);
    if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
        text.replace_range(end.., "…");
    }
    // Only a run of backticks as long as the one that opened a span closes it.
    if text.contains('`') { format!("`` {} ``", text.replace("``", "''")) } else { format!("`{text:1}`") }
}

fn section(title: &str, lines: &[String], mut room: usize, is_folded: bool) -> String {
    let fitting =
        lines.iter().take_while(|line| room.checked_sub(line.len() + 1).map(|left| room = left).is_some()).count();
    let more = (fitting < lines.len()).then(|| format!("- … and {} more, in the full report", lines.len() - fitting));
    let body = lines[..fitting].iter().chain(&more).map(String::as_str).collect::<Vec<_>>().join("\n");
    match lines.len() {
        0 => String::new(),
        count if is_folded => format!("\n<details><summary>{title} ({count})</summary>\n\n{body}\n\n</details>\n"),
        _ => format!("\n### {title}\n\n{body}\n"),
    }
}

pub(crate) fn render(report: &Report) -> String {
    let of_models =
        report.models.iter().flat_map(|model| model.findings.iter().map(|finding| (code(&model.path), finding)));
    let findings: Vec<(String, &Finding)> =
        report.findings.iter().map(|finding| ("The project".into(), finding)).chain(of_models).collect();
    let listed = |level: &str| -> Vec<String> {
        let line = |(owner, finding): &(String, &Finding)| {
            let place = finding
                .set_at
                .as_ref()
                .map(|place| format!(", set at {}", code(&place.to_string())))
                .unwrap_or_default();
            let note = finding
                .reason
                .as_ref()
                .map_or_else(|| format!("Fix: {}", code(&finding.help)), |reason| format!("Reason: {}", code(reason)));
            format!(
                "- **{owner}** breaks {}{place}\n  - {}\n  - {note}",
                code(&finding.rule),
                code(&text::message(finding))
            )
        };
        findings.iter().filter(|(_, finding)| text::level(finding) == level).map(line).collect()
    };
    let (mut gate, mut changed) = (Vec::new(), Vec::new());
    if let Some(since) = &report.since {
        gate.extend(since.changes.iter().map(|change| format!("- {}", code(&change.message))));
        for (model, before) in report.models.iter().filter_map(|model| Some((model, since.before.get(&model.path)?))) {
            let differences: Vec<String> = text::differences(model, before).iter().map(|one| code(one)).collect();
            changed.push(format!("- **{}**: {}", code(&model.path), differences.join(" · ")));
        }
        changed.extend(since.deleted.iter().map(|path| format!("- **{}**: deleted", code(path))));
    }
    let sections = [
        ("Failures", listed("error"), false),
        ("This change alters the gate itself", gate, false),
        ("Before and after", changed, false),
        ("Warnings", listed("warning"), true),
        ("Waived", listed("waived"), true),
    ];
    let body: String = sections
        .iter()
        .zip(SECTION_BYTES)
        .map(|((title, lines, is_folded), room)| section(title, lines, room, *is_folded))
        .collect();
    format!("## {} {}\n{body}", if report.passed() { "✅" } else { "❌" }, text::verdict(report))
}
