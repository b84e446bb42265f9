//! For a terminal: findings by model, then a table by class, then the verdict.

mod summary;

use std::collections::BTreeSet;

use project::{Finding, ModelReport, Report, Status};
use stages::measures::unit_of;

use crate::diagnostic;
use crate::options::Style;
use crate::text::{self, bullets, plain};

/// With more models than this that only warn or are waived, each rule gets a line in place of them.
const MAX_MINOR_MODELS: usize = 3;

pub(crate) fn render(report: &Report, style: Style) -> String {
    let mut sections = gate_changes(report);

    let mut listed: Vec<&ModelReport> =
        report.models.iter().filter(|model| style.verbose || !model.findings.is_empty()).collect();
    // Failures go last, where a terminal leaves them in view.
    listed.sort_by_key(|model| model.status);
    let minor_count = listed.partition_point(|model| model.status != Status::Fail);
    if !style.verbose && minor_count > MAX_MINOR_MODELS {
        sections.push(summary::minor_findings(&listed[..minor_count]));
        listed.drain(..minor_count);
    }
    for model in listed {
        sections.push(model_section(model, report, style));
    }
    if !report.findings.is_empty() {
        sections.push(format!("The project as a whole\n{}", findings(&report.findings, report, style)));
    }

    if !report.models.is_empty() && (style.verbose || !report.passed()) {
        sections.push(summary::class_table(report, style));
    }
    if !report.context.has_rules {
        sections
            .push("There is no pipeline.toml, so only ingest can fail a model. `pipeline init` adds rules.\n".into());
    }
    let outcome = match (report.passed(), text::loosens_gate(report)) {
        (false, _) => Status::Fail,
        (true, true) => Status::Waived,
        (true, false) => Status::Pass,
    };
    sections.push(format!("{}\n{}", painted(&text::verdict(report), outcome, style), summary::repairs(report)));
    sections.join("\n")
}

fn painted(text: &str, status: Status, style: Style) -> String {
    const RED: u8 = 31;
    const GREEN: u8 = 32;
    const YELLOW: u8 = 33;
    let color = match status {
        Status::Pass => GREEN,
        Status::Waived => YELLOW,
        _ => RED,
    };
    if style.color { format!("\x1b[1;{color}m{text}\x1b[0m") } else { text.into() }
}

fn gate_changes(report: &Report) -> Vec<String> {
    let mut sections = Vec::new();
    let changes: Vec<String> =
        report.since.iter().flat_map(|since| &since.changes).map(|change| plain(&change.message)).collect();
    if !changes.is_empty() {
        sections.push(format!("This change alters the gate itself\n{}", bullets(&changes)));
    }
    let passes: Vec<String> = text::passes_by_loosening(report).iter().map(|path| plain(path)).collect();
    if !passes.is_empty() {
        sections.push(format!("Passing only because the gate is looser\n{}", bullets(&passes)));
    }
    sections
}

fn model_section(model: &ModelReport, report: &Report, style: Style) -> String {
    let about = match (&model.class, &model.host) {
        (Some(class), Some(host)) => format!(" ({class}, on {host})"),
        (Some(class), None) => format!(" ({class})"),
        (None, _) => String::new(),
    };
    let label = painted(&text::status(model.status).to_uppercase(), model.status, style);
    let mut out = format!("{label} {}{}\n", plain(&model.path), plain(&about));
    if style.verbose && !model.measures.is_empty() {
        out += &format!("  {}\n", plain(&measures(model)));
    }
    out += &findings(&model.findings, report, style);
    out
}

fn measures(model: &ModelReport) -> String {
    let mut parts: Vec<String> =
        model.measures.iter().map(|(name, &value)| format!("{name} {}", unit_of(name).show(value))).collect();
    match &model.passes {
        Some(bodies) if bodies.is_empty() => parts.push("passed by nobody".into()),
        Some(bodies) => parts.push(format!("passed by {}", bodies.join(", "))),
        None => {}
    }
    parts.join("; ")
}

fn findings(findings: &[Finding], report: &Report, style: Style) -> String {
    let findings = text::grouped(findings);
    let mut out = String::new();
    let mut waivers_shown = BTreeSet::new();
    for (index, finding) in findings.iter().enumerate() {
        let rule = plain(&finding.rule);
        if let Some(reason) = &finding.reason {
            if style.verbose {
                out += &format!("  - {rule}: {} (waived: {})\n", text::message(finding), plain(reason));
            } else if waivers_shown.insert((&finding.rule, reason)) {
                out += &format!("  - {rule}, waived: {}\n", plain(reason));
            }
        } else if findings.get(index + 1).is_some_and(|next| has_same_advice(finding, next)) {
            // The TOML and the help are given once, under the last of a run.
            out += &format!("  {} {rule}: {}\n", if finding.fails() { '×' } else { '⚠' }, text::message(finding));
        } else {
            out += &diagnostic::finding(finding, report, style.color);
        }
    }
    out
}

fn has_same_advice(finding: &Finding, next: &Finding) -> bool {
    !next.waived && next.set_at == finding.set_at && next.help == finding.help
}
