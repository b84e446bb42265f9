//! One page that works offline. The template escapes all that it is given.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use minijinja::Environment;
use minijinja::value::Serde;
use project::internal::Before;
use project::{Finding, ModelReport, Report, Status};
use serde_json::{Value, json};
use stages::measures::unit_of;
use stages::units::counted;

use crate::text::{self, plain};
use crate::{Pictures, budgets};

/// Past this many in one chapter, the rest are in the table alone.
const MOST_CARDS: usize = 200;

/// Repeats of a rule share one fix.
fn findings(all: &[Finding]) -> Vec<Value> {
    let is_alike = |a: &Finding, b: &Finding| {
        (&a.rule, a.severity, &a.help, &a.set_at, &a.reason) == (&b.rule, b.severity, &b.help, &b.set_at, &b.reason)
    };
    let group = |group: &[Finding]| {
        let first = &group[0];
        json!({
            "rule": plain(&first.rule),
            "level": text::level(first),
            "messages": group.iter().map(text::message).collect::<Vec<_>>(),
            "help": plain(&first.help),
            "set_at": first.set_at.as_ref().map(|place| plain(&place.to_string())),
            "reason": first.reason.as_deref().map(plain),
        })
    };
    let mut groups: Vec<&[Finding]> = all.chunk_by(is_alike).collect();
    groups.sort_by_key(|group| !group[0].fails());
    groups.into_iter().map(group).collect()
}

/// How many models each rule fails, the most first.
fn tally(report: &Report) -> Vec<Value> {
    let mut failed: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for model in &report.models {
        for finding in model.findings.iter().filter(|finding| finding.fails()) {
            failed.entry(&finding.rule).or_default().insert(&model.path);
        }
    }
    let mut failed = Vec::from_iter(failed);
    failed.sort_by_key(|(_, models)| Reverse(models.len()));
    failed
        .iter()
        .map(|(rule, models)| json!({ "rule": plain(rule), "models": counted(models.len(), "model") }))
        .collect()
}

fn before<'a>(report: &'a Report, model: &ModelReport) -> Option<&'a Before> {
    report.since.as_ref()?.before.get(&model.path)
}

fn card(report: &Report, id: usize, model: &ModelReport, pictures: Option<&Pictures>) -> Value {
    let encoded = |jpeg: &Option<Vec<u8>>| Some(base64::engine::general_purpose::STANDARD.encode(jpeg.as_ref()?));
    json!({
        "id": id,
        "path": plain(&model.path),
        "class": model.class.as_deref().map(plain),
        "status": text::status(model.status),
        "now": pictures.and_then(|pictures| encoded(&pictures.now)),
        "before": pictures.and_then(|pictures| encoded(&pictures.before)),
        "differences": before(report, model).map(|before| text::differences(model, before)),
        "findings": findings(&model.findings),
    })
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

/// With no card to link to, it shows the first of the worst findings itself.
fn row(report: &Report, model: &ModelReport, card: Option<usize>, columns: &[&str]) -> Value {
    let rules: BTreeSet<String> = model.findings.iter().map(|finding| plain(&finding.rule)).collect();
    json!({
        "id": card,
        "path": plain(&model.path),
        "class": plain(model.class.as_deref().unwrap_or_default()),
        "status": text::status(model.status),
        "rules": Vec::from_iter(rules).join(" "),
        "why": model.findings.iter().min_by_key(|finding| !finding.fails()).filter(|_| card.is_none()).map(text::message),
        "cells": columns.iter().map(|name| cell(report, model, name)).collect::<Vec<_>>(),
    })
}

pub(crate) fn render(report: &Report, pictures: &BTreeMap<String, Pictures>) -> String {
    let mut models: Vec<(usize, &ModelReport)> = report.models.iter().enumerate().collect();
    let rank = |model: &ModelReport| (model.status != Status::Fail, before(report, model).is_none());
    models.sort_by_key(|(_, model)| (rank(model), Reverse(model.status)));
    let mut carded = BTreeSet::new();
    let mut chapter = |title: &str, takes: &dyn Fn(&ModelReport) -> bool| {
        let taken = models.iter().filter(|(_, model)| takes(model));
        let shown = taken.clone().take(MOST_CARDS).inspect(|(id, _)| _ = carded.insert(*id));
        let cards: Vec<_> = shown.map(|&(id, model)| card(report, id, model, pictures.get(&model.path))).collect();
        json!({ "title": title, "count": taken.count(), "cards": cards })
    };
    let failing = chapter("Failures", &|model| model.status == Status::Fail);
    let changed = chapter("Other changed models", &|model| rank(model) == (true, false));
    let others = chapter("Waived and warned", &|model| rank(model) == (true, true) && !model.findings.is_empty());

    let limited: BTreeSet<&str> = report.context.limits.values().flat_map(BTreeMap::keys).map(String::as_str).collect();
    let measured: BTreeSet<&str> =
        report.models.iter().flat_map(|model| model.measures.keys()).map(String::as_str).collect();
    let mut columns: Vec<&str> = measured.into_iter().collect();
    columns.sort_by_key(|name| (*name != "triangles", !limited.contains(name)));
    let rows = models.iter().map(|(id, model)| row(report, model, carded.get(id).copied(), &columns));
    let since = report.since.iter();
    let page = json!({
        "verdict": text::verdict(report),
        "passed": report.passed(),
        "tally": tally(report),
        "findings": findings(&report.findings),
        "changes": since.clone().flat_map(|since| &since.changes).map(|change| plain(&change.message)).collect::<Vec<_>>(),
        "deleted": since.flat_map(|since| &since.deleted).map(|path| plain(path)).collect::<Vec<_>>(),
        "failing": failing,
        "changed": changed,
        "others": others,
        "columns": columns.iter().map(|name| plain(name)).collect::<Vec<_>>(),
        "rows": rows.collect::<Vec<_>>(),
        "style": include_str!("page.css"),
        "script": include_str!("table.js"),
    });
    // The name's ending turns escaping on.
    Environment::new()
        .render_named_str("page.html", include_str!("page.html"), Serde(page))
        .expect("the template is valid")
}
