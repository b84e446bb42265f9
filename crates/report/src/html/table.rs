//! The table of every model's measures.

use std::collections::{BTreeMap, BTreeSet};

use project::{ModelReport, Report};
use serde_json::{Value, json};
use stages::budget::Bounds;
use stages::measures::unit_of;
use stages::units::Unit;

use crate::text::{self, plain};

/// The measures that any model has: triangles, then those with a limit, then the rest.
pub(super) fn columns(report: &Report) -> Vec<&str> {
    let limited: BTreeSet<&str> = report.context.limits.values().flat_map(BTreeMap::keys).map(String::as_str).collect();
    let measured: BTreeSet<&str> =
        report.models.iter().flat_map(|model| model.measures.keys()).map(String::as_str).collect();
    let mut columns = Vec::from_iter(measured);
    columns.sort_by_key(|name| (*name != "triangles", !limited.contains(name)));
    columns
}

/// With no card to link to, a row shows the first of the worst findings itself.
pub(super) fn row(report: &Report, model: &ModelReport, card: Option<usize>, columns: &[&str]) -> Value {
    let rules: BTreeSet<String> = model.findings.iter().map(|finding| plain(&finding.rule)).collect();
    let worst = model.findings.iter().min_by_key(|finding| !finding.fails());
    json!({
        "id": card,
        "path": plain(&model.path),
        "class": plain(model.class.as_deref().unwrap_or_default()),
        "status": text::status(model.status),
        "rules": Vec::from_iter(rules).join(" "),
        "why": if card.is_none() { worst.map(text::message) } else { None },
        "cells": columns.iter().map(|name| cell(report, model, name)).collect::<Vec<_>>(),
    })
}

fn cell(report: &Report, model: &ModelReport, name: &str) -> Value {
    let Some(&value) = model.measures.get(name) else { return Value::Null };
    let unit = unit_of(name);
    let bounds = model.class.as_ref().and_then(|class| report.context.limits.get(class)?.get(name));
    json!({ "value": value, "shown": unit.show(value), "bar": bounds.map(|bounds| bar(value, bounds, unit)) })
}

fn bar(value: f64, bounds: &Bounds, unit: Unit) -> Value {
    let full = bounds.max.or(bounds.warn).or(bounds.min).unwrap_or(0.0);
    let share = if full > 0.0 { (value / full).clamp(0.0, 1.0) } else { f64::from(value > full) };
    let failing = Bounds { warn: None, ..*bounds };
    let state = if failing.breach(value).is_some() {
        "fail"
    } else if bounds.breach(value).is_some() {
        "warning"
    } else {
        "pass"
    };
    json!({ "percent": (share * 100.0) as u32, "state": state, "limit": text::limit(bounds, unit) })
}
