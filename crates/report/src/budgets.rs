//! `pipeline budgets`: where each class stands against its limits.

use std::collections::{BTreeMap, BTreeSet};

use project::{ModelReport, Report};
use stages::budget::Bounds;
use stages::measures::{find, unit_of};
use stages::units::{Unit, counted};

use crate::text::{plain, table};

const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const ALWAYS_SHOWN: [&str; 4] = ["triangles", "draw_calls", "materials", "texture_size"];
const BINS: usize = 12;

/// From 0 to the limit or the worst, whichever is more. A `|` stands where the limit falls short of the end.
fn histogram(values: &[f64], limit: Option<f64>) -> String {
    let (low, high) = (values[0].min(0.0), values[values.len() - 1].max(limit.unwrap_or(f64::MIN)));
    let bin = |value: f64| (((value - low) / (high - low) * BINS as f64).ceil() as usize).clamp(1, BINS) - 1;
    let mut counts = [0_usize; BINS];
    values.iter().for_each(|&value| counts[bin(value)] += 1);
    let most = counts.iter().max().copied().unwrap_or(1);
    let bar = |(n, count): (usize, &usize)| {
        format!(
            "{}{}",
            BARS[(count * 8).div_ceil(most)],
            if limit.is_some_and(|limit| bin(limit) == n) { "|" } else { "" }
        )
    };
    counts.iter().enumerate().map(bar).collect()
}

pub(crate) fn limit(bounds: &Bounds, unit: Unit) -> String {
    let parts = [
        ("min ", bounds.min),
        ("warn ", bounds.warn),
        (if bounds.min.or(bounds.warn).is_some() { "max " } else { "" }, bounds.max),
    ];
    parts
        .into_iter()
        .filter_map(|(word, value)| Some(format!("{word}{}", unit.show(value?))))
        .collect::<Vec<_>>()
        .join(", ")
}

fn row(name: &str, bounds: Option<&Bounds>, models: &[&ModelReport]) -> Vec<String> {
    let unit = unit_of(name);
    let mut measured: Vec<(f64, &str)> =
        models.iter().filter_map(|model| Some((*model.measures.get(name)?, model.path.as_str()))).collect();
    measured.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut row = vec![plain(name), bounds.map_or("-".into(), |bounds| limit(bounds, unit))];
    let (Some(least), Some(most)) = (measured.first(), measured.last()) else { return row };
    let values: Vec<f64> = measured.iter().map(|(value, _)| *value).collect();
    let is_floor = bounds
        .is_some_and(|bounds| bounds.min.is_some_and(|min| least.0 < min || bounds.max.or(bounds.warn).is_none()));
    let (worst, path) = if is_floor { least } else { most };
    let median = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
    row.extend([
        unit.show(median),
        unit.show(*worst),
        if matches!(unit, Unit::Count | Unit::Bytes) { unit.show(values.iter().sum()) } else { "-".into() },
        histogram(&values, bounds.and_then(|bounds| bounds.max.or(bounds.warn).or(bounds.min))),
        if least.0 == most.0 && values.len() > 1 { "(all alike)".into() } else { plain(path) },
    ]);
    row
}

/// `unchanged` is the same run without its `--set`s.
pub fn render(report: &Report, unchanged: Option<&Report>) -> String {
    let mut classes: BTreeMap<&str, Vec<&ModelReport>> = BTreeMap::new();
    report
        .models
        .iter()
        .for_each(|model| classes.entry(model.class.as_deref().unwrap_or("(no class)")).or_default().push(model));
    let mut sections = Vec::new();
    for (class, models) in &classes {
        let limits = report.context.limits.get(*class).cloned().unwrap_or_default();
        // What was measured on request and has no limit here has one in `together.total`.
        let measured = models.iter().flat_map(|model| model.measures.keys());
        let requested = measured.filter(|name| find(name).is_some_and(|asked| asked.measure.is_on_request()));
        let names: BTreeSet<&str> = limits.keys().chain(requested).map(String::as_str).chain(ALWAYS_SHOWN).collect();
        let head = ["measure", "limit", "median", "worst", "total", "spread", "worst model"].map(String::from).into();
        let rows: Vec<Vec<String>> =
            [head].into_iter().chain(names.iter().map(|name| row(name, limits.get(*name), models))).collect();
        sections.push(format!(
            "Class {}: {}\n{}",
            plain(class),
            counted(models.len(), "model"),
            table(&rows, usize::MAX)
        ));
    }
    if let Some(unchanged) = unchanged {
        let failures = |report: &Report| -> BTreeMap<String, String> {
            let owned = report
                .models
                .iter()
                .flat_map(|model| model.findings.iter().map(|finding| (model.path.as_str(), finding)));
            let all = owned
                .chain(report.findings.iter().map(|finding| ("the project", finding)))
                .filter(|(_, finding)| finding.fails());
            all.map(|(path, finding)| {
                (
                    format!("{path} {}", finding.fingerprint),
                    format!("  - {}\n", plain(&format!("{path}: {}", finding.message))),
                )
            })
            .collect()
        };
        let (was, is) = (failures(unchanged), failures(report));
        for (title, these, those, is_always_said) in
            [("would newly fail", &is, &was, true), ("would no longer fail", &was, &is, false)]
        {
            let lines: Vec<&str> =
                these.iter().filter(|(key, _)| !those.contains_key(*key)).map(|(_, line)| line.as_str()).collect();
            if is_always_said || !lines.is_empty() {
                sections.push(format!("With --set, {} {title}\n{}", counted(lines.len(), "finding"), lines.concat()));
            }
        }
    }
    sections.join("\n")
}
