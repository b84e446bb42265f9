//! How every format words a verdict, a finding and a limit.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use project::{Finding, ModelReport, Report, Severity, Status, Summary};
use stages::budget::Bounds;
use stages::units::{Unit, counted, number};
use stages::{Source, registry};

use super::changes::{loosens_gate, passes_by_loosening};
use super::escape::plain;

fn whole(count: usize) -> String {
    number(count as f64, 0)
}

/// The headline of a report, as in `56 models: 52 pass, 4 fail`. It holds no text from users' files.
pub fn verdict(report: &Report) -> String {
    let Summary { models, pass, fail, waived, .. } = report.summary;
    let mut line = if models == 0 && report.since.is_some() {
        "0 models: none is affected by the change".into()
    } else {
        format!("{}: {} pass, {} fail", counted(models, "model"), whole(pass), whole(fail))
    };
    if waived > 0 {
        line += &format!(", {} waived", whole(waived));
    }
    let project_failures = report.findings.iter().filter(|finding| finding.fails()).count();
    if project_failures > 0 {
        line += &format!("; {} over the whole project", counted(project_failures, "failure"));
    }
    if loosens_gate(report) {
        line += "; this change loosens the gate";
        match passes_by_loosening(report).len() {
            0 => {}
            1 => line += ", and 1 model passes only because of it",
            count => line += &format!(", and {} models pass only because of it", whole(count)),
        }
    }
    line
}

pub(crate) fn status(status: Status) -> &'static str {
    match status {
        Status::Pass => "pass",
        Status::Waived => "waived",
        _ => "fail",
    }
}

/// How much a finding matters, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Error,
    Warning,
    Waived,
}

impl Level {
    pub(crate) fn of(finding: &Finding) -> Self {
        if finding.waived {
            Self::Waived
        } else if finding.severity == Severity::Error {
            Self::Error
        } else {
            Self::Warning
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Waived => "waived",
        }
    }
}

/// The findings as a person sees them: floating pieces that touch each other are one fault, with one gap.
pub(crate) fn grouped(findings: &[Finding]) -> Vec<Cow<'_, Finding>> {
    let mut shown = Vec::new();
    let mut seen = BTreeSet::new();
    for finding in findings {
        // The last finding of a long list stands for the rest, whatever their groups.
        let Some(group) = finding.group.as_ref().filter(|group| group.pieces > 1 && finding.count == 1) else {
            shown.push(Cow::Borrowed(finding));
            continue;
        };
        if seen.insert((group.id, Level::of(finding))) {
            let mut whole_group = finding.clone();
            whole_group.message.clone_from(&group.message);
            whole_group.position = None;
            shown.push(Cow::Owned(whole_group));
        }
    }
    shown
}

/// Blender's Z is up, and its Y is glTF's -Z.
fn in_both_axes([x, y, z]: [f64; 3]) -> String {
    let spelt = |point: [f64; 3]| point.map(|value| number(value, 3).replace(',', "")).join(", ");
    format!("glTF's ({}) is ({}) in Blender", spelt([x, y, z]), spelt([x, -z, y]))
}

/// What is wrong, with its place and its repeats.
pub(crate) fn message(finding: &Finding) -> String {
    let mut text = finding.message.clone();
    if let Some(pointer) = &finding.pointer {
        // A node's name, or a measure's own words, say more than a pointer does.
        let is_of_a_measure = || registry::find(&finding.rule).is_some_and(|rule| rule.source == Source::Measure);
        if !pointer.is_empty() && finding.node.is_none() && !is_of_a_measure() {
            text += &format!(", at {pointer}");
        }
    }
    if let Some(position) = finding.position {
        text += &format!("; {}", in_both_axes(position));
    }
    // A finding about several files counts them itself.
    if finding.count > 1 && finding.paths.len() != finding.count {
        text += &format!(" (and {} more like it)", whole(finding.count - 1));
    }
    plain(&text)
}

/// The message, the fix and the TOML line, each on a line of its own.
pub(crate) fn in_full(finding: &Finding) -> String {
    let mut text = format!("{}\n{}", message(finding), plain(&finding.help));
    if let Some(place) = &finding.set_at {
        text += &format!("\nSet at {}.", plain(&place.to_string()));
    }
    text
}

/// As in `2,000`, or `warn 1,200, max 1,500`.
pub(crate) fn limit(bounds: &Bounds, unit: Unit) -> String {
    if let (None, None, Some(max)) = (bounds.min, bounds.warn, bounds.max) {
        return unit.show(max);
    }
    let mut parts = Vec::new();
    for (word, value) in [("min", bounds.min), ("warn", bounds.warn), ("max", bounds.max)] {
        if let Some(value) = value {
            parts.push(format!("{word} {}", unit.show(value)));
        }
    }
    parts.join(", ")
}

/// The models, under the name to show for their class.
pub(crate) fn by_class(report: &Report) -> BTreeMap<&str, Vec<&ModelReport>> {
    let mut classes: BTreeMap<&str, Vec<&ModelReport>> = BTreeMap::new();
    for model in &report.models {
        classes.entry(model.class.as_deref().unwrap_or("(no class)")).or_default().push(model);
    }
    classes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_given_in_both_axes() {
        assert_eq!(in_both_axes([1.0, 2.0, 3.0]), "glTF's (1, 2, 3) is (1, -3, 2) in Blender");
        assert_eq!(in_both_axes([0.0, 1500.0, 0.0]), "glTF's (0, 1500, 0) is (0, 0, 1500) in Blender");
    }
}
