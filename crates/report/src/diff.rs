//! `pipeline diff`.

use project::internal::ModelDiff;
use serde_json::json;
use stages::measures::unit_of;

use crate::markdown::code;
use crate::text::{bullets, plain};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Human,
    Json,
    Markdown,
}

const SAME: &str = "A game could not tell the two apart.\n";

pub fn render(diff: &ModelDiff, format: Format) -> String {
    let ModelDiff { diff: found, measures, .. } = diff;
    match format {
        Format::Json => {
            let surface_m = stages::units::rounded(found.surface_m);
            crate::json(
                &json!({ "version": 1, "surface_m": surface_m, "measures": measures_json(diff), "changes": found.changes }),
            )
        }
        _ if found.is_same() && measures.is_empty() => SAME.into(),
        Format::Human => {
            let lines: Vec<String> = lines(diff).iter().map(|line| plain(line)).collect();
            format!("{}{}", headline(diff), bullets(&lines))
        }
        Format::Markdown => {
            let items: String = lines(diff).iter().map(|line| format!("- {}\n", code(line))).collect();
            format!("{}\n{items}", headline(diff))
        }
    }
}

fn headline(diff: &ModelDiff) -> String {
    if diff.diff.is_same() { SAME.into() } else { "They differ.\n".into() }
}

fn lines(diff: &ModelDiff) -> Vec<String> {
    let mut lines = diff.diff.lines();
    for (name, values) in &diff.measures {
        let [old, new] = values.map(|value| value.map_or("none".into(), |value| unit_of(name).show(value)));
        match *values {
            [Some(before), Some(after)] if old == new => {
                let side = if after > before { "more" } else { "less" };
                lines.push(format!("{name}: {} {side} than {old}", unit_of(name).show((after - before).abs())));
            }
            _ => lines.push(format!("{name}: {old} → {new}")),
        }
    }
    lines
}

/// A whole number has no `.0`, as in a check's report.
fn measures_json(diff: &ModelDiff) -> serde_json::Value {
    let number = |value: Option<f64>| match value {
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 => json!(value as i64),
        other => json!(other),
    };
    diff.measures.iter().map(|(name, values)| (name.clone(), json!(values.map(number)))).collect()
}
