//! What a change did, for the `--since` reports.

use project::internal::{Before, BeforeState};
use project::{ModelReport, Report};
use stages::measures::unit_of;
use stages::units::{counted, number};

use super::escape::plain;
use crate::options::Attachments;

pub(crate) fn loosens_gate(report: &Report) -> bool {
    let Some(since) = &report.since else { return false };
    !since.passes_by_loosening.is_empty() || since.changes.iter().any(|change| change.loosens)
}

/// The models that would fail under the base's rules.
pub(crate) fn passes_by_loosening(report: &Report) -> &[String] {
    report.since.as_ref().map_or(&[], |since| &since.passes_by_loosening)
}

/// What happened to a model, or why that is not known. `None` if its files did not change.
pub(crate) fn model_changes(report: &Report, model: &ModelReport, attachments: &Attachments) -> Option<Vec<String>> {
    let before = report.since.as_ref()?.before.get(&model.path)?;
    let note = match before.state {
        BeforeState::Measured if model.measures.is_empty() => "it cannot be measured now".into(),
        BeforeState::Measured => {
            let compared = attachments.get(&model.path).and_then(|attachment| attachment.changes.as_ref());
            let mut lines: Vec<String> = compared.into_iter().flatten().map(|line| plain(line)).collect();
            lines.extend(measure_changes(model, before));
            if !lines.is_empty() {
                return Some(lines);
            }
            if compared.is_some() { "nothing changed that a game could tell" } else { "no measure changed" }.into()
        }
        BeforeState::New => match model.measures.get("triangles") {
            Some(&count) => format!("new, with {}", counted(count as usize, "triangle")),
            None => "new".into(),
        },
        BeforeState::LfsNotFetched => {
            "not compared: the old version is in Git LFS and has not been fetched with `git lfs fetch`".into()
        }
        BeforeState::Unreadable => "not compared: the old version cannot be read".into(),
    };
    Some(vec![note])
}

/// As in `triangles 1,840 → 2,312, +26%`, with that measure first.
fn measure_changes(model: &ModelReport, before: &Before) -> Vec<String> {
    let mut measures = Vec::from_iter(&model.measures);
    measures.sort_by_key(|(name, _)| *name != "triangles");
    let mut lines = Vec::new();
    for (name, &now) in measures {
        let Some(&was) = before.measures.get(name) else { continue };
        let unit = unit_of(name);
        if unit.show(was) != unit.show(now) {
            lines.push(format!("{} {} → {}{}", plain(name), unit.show(was), unit.show(now), percent_change(was, now)));
        }
    }
    lines
}

/// A share of next to nothing, or of a height under the origin, would only alarm, and is left out.
fn percent_change(was: f64, now: f64) -> String {
    if was < 0.001 || now < 0.0 {
        return String::new();
    }
    let percent = ((now - was) / was * 100.0).abs();
    let decimals = if percent < 1.0 { 1 } else { 0 };
    format!(", {}{}%", if now < was { '-' } else { '+' }, number(percent, decimals))
}
