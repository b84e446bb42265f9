//! `[[waive]]`: faults that are allowed, each with its reason.

use std::collections::HashMap;

use chrono::{NaiveDate, Utc};
use schemars::JsonSchema;
use serde::Deserialize;
use stages::registry;
use stages::units::Amount;

use super::read::read;
use super::tree::Node;
use super::values::{Glob, RuleName, any_matches};
use crate::error::Mistake;
use crate::paths::{ancestors, to_nfc, with_lowercase_extension};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Written {
    /// Globs of the models that it excuses.
    paths: Vec<Glob>,
    /// A rule, or a family as in `spec/*`.
    rule: RuleName,
    /// Why the fault is allowed.
    reason: String,
    /// Measured past this, the finding fails again. It takes the finding's units, as in "5 mm" or "40 MB".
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
    pub(crate) up_to: Option<Amount>,
    /// Its last day, if that is past.
    pub(crate) ended_on: Option<NaiveDate>,
}

impl Waiver {
    pub(crate) fn names(&self, path: &str) -> bool {
        any_matches(&self.paths, path)
    }
}

/// The waivers in the order written. They are indexed by path, since there may be one for every model.
#[derive(Debug, Default)]
pub(crate) struct Waivers {
    pub(crate) all: Vec<Waiver>,
    /// Under each file or folder, the waivers that can name something in it.
    by_base_path: HashMap<String, Vec<usize>>,
}

impl Waivers {
    /// The indices of the waivers that name a path, in order.
    pub(crate) fn naming(&self, path: &str) -> Vec<usize> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let composed = to_nfc(path);
        let lowercase = with_lowercase_extension(&composed);
        let mut found: Vec<usize> = Vec::new();
        for base in ancestors(&composed).chain([lowercase.as_ref()]) {
            found.extend(self.by_base_path.get(base).into_iter().flatten());
        }
        found.sort_unstable();
        found.dedup();
        found.retain(|&index| self.all[index].names(path));
        found
    }

    fn push(&mut self, waiver: Waiver) {
        for glob in &waiver.paths {
            self.by_base_path.entry(glob.base().into()).or_default().push(self.all.len());
        }
        self.all.push(waiver);
    }
}

pub(super) fn resolve(list: Option<&Node>, mistakes: &mut Vec<Mistake>) -> Waivers {
    let mut waivers = Waivers::default();
    let Some(list) = list else { return waivers };
    let today = Utc::now().date_naive();
    for node in list.tables_in_list("waive", mistakes) {
        let Some(written) = read::<Written>(node, &[], mistakes) else { continue };
        if written.reason.trim().is_empty() {
            mistakes.push(node.blame_key("reason").mistake("a waiver needs a reason"));
        }
        if let Some(amount) = &written.up_to
            && let Err(message) = amount.check_units(&registry::units_of(&written.rule.0))
        {
            mistakes.push(node.blame_key("up_to").mistake(message));
        }
        let mut ended_on = None;
        if let Some(until) = &written.until {
            match parse_day(until) {
                Some(last_day) if last_day < today => ended_on = Some(last_day),
                Some(_) => {}
                None => {
                    let message = format!("`{until}` is not a day: write it as 2027-03-01");
                    mistakes.push(node.blame_key("until").mistake(message));
                }
            }
        }
        let Written { paths, rule, reason, up_to, until: _ } = written;
        waivers.push(Waiver { node: node.clone(), paths, rule, reason, up_to, ended_on });
    }
    waivers
}

/// The day of a TOML date, which may also have a time.
fn parse_day(text: &str) -> Option<NaiveDate> {
    let date = text.parse::<toml::value::Datetime>().ok()?.date?;
    NaiveDate::from_ymd_opt(date.year.into(), date.month.into(), date.day.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_day_in_toml_form_is_read() {
        let leap_day = NaiveDate::from_ymd_opt(2000, 2, 29);
        assert_eq!(["2000-02-29", "2000-02-29T23:00:00Z"].map(parse_day), [leap_day; 2]);
        assert_eq!(["2027-02-30", "01/03/2027", "27-03-01"].map(parse_day), [None; 3]);
    }
}
