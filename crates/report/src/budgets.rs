//! `pipeline budgets`: where each class stands against its limits.

use std::collections::{BTreeMap, BTreeSet};

use project::{ModelReport, Report};
use stages::budget::Bounds;
use stages::measures::{self, unit_of};
use stages::units::{Unit, counted};

use crate::text::{self, ALL_LEFT, plain, table};

const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const ALWAYS_SHOWN: [&str; 4] = ["triangles", "draw_calls", "materials", "texture_size"];
const BINS: usize = 12;

/// `without_sets` is the same run without its `--set`s.
pub fn render(report: &Report, without_sets: Option<&Report>) -> String {
    let mut sections = Vec::new();
    for (class, models) in text::by_class(report) {
        sections.push(class_section(report, class, &models));
    }
    if let Some(without_sets) = without_sets {
        let (before, after) = (failures(without_sets), failures(report));
        sections.push(set_section("would newly fail", &only_in(&after, &before)));
        let cleared = only_in(&before, &after);
        if !cleared.is_empty() {
            sections.push(set_section("would no longer fail", &cleared));
        }
    }
    sections.join("\n")
}

fn class_section(report: &Report, class: &str, models: &[&ModelReport]) -> String {
    let limits = report.context.limits.get(class).cloned().unwrap_or_default();
    let mut names = BTreeSet::from(ALWAYS_SHOWN);
    names.extend(limits.keys().map(String::as_str));
    // What was measured on request and has no limit here has one in `together.total`.
    for name in models.iter().flat_map(|model| model.measures.keys()) {
        if measures::find(name).is_some_and(|asked| asked.measure.is_on_request()) {
            names.insert(name);
        }
    }
    let mut rows =
        vec![["measure", "limit", "median", "worst", "total", "spread", "worst model"].map(String::from).into()];
    for name in names {
        rows.push(measure_row(name, limits.get(name), models));
    }
    format!("Class {}: {}\n{}", plain(class), counted(models.len(), "model"), table(&rows, ALL_LEFT))
}

fn measure_row(name: &str, bounds: Option<&Bounds>, models: &[&ModelReport]) -> Vec<String> {
    let unit = unit_of(name);
    let mut row = vec![plain(name), bounds.map_or("-".into(), |bounds| text::limit(bounds, unit))];
    let mut measured: Vec<&ModelReport> =
        models.iter().copied().filter(|model| model.measures.contains_key(name)).collect();
    measured.sort_by(|a, b| a.measures[name].total_cmp(&b.measures[name]));
    let values: Vec<f64> = measured.iter().map(|model| model.measures[name]).collect();
    let Some(last) = values.len().checked_sub(1) else { return row };

    let ceiling = bounds.and_then(|bounds| bounds.max.or(bounds.warn));
    let floor = bounds.and_then(|bounds| bounds.min);
    let is_least_worst = floor.is_some_and(|floor| values[0] < floor || ceiling.is_none());
    let worst = if is_least_worst { 0 } else { last };
    let median = (values[last / 2] + values[values.len() / 2]) / 2.0;
    row.extend([
        unit.show(median),
        unit.show(values[worst]),
        if matches!(unit, Unit::Count | Unit::Bytes) { unit.show(values.iter().sum()) } else { "-".into() },
        histogram(&values, ceiling.or(floor)),
        if last > 0 && values[0] == values[last] { "(all alike)".into() } else { plain(&measured[worst].path) },
    ]);
    row
}

/// Of sorted values, from 0 to the limit or the worst, whichever is more. A `|` follows the bin that holds the limit.
fn histogram(values: &[f64], limit: Option<f64>) -> String {
    let low = values[0].min(0.0);
    let high = values[values.len() - 1].max(limit.unwrap_or(f64::MIN));
    let bin_of = |value: f64| (((value - low) / (high - low) * BINS as f64).ceil() as usize).clamp(1, BINS) - 1;
    let mut counts = [0_usize; BINS];
    for &value in values {
        counts[bin_of(value)] += 1;
    }
    let tallest = counts.iter().max().copied().unwrap_or(1);
    let mut bars = String::new();
    for (bin, count) in counts.iter().enumerate() {
        bars.push(BARS[(count * (BARS.len() - 1)).div_ceil(tallest)]);
        if limit.map(bin_of) == Some(bin) {
            bars.push('|');
        }
    }
    bars
}

/// The message of each failure, by its owner and fingerprint.
type Failures<'a> = BTreeMap<(&'a str, &'a str), &'a str>;

fn failures(report: &Report) -> Failures<'_> {
    let of_models = report.models.iter().map(|model| (model.path.as_str(), &model.findings));
    let mut failures = Failures::new();
    for (owner, findings) in of_models.chain([("the project", &report.findings)]) {
        for finding in findings.iter().filter(|finding| finding.fails()) {
            failures.insert((owner, &finding.fingerprint), &finding.message);
        }
    }
    failures
}

fn only_in(these: &Failures, others: &Failures) -> Vec<String> {
    let kept = these.iter().filter(|(key, _)| !others.contains_key(*key));
    kept.map(|((owner, _), message)| plain(&format!("{owner}: {message}"))).collect()
}

fn set_section(outcome: &str, lines: &[String]) -> String {
    format!("With --set, {} {outcome}\n{}", counted(lines.len(), "finding"), text::bullets(lines))
}
