//! One page that works offline. The template escapes all that it is given.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use minijinja::Environment;
use minijinja::value::Serde;
use project::{Finding, ModelReport, Report, Status};
use serde_json::{Value, json};
use stages::measures::unit_of;

use crate::text::{self, plain};
use crate::{Pictures, budgets};

/// Past this many, the rest are in the table alone.
const MOST_CARDS: usize = 300;

fn findings(all: &[Finding]) -> Vec<Value> {
    let finding = |one: &Finding| {
        let (set_at, reason) =
            (one.set_at.as_ref().map(|place| plain(&place.to_string())), one.reason.as_deref().map(plain));
        json!({ "rule": plain(&one.rule), "level": text::level(one), "message": text::message(one), "help": plain(&one.help), "set_at": set_at, "reason": reason })
    };
    all.iter().map(finding).collect()
}

fn cell(report: &Report, model: &ModelReport, name: &str) -> Value {
    let Some(&value) = model.measures.get(name) else { return Value::Null };
    let (unit, bounds) =
        (unit_of(name), model.class.as_ref().and_then(|class| report.context.limits.get(class)?.get(name)));
    let bar = bounds.map(|bounds| {
        let full = bounds.max.or(bounds.warn).or(bounds.min).unwrap_or(0.0);
        let percent =
            if full > 0.0 { (value / full * 100.0).clamp(0.0, 100.0) } else { 100.0 * f64::from(value > full) };
        let state = bounds.breach(value).map_or("pass", |breach| if breach.key == "warn" { "warning" } else { "fail" });
        json!({ "percent": percent as u32, "state": state, "limit": budgets::limit(bounds, unit) })
    });
    json!({ "value": value, "shown": unit.show(value), "bar": bar })
}

pub(crate) fn render(report: &Report, pictures: &BTreeMap<String, Pictures>) -> String {
    let before = |model: &ModelReport| report.since.as_ref()?.before.get(&model.path);
    let mut models: Vec<(usize, &ModelReport)> = report.models.iter().enumerate().collect();
    models.sort_by_key(|(_, model)| {
        (model.status != Status::Fail, before(model).is_none(), std::cmp::Reverse(model.status))
    });
    let noted: Vec<_> =
        models.iter().filter(|(_, model)| !model.findings.is_empty() || before(model).is_some()).collect();
    let card = |&&(id, model): &&(usize, &ModelReport)| {
        let picture = |pick: fn(&Pictures) -> &Option<Vec<u8>>| {
            Some(base64::engine::general_purpose::STANDARD.encode(pick(pictures.get(&model.path)?).as_ref()?))
        };
        json!({
            "id": id, "path": plain(&model.path), "class": model.class.as_deref().map(plain), "status": text::status(model.status),
            "now": picture(|pictures| &pictures.now), "before": picture(|pictures| &pictures.before),
            "differences": before(model).map(|before| text::differences(model, before)), "findings": findings(&model.findings),
        })
    };
    let (first, rest): (Vec<_>, Vec<_>) =
        noted.iter().take(MOST_CARDS).partition(|(_, model)| model.status == Status::Fail || before(model).is_some());
    let carded: BTreeSet<usize> = noted.iter().take(MOST_CARDS).map(|(id, _)| *id).collect();
    let limited: BTreeSet<&str> = report.context.limits.values().flat_map(BTreeMap::keys).map(String::as_str).collect();
    let measured: BTreeSet<&str> =
        report.models.iter().flat_map(|model| model.measures.keys()).map(String::as_str).collect();
    let mut columns: Vec<&str> = measured.into_iter().collect();
    columns.sort_by_key(|name| (*name != "triangles", !limited.contains(name)));
    let row = |&(id, model): &(usize, &ModelReport)| {
        let rules: BTreeSet<String> = model.findings.iter().map(|finding| plain(&finding.rule)).collect();
        json!({
            "id": carded.contains(&id).then_some(id), "path": plain(&model.path), "class": plain(model.class.as_deref().unwrap_or_default()),
            "status": text::status(model.status), "rules": Vec::from_iter(rules).join(" "),
            "cells": columns.iter().map(|name| cell(report, model, name)).collect::<Vec<_>>(),
        })
    };
    let page = json!({
        "verdict": text::verdict(report), "passed": report.passed(), "findings": findings(&report.findings),
        "changes": report.since.iter().flat_map(|since| &since.changes).map(|change| plain(&change.message)).collect::<Vec<_>>(),
        "first": first.iter().map(card).collect::<Vec<_>>(), "rest": rest.iter().map(card).collect::<Vec<_>>(),
        "uncarded": noted.len().saturating_sub(MOST_CARDS), "columns": columns.iter().map(|name| plain(name)).collect::<Vec<_>>(),
        "rows": models.iter().map(row).collect::<Vec<_>>(), "style": include_str!("page.css"), "script": include_str!("table.js"),
    });
    // The name's ending turns escaping on.
    Environment::new()
        .render_named_str("page.html", include_str!("page.html"), Serde(page))
        .expect("the template is valid")
}
