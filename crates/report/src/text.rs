//! Text from users' files, made safe to print, and the wording that formats share.

use project::internal::{Before, BeforeState};
use project::{Finding, ModelReport, Report, Severity, Status, Summary};
use stages::measures::unit_of;
use stages::units::{counted, number};

fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out what would start a new line, steer a terminal or a CI runner, or reverse the reading order.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) });
    shown.replace("##[", "## [").replace("##vso[", "## vso[")
}

/// The same JSON, as safe to print as [`plain`] text. Its writer has already escaped what is under a space.
pub(crate) fn inert_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    let mut copied = 0;
    for (at, active) in json.match_indices(|c| c > '~' && is_active(c)) {
        shown += &json[copied..at];
        shown.extend(active.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        copied = at + active.len();
    }
    (shown + &json[copied..]).replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
}

/// Columns padded to their widest cell. Those from `first_number` on are aligned right.
pub fn table(rows: &[Vec<String>], first_number: usize) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns)
        .map(|n| rows.iter().filter_map(|row| row.get(n)).map(|cell| cell.chars().count()).max().unwrap_or(0))
        .collect();
    let cell = |(n, (cell, &width)): (usize, (&String, &usize))| {
        if n < first_number { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    rows.iter()
        .map(|row| {
            let line = row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ");
            // GitHub obeys a line of the log that starts with `::`, however it is indented.
            format!("{}{}\n", if line.trim_start().starts_with("::") { " \\" } else { "  " }, line.trim_end())
        })
        .collect()
}

/// As in `56 models: 52 pass, 4 fail`.
pub fn verdict(report: &Report) -> String {
    let Summary { models, pass, fail, waived, .. } = report.summary;
    let show = |count: usize| number(count as f64, 0);
    let mut line = format!("{}: {} pass, {} fail", counted(models, "model"), show(pass), show(fail));
    if models == 0 && report.since.is_some() {
        line = "0 models: none is affected by the change".into();
    }
    if waived > 0 {
        line += &format!(", {} waived", show(waived));
    }
    match report.findings.iter().filter(|finding| finding.fails()).count() {
        0 => line,
        failing => format!("{line}; {} over the whole project", counted(failing, "failure")),
    }
}

pub(crate) fn status(status: Status) -> &'static str {
    match status {
        Status::Pass => "pass",
        Status::Waived => "waived",
        _ => "fail",
    }
}

pub(crate) fn level(finding: &Finding) -> &'static str {
    match finding.severity {
        _ if finding.waived => "waived",
        Severity::Error => "error",
        _ => "warning",
    }
}

/// What is wrong, with its place in the file and its repeats.
pub(crate) fn message(finding: &Finding) -> String {
    let is_about_json = finding.node.is_none() && !finding.rule.starts_with("budget/");
    let pointer = finding
        .pointer
        .as_ref()
        .filter(|pointer| is_about_json && !pointer.is_empty())
        .map(|pointer| format!(", at {pointer}"));
    let more = (finding.count > 1).then(|| format!(" (and {} more like it)", number((finding.count - 1) as f64, 0)));
    plain(&format!("{}{}{}", finding.message, pointer.unwrap_or_default(), more.unwrap_or_default()))
}

/// The message, the fix and the TOML line, each on a line of its own.
pub(crate) fn in_full(finding: &Finding) -> String {
    let set_at =
        finding.set_at.as_ref().map(|place| format!("\nSet at {}.", plain(&place.to_string()))).unwrap_or_default();
    format!("{}\n{}{set_at}", message(finding), plain(&finding.help))
}

/// The measures that differ, as in `triangles 1,840 → 2,312, +26%`, or why they cannot be compared.
pub(crate) fn differences(model: &ModelReport, before: &Before) -> Vec<String> {
    let difference = |(name, &now): (&String, &f64)| {
        let (unit, was) = (unit_of(name), *before.measures.get(name)?);
        let change = (now - was) / was * 100.0;
        // A share of next to nothing, or of a height under the origin, would only alarm.
        let share = if was < 0.001 || now < 0.0 {
            String::new()
        } else {
            format!(
                ", {}{}%",
                if change < 0.0 { "-" } else { "+" },
                number(change.abs(), usize::from(change.abs() < 1.0))
            )
        };
        (unit.show(was) != unit.show(now))
            .then(|| format!("{} {} → {}{share}", plain(name), unit.show(was), unit.show(now)))
    };
    let mut measures = Vec::from_iter(&model.measures);
    measures.sort_by_key(|(name, _)| *name != "triangles");
    let found: Vec<String> = measures.into_iter().filter_map(difference).collect();
    let note = match before.state {
        BeforeState::Measured if !found.is_empty() => return found,
        BeforeState::Measured if model.measures.is_empty() => "it cannot be measured now".into(),
        BeforeState::Measured => "no measure changed".into(),
        BeforeState::New => model
            .measures
            .get("triangles")
            .map_or("new".into(), |&count| format!("new, with {}", counted(count as usize, "triangle"))),
        BeforeState::LfsNotFetched => {
            "not compared: the old version is in Git LFS and has not been fetched with `git lfs fetch`".into()
        }
        _ => "not compared: the old version cannot be read".into(),
    };
    vec![note]
}
