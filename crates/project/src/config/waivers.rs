use std::time::{SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::Deserialize;
use stages::units::{Amount, Unit};

use super::read::read;
use super::tree::Node;
use super::values::{Glob, RuleName, any_matches};
use crate::error::Mistake;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Written {
    /// Globs of the models that it excuses.
    paths: Vec<Glob>,
    /// A rule, or a family as in `spec/*`.
    rule: RuleName,
    /// Why the fault is allowed.
    reason: String,
    /// Measured past this, the finding fails again.
    up_to: Option<Amount>,
    /// The last day on which it holds, in UTC, as in 2027-03-01.
    until: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Waiver {
    pub(crate) node: Node,
    paths: Vec<Glob>,
    pub(crate) rule: RuleName,
    pub(crate) reason: String,
    up_to: Option<f64>,
    /// The day that it ended on, if that is past.
    ended: Option<String>,
}

pub(super) fn resolve(list: Option<&Node>, mistakes: &mut Vec<Mistake>) -> Vec<Waiver> {
    let today = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() / 86_400) as i64;
    let nodes = super::tables(list, "waive", mistakes);
    let waiver = |node: &Node| {
        let written: Written = read(node, &[], mistakes)?;
        let mut blame = |key: &str, why: String| mistakes.push(node.nearest(&[key]).origin.mistake(why));
        if written.reason.trim().is_empty() {
            blame("reason", "a waiver needs a reason".into());
        }
        let up_to = written
            .up_to
            .and_then(|amount| amount.fixed(unit(&written.rule.0)).map_err(|why| blame("up_to", why)).ok());
        let ended = written.until.filter(|date| {
            let day = day_number(date)
                .ok_or_else(|| blame("until", format!("`{date}` is not a day: write it as 2027-03-01")));
            day.is_ok_and(|day| day < today)
        });
        Some(Waiver {
            node: node.clone(),
            paths: written.paths,
            rule: written.rule,
            reason: written.reason,
            up_to,
            ended,
        })
    };
    nodes.into_iter().filter_map(waiver).collect()
}

fn unit(rule: &str) -> Unit {
    match rule.split_once('/') {
        Some(("budget", measure)) => stages::measures::unit_of(measure),
        Some(("floating" | "origin" | "clearance", _) | (_, "off-grid")) => Unit::Metres,
        Some((_, "host-repainted")) => Unit::Share,
        _ => Unit::Count,
    }
}

/// Days since 1970.
fn day_number(date: &str) -> Option<i64> {
    let date = date.parse::<toml::value::Datetime>().ok()?.date?;
    // Counted from March, so that a leap day ends its year.
    let (year, month) = (i64::from(date.year) - i64::from(date.month < 3), (i64::from(date.month) + 9) % 12);
    Some(year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + i64::from(date.day) - 719_469)
}

impl Waiver {
    pub(crate) fn names(&self, path: &str) -> bool {
        any_matches(&self.paths, path)
    }

    /// Why it no longer excuses a finding that it is aimed at.
    pub(crate) fn lapse(&self, finding: &crate::Finding) -> Option<String> {
        let outgrown = self.up_to.filter(|&up_to| finding.is_worse_than(up_to));
        let ended = self.ended.as_ref().map(|day| format!("its waiver ended on {day}"));
        ended.or(outgrown.map(|up_to| format!("its waiver holds only up to {}", unit(&finding.rule).show(up_to))))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn days_are_counted_from_1970() {
        let days = ["1970-01-01", "2000-02-29", "2027-03-01", "2027-02-30", "01/03/2027"].map(super::day_number);
        assert_eq!(days, [Some(0), Some(11_016), Some(20_878), None, None]);
    }
}
