//! The parts of a terminal report that sum up many models.

use std::collections::{BTreeMap, BTreeSet};

use project::{ModelReport, Report, Stage, StageStatus, Summary};
use stages::Safety;
use stages::units::counted;

use crate::options::Style;
use crate::text::{self, ALL_LEFT, Level, plain, shortened, table, width};

const COLUMNS: usize = 100;
const WIDEST_CLASS: usize = 32;

/// A line for each rule that warns or is waived in these models.
pub(super) fn minor_findings(models: &[&ModelReport]) -> String {
    let mut paths: BTreeMap<(Level, &str), BTreeSet<&str>> = BTreeMap::new();
    for model in models {
        for finding in &model.findings {
            paths.entry((Level::of(finding), &finding.rule)).or_default().insert(&model.path);
        }
    }
    let mut rows = Vec::new();
    for ((level, rule), paths) in paths {
        let first = plain(paths.first().copied().unwrap_or_default());
        let models = if paths.len() == 1 { first } else { format!("{first} and {} more", paths.len() - 1) };
        rows.push(vec![level.name().into(), plain(rule), models]);
    }
    format!(
        "{} with warnings or waivers, which --verbose lists\n{}",
        counted(models.len(), "model"),
        table(&rows, ALL_LEFT)
    )
}

/// A row for each class, with the stages in which its models did not pass. It fits in [`COLUMNS`].
pub(super) fn class_table(report: &Report, style: Style) -> String {
    let mut counts = vec![["class", "pass", "fail", "waived"].map(String::from).to_vec()];
    let mut notes = vec![vec!["stages".to_string()]];
    for (class, models) in text::by_class(report) {
        let Summary { pass, fail, waived, .. } = Summary::of(models.iter().copied());
        counts.push(vec![
            shortened(&plain(class), WIDEST_CLASS),
            pass.to_string(),
            fail.to_string(),
            waived.to_string(),
        ]);
        notes.push(stage_notes(&models, style));
    }

    let mut out = String::new();
    for (start, notes) in table(&counts, 1).lines().zip(notes) {
        let indent = width(start) + 2;
        let mut line = format!("{start}  {}", notes[0]);
        for note in &notes[1..] {
            if width(&line) + "; ;".len() + width(note) > COLUMNS {
                out += &format!("{line};\n");
                line = format!("{:indent$}{note}", "");
            } else {
                line += &format!("; {note}");
            }
        }
        out += &format!("{line}\n");
    }
    out
}

/// One or more, as in `budget: 2 fail, 1 waived`. A stage that all passed is named only if `style` is verbose.
fn stage_notes(models: &[&ModelReport], style: Style) -> Vec<String> {
    let mut statuses: BTreeMap<Stage, Vec<StageStatus>> = BTreeMap::new();
    for (&stage, &status) in models.iter().flat_map(|model| &model.stages) {
        if status != StageStatus::Off && (status != StageStatus::Pass || style.verbose) {
            statuses.entry(stage).or_default().push(status);
        }
    }
    let mut notes = Vec::new();
    for (stage, statuses) in statuses {
        let count = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
        let mut trouble = Vec::new();
        for (status, word) in
            [(StageStatus::Fail, "fail"), (StageStatus::NotRun, "not run"), (StageStatus::Waived, "waived")]
        {
            if count(status) > 0 {
                trouble.push(format!("{} {word}", count(status)));
            }
        }
        if trouble.is_empty() {
            trouble.push("ok".into());
        }
        notes.push(format!("{}: {}", stage.name(), trouble.join(", ")));
    }
    if notes.is_empty() {
        notes.push("ok".into());
    }
    notes
}

/// How many findings `pipeline fix` can repair. Empty if there are none.
pub(super) fn repairs(report: &Report) -> String {
    let findings = report.models.iter().flat_map(|model| &model.findings);
    let count = |safety| findings.clone().filter(|finding| finding.fix == Some(safety)).count();
    match (count(Safety::Safe), count(Safety::Unsafe)) {
        (0, 0) => String::new(),
        (safe, 0) => format!("`pipeline fix` can repair {}.\n", counted(safe, "finding")),
        (0, more) => format!("`pipeline fix --unsafe` can repair {}.\n", counted(more, "finding")),
        (safe, more) => {
            format!("`pipeline fix` can repair {}, and {more} more with --unsafe.\n", counted(safe, "finding"))
        }
    }
}
