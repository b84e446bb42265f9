//! One page that works offline. The template escapes all that it is given.

mod card;
mod table;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use minijinja::Environment;
use minijinja::value::Serde;
use project::{ModelReport, Report, Status};
use serde_json::{Value, json};
use stages::units::counted;

use crate::options::Attachments;
use crate::text::{self, plain};

/// Past this many in one chapter, the rest are in the table alone.
const MAX_CARDS: usize = 200;

/// Where a model's card goes. The table has them in this order too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Chapter {
    Failing,
    Changed,
    WaivedOrWarned,
    /// It gets no card.
    Sound,
}

struct Entry<'a> {
    model: &'a ModelReport,
    chapter: Chapter,
    has_changed: bool,
    /// The number in its card's anchor.
    card: Option<usize>,
}

pub(crate) fn render(report: &Report, attachments: &Attachments) -> String {
    let entries = entries(report);
    let chapter = |title: &str, chapter: Chapter| {
        let members: Vec<&Entry> = entries.iter().filter(|entry| entry.chapter == chapter).collect();
        let cards = members.iter().filter_map(|entry| Some(card::model(report, entry.model, entry.card?, attachments)));
        json!({ "title": title, "count": members.len(), "cards": cards.collect::<Vec<_>>() })
    };
    let columns = table::columns(report);
    let rows: Vec<Value> = entries.iter().map(|entry| table::row(report, entry.model, entry.card, &columns)).collect();
    let outcome = match (report.passed(), text::loosens_gate(report)) {
        (false, _) => "fail",
        (true, true) => "loosened",
        (true, false) => "pass",
    };
    let since = report.since.as_ref();
    let page = json!({
        "verdict": text::verdict(report),
        "outcome": outcome,
        "tally": tally(report),
        "findings": card::findings(&report.findings),
        "loosened": text::loosens_gate(report),
        "passes_by_loosening": all_plain(text::passes_by_loosening(report)),
        "changes": all_plain(since.iter().flat_map(|since| &since.changes).map(|change| &change.message)),
        "deleted": all_plain(since.iter().flat_map(|since| &since.deleted)),
        "failing": chapter("Failures", Chapter::Failing),
        "changed": chapter(if report.summary.fail > 0 { "Other changed models" } else { "Changed models" }, Chapter::Changed),
        "others": chapter("Waived and warned", Chapter::WaivedOrWarned),
        "columns": columns.iter().map(|name| plain(name)).collect::<Vec<_>>(),
        "rows": rows,
        "style": include_str!("page.css"),
        "script": include_str!("table.js"),
    });
    // The name's ending turns escaping on.
    Environment::new()
        .render_named_str("page.html", include_str!("page.html"), Serde(page))
        .expect("the template is valid")
}

fn all_plain<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    texts.into_iter().map(|text| plain(text)).collect()
}

/// Every model, in the order of the page.
fn entries(report: &Report) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (index, model) in report.models.iter().enumerate() {
        let has_changed = report.since.as_ref().is_some_and(|since| since.before.contains_key(&model.path));
        let chapter = if model.status == Status::Fail {
            Chapter::Failing
        } else if has_changed {
            Chapter::Changed
        } else if !model.findings.is_empty() {
            Chapter::WaivedOrWarned
        } else {
            Chapter::Sound
        };
        entries.push(Entry { model, chapter, has_changed, card: Some(index) });
    }
    entries.sort_by_key(|entry| (entry.chapter, !entry.has_changed, Reverse(entry.model.status)));
    for members in entries.chunk_by_mut(|a, b| a.chapter == b.chapter) {
        let carded = if members[0].chapter == Chapter::Sound { 0 } else { MAX_CARDS };
        for entry in members.iter_mut().skip(carded) {
            entry.card = None;
        }
    }
    entries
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
