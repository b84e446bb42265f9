//! For a terminal: findings by model, then a table by class and stage.

use std::collections::BTreeMap;

use project::{Finding, ModelReport, Report, Stage, StageStatus, Status, Summary};
use stages::measures::unit_of;

use crate::text::{self, plain, table};
use crate::{Style, diagnostic};

fn painted(text: &str, status: Status, style: Style) -> String {
    let code = match status {
        Status::Pass => 32,
        Status::Waived => 33,
        _ => 31,
    };
    if style.color { format!("\x1b[1;{code}m{text}\x1b[0m") } else { text.into() }
}

pub(crate) fn render(report: &Report, style: Style) -> String {
    let mut shown: Vec<&ModelReport> =
        report.models.iter().filter(|model| style.verbose || !model.findings.is_empty()).collect();
    // Failures go last, where a terminal leaves them in view.
    shown.sort_by_key(|model| model.status);
    let mut sections: Vec<String> = shown.into_iter().map(|one| model(one, report, style)).collect();
    if !report.findings.is_empty() {
        sections.push(format!("The project as a whole\n{}", findings(&report.findings, report, style)));
    }
    if let Some(since) = report.since.as_ref().filter(|since| !since.changes.is_empty()) {
        let lines = since.changes.iter().map(|change| format!("  - {}\n", plain(&change.message)));
        sections.push(format!("This change alters the gate itself\n{}", lines.collect::<String>()));
    }
    if !report.models.is_empty() {
        sections.push(by_class(report));
    }
    if !report.context.has_rules {
        sections
            .push("There is no pipeline.toml, so only ingest can fail a model. `pipeline init` adds rules.\n".into());
    }
    sections
        .push(painted(&text::verdict(report), if report.passed() { Status::Pass } else { Status::Fail }, style) + "\n");
    sections.join("\n")
}

fn model(model: &ModelReport, report: &Report, style: Style) -> String {
    let about: Vec<String> =
        model.class.iter().cloned().chain(model.host.iter().map(|host| format!("on {host}"))).collect();
    let about = if about.is_empty() { String::new() } else { format!(" ({})", about.join(", ")) };
    let label = painted(&text::status(model.status).to_uppercase(), model.status, style);
    let mut out = format!("{label} {}\n", plain(&(model.path.clone() + &about)));
    if style.verbose && !model.measures.is_empty() {
        let measures = model.measures.iter().map(|(name, &value)| format!("{name} {}", unit_of(name).show(value)));
        let passes = model
            .passes
            .iter()
            .map(|bodies| format!("passed by {}", if bodies.is_empty() { "nobody".into() } else { bodies.join(", ") }));
        out += &format!("  {}\n", plain(&measures.chain(passes).collect::<Vec<_>>().join("; ")));
    }
    out + &findings(&model.findings, report, style)
}

fn findings(all: &[Finding], report: &Report, style: Style) -> String {
    let one = |(index, finding): (usize, &Finding)| {
        let rule = plain(&finding.rule);
        let has_same_advice = all
            .get(index + 1)
            .is_some_and(|next| !next.waived && (&next.set_at, &next.help) == (&finding.set_at, &finding.help));
        match &finding.reason {
            Some(reason) if style.verbose => {
                format!("  - {rule}: {} (waived: {})\n", text::message(finding), plain(reason))
            }
            Some(_)
                if all[..index]
                    .iter()
                    .any(|earlier| earlier.rule == finding.rule && earlier.reason == finding.reason) =>
            {
                String::new()
            }
            Some(reason) => format!("  - {rule}, waived: {}\n", plain(reason)),
            None if has_same_advice => {
                format!("  {} {rule}: {}\n", if finding.fails() { '×' } else { '⚠' }, text::message(finding))
            }
            None => diagnostic::finding(finding, report, style.color),
        }
    };
    all.iter().enumerate().map(one).collect()
}

fn by_class(report: &Report) -> String {
    let mut classes: BTreeMap<&str, Vec<&ModelReport>> = BTreeMap::new();
    report
        .models
        .iter()
        .for_each(|model| classes.entry(model.class.as_deref().unwrap_or("(no class)")).or_default().push(model));
    let count = |models: &[&ModelReport], stage: Stage, status| {
        models.iter().filter(|model| model.stages.get(&stage) == Some(&status)).count()
    };
    let is_on = |stage: &Stage| classes.values().any(|models| count(models, *stage, StageStatus::Off) < models.len());
    let stages: Vec<Stage> = Stage::ALL.iter().copied().filter(is_on).collect();
    let cell = |models: &[&ModelReport], stage| {
        let words = [(StageStatus::Fail, "fail"), (StageStatus::NotRun, "not run"), (StageStatus::Waived, "waived")];
        let trouble = words
            .into_iter()
            .map(|(status, word)| (count(models, stage, status), word))
            .filter(|(count, _)| *count > 0);
        match trouble.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ") {
            _ if count(models, stage, StageStatus::Off) == models.len() => "-".into(),
            trouble if trouble.is_empty() => "ok".into(),
            trouble => trouble,
        }
    };
    let head = ["class", "pass", "fail", "waived"]
        .into_iter()
        .chain(stages.iter().map(|stage| stage.name()))
        .map(String::from)
        .collect();
    let rows = classes.iter().map(|(class, models)| {
        let summary = Summary::of(models.iter().copied());
        let counts = [summary.pass, summary.fail, summary.waived].map(|count| count.to_string());
        [plain(class)].into_iter().chain(counts).chain(stages.iter().map(|&stage| cell(models, stage))).collect()
    });
    table(&[head].into_iter().chain(rows).collect::<Vec<_>>(), 1)
}
