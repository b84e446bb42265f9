//! The baseline: today's failures, recorded so that only new or worse ones fail.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use stages::{Worse, registry};

use super::toml_file;
use crate::config::tree::toml_string;
use crate::error::Error;
use crate::fs::FileSource;
use crate::paths::to_nfc;
use crate::report::Finding;

const COMMAND: &str = "pipeline baseline";

/// The failing findings that share one fingerprint.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Failure {
    /// Empty for a finding of no one model.
    pub(crate) path: String,
    pub(crate) rule: String,
    count: usize,
    worst: Option<f64>,
    /// What each of the others measured, from the next worst on. Where it is absent, each may be as bad as `worst`.
    #[serde(default)]
    others: Vec<f64>,
    /// What they are about, such as the files that are missing. Where it is absent, they may be about anything.
    #[serde(default)]
    about: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Baseline {
    #[serde(default, rename = "version")]
    _version: u32,
    /// By fingerprint.
    #[serde(default, rename = "failure")]
    pub(crate) failures: BTreeMap<String, Failure>,
}

impl Baseline {
    pub(crate) fn read(files: &dyn FileSource, path: &str) -> Result<Self, Error> {
        toml_file::read(files, path, COMMAND)
    }

    pub(crate) fn has_conflict(files: &dyn FileSource, path: &str) -> Result<bool, Error> {
        Ok(toml_file::read_if_conflicted(files, path)?.is_some())
    }

    /// Waives each recorded failure among the findings of one model, unless it has spread or grown.
    ///
    /// `owner` is the model's path, or empty for the findings of no one model.
    pub(crate) fn excuse(&self, owner: &str, findings: &mut [Finding]) {
        for (fingerprint, indices) in failures_by_fingerprint(findings) {
            let Some(recorded) = self.failures.get(&fingerprint) else { continue };
            // A reviewer reads an entry's path and rule, so it must excuse nothing else, whatever its fingerprint.
            if to_nfc(&recorded.path) != to_nfc(owner) || recorded.rule != findings[indices[0]].rule {
                continue;
            }
            let count: usize = indices.iter().map(|&index| findings[index].count).sum();
            for (rank, index) in indices.into_iter().enumerate() {
                let finding = &mut findings[index];
                if let Some(why) = recorded.why_not_excused(finding, rank, count) {
                    finding.message += &format!(" ({why})");
                } else {
                    finding.waived = true;
                    finding.reason = Some("It is in the baseline.".into());
                }
            }
        }
    }

    /// Records the failures among the findings of one model.
    pub(crate) fn record(&mut self, owner: &str, findings: &[Finding]) {
        for (fingerprint, indices) in failures_by_fingerprint(findings) {
            let group: Vec<&Finding> = indices.iter().map(|&index| &findings[index]).collect();
            let mut measured = group.iter().filter_map(|finding| finding.measured);
            let failure = Failure {
                path: owner.into(),
                rule: group[0].rule.clone(),
                count: group.iter().map(|finding| finding.count).sum(),
                worst: measured.next(),
                others: measured.collect(),
                about: group.iter().filter_map(|finding| Some(to_nfc(finding.detail.as_ref()?).into())).collect(),
            };
            self.failures.insert(fingerprint, failure);
        }
    }

    pub(crate) fn to_toml(&self) -> String {
        let mut entries: Vec<_> = self.failures.iter().collect();
        entries.sort_by_key(|(_, failure)| (&failure.path, &failure.rule));
        let mut text = toml_file::head(COMMAND);
        for (fingerprint, failure) in entries {
            text += &format!("\n[failure.{}]\n", toml_string(fingerprint));
            text += &format!("path = {}\n", toml_string(&failure.path));
            text += &format!("rule = {}\n", toml_string(&failure.rule));
            text += &format!("count = {}\n", failure.count);
            if let Some(worst) = failure.worst {
                text += &format!("worst = {worst:?}\n");
            }
            if !failure.others.is_empty() {
                text += &format!("others = {:?}\n", failure.others);
            }
            if !failure.about.is_empty() {
                let about: Vec<String> = failure.about.iter().map(|detail| toml_string(detail)).collect();
                text += &format!("about = [{}]\n", about.join(", "));
            }
        }
        text
    }
}

impl Failure {
    /// `rank` is 0 for the worst finding with this fingerprint, and `count` is the sum of all their counts.
    fn why_not_excused(&self, finding: &Finding, rank: usize, count: usize) -> Option<String> {
        if count > self.count {
            return Some(format!("there are {count} now, and the baseline allows {}", self.count));
        }
        if let Some(detail) = &finding.detail
            && !self.about.is_empty()
            && !self.about.contains(&*to_nfc(detail))
        {
            return Some("the baseline has another fault of this kind, and not this one".into());
        }
        // The worst of today is held to the worst that was recorded, the second to the second, and so on.
        let allowed = match rank {
            0 => self.worst?,
            _ => self.others.get(rank - 1).or(self.others.last()).copied().or(self.worst)?,
        };
        if finding.is_worse_than(allowed) {
            return Some(format!("worse than the {} in the baseline", finding.unit.show(allowed)));
        }
        None
    }
}

/// The indices of the findings that a baseline can hold, with the worst of each fingerprint first.
fn failures_by_fingerprint(findings: &[Finding]) -> BTreeMap<String, Vec<usize>> {
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, finding) in findings.iter().enumerate() {
        if finding.fails() && registry::is_excusable(&finding.rule) {
            groups.entry(finding.fingerprint.clone()).or_default().push(index);
        }
    }
    for indices in groups.values_mut() {
        indices.sort_by(|&a, &b| badness(&findings[b]).total_cmp(&badness(&findings[a])));
    }
    groups
}

fn badness(finding: &Finding) -> f64 {
    match (finding.measured, finding.worse) {
        (Some(measured), Worse::More) => measured,
        (Some(measured), Worse::Less) => -measured,
        (None, _) => f64::NEG_INFINITY,
    }
}
