//! One model's part of the page: its pictures, what changed, and its findings.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use project::{Finding, ModelReport, Report};
use serde_json::{Value, json};

use crate::options::Attachments;
use crate::text::{self, Level, plain};

pub(super) fn model(report: &Report, model: &ModelReport, id: usize, attachments: &Attachments) -> Value {
    let attachment = attachments.get(&model.path);
    let encoded = |jpeg: &Option<Vec<u8>>| jpeg.as_ref().map(|jpeg| BASE64_STANDARD.encode(jpeg));
    json!({
        "id": id,
        "path": plain(&model.path),
        "class": model.class.as_deref().map(plain),
        "status": text::status(model.status),
        "picture": attachment.and_then(|attachment| encoded(&attachment.picture)),
        "comparison": attachment.and_then(|attachment| encoded(&attachment.comparison)),
        "changes": text::model_changes(report, model, attachments),
        "findings": findings(&model.findings),
    })
}

/// Failures first. Repeats of a rule share one fix.
pub(super) fn findings(findings: &[Finding]) -> Vec<Value> {
    let findings = text::grouped(findings);
    let mut runs: Vec<&[Cow<Finding>]> = findings.chunk_by(|a, b| shares_advice(a, b)).collect();
    runs.sort_by_key(|run| !run[0].fails());
    let mut shown = Vec::new();
    for run in runs {
        let first = &run[0];
        shown.push(json!({
            "rule": plain(&first.rule),
            "level": Level::of(first).name(),
            "messages": run.iter().map(|finding| text::message(finding)).collect::<Vec<_>>(),
            "help": plain(&first.help),
            "set_at": first.set_at.as_ref().map(|place| plain(&place.to_string())),
            "reason": first.reason.as_deref().map(plain),
        }));
    }
    shown
}

fn shares_advice(a: &Finding, b: &Finding) -> bool {
    a.rule == b.rule && a.severity == b.severity && a.help == b.help && a.set_at == b.set_at && a.reason == b.reason
}
