//! Today's failures, recorded so that only new or worse ones fail.

use std::collections::BTreeMap;

use serde::Deserialize;
use stages::{Stage, ingest, registry};

use crate::check::{self, CheckOptions};
use crate::config::Shelf;
use crate::config::tree::quoted;
use crate::config::values::composed;
use crate::error::{Error, Mistake};
use crate::{Finding, Project, disk, stored};

const REMEDY: &str = "pipeline baseline";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Failure {
    /// Empty for a finding of no one model.
    pub(crate) path: String,
    pub(crate) rule: String,
    count: usize,
    worst: Option<f64>,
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

fn can_hold(finding: &Finding) -> bool {
    finding.fails() && finding.rule != ingest::LFS_POINTER.name
}

impl Baseline {
    pub(crate) fn read(shelf: &dyn Shelf, path: &str) -> Result<Self, Error> {
        stored::source(shelf, path)?.map_or(Ok(Self::default()), |source| stored::parse(&source, REMEDY))
    }

    /// From wherever the project's rules come.
    pub(crate) fn of(project: &Project) -> Result<Self, Error> {
        let disk = project.disk();
        Self::read(project.rules_commit.as_ref().map_or(&disk as &dyn Shelf, |commit| commit), &project.config.baseline)
    }

    /// Waives each recorded failure among the findings of one model, unless it has spread or grown.
    pub(crate) fn excuse(&self, owner: &str, findings: &mut [Finding]) {
        // A reviewer reads an entry's path and rule, so it must excuse nothing else, whatever its fingerprint.
        let entry = |finding: &Finding| {
            self.failures
                .get(&finding.fingerprint)
                .filter(|failure| composed(&failure.path) == composed(owner) && failure.rule == finding.rule)
        };
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for finding in findings.iter().filter(|finding| can_hold(finding) && entry(finding).is_some()) {
            *counts.entry(finding.fingerprint.clone()).or_default() += finding.count;
        }
        for finding in findings.iter_mut().filter(|finding| can_hold(finding)) {
            let Some((recorded, &count)) = entry(finding).zip(counts.get(&finding.fingerprint)) else {
                continue;
            };
            if count > recorded.count {
                finding.message += &format!(" (there are {count} now, and the baseline allows {})", recorded.count);
            } else if let Some(worst) = recorded.worst.filter(|&worst| finding.is_worse_than(worst)) {
                finding.message += &format!(" (worse than the {worst} in the baseline)");
            } else {
                (finding.waived, finding.reason) = (true, Some("It is in the baseline.".into()));
            }
        }
    }

    fn record(&mut self, path: &str, finding: &Finding) {
        let new = Failure { path: path.into(), rule: finding.rule.clone(), count: 0, worst: finding.measured };
        let failure = self.failures.entry(finding.fingerprint.clone()).or_insert(new);
        failure.count += finding.count;
        if failure.worst.is_some_and(|worst| finding.measured.is_some() && finding.is_worse_than(worst)) {
            failure.worst = finding.measured;
        }
    }

    fn spell(&self) -> String {
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|(_, failure)| (&failure.path, &failure.rule));
        let entry = |(fingerprint, failure): (&String, &Failure)| {
            let worst = failure.worst.map(|worst| format!("worst = {worst:?}\n")).unwrap_or_default();
            let (path, rule) = (quoted(&failure.path), quoted(&failure.rule));
            format!(
                "[failure.{}]\npath = {path}\nrule = {rule}\ncount = {}\n{worst}",
                quoted(fingerprint),
                failure.count
            )
        };
        stored::spell(REMEDY, failures.into_iter().map(entry))
    }
}

#[derive(Debug)]
pub struct BaselineUpdate {
    pub path: String,
    pub entries: usize,
    pub dropped: usize,
}

/// With `prune`, it adds nothing: it drops what is fixed, and tightens what has got better.
pub fn baseline(project: &Project, prune: bool, options: &CheckOptions) -> Result<BaselineUpdate, Error> {
    let _turn = disk::take_turn(&project.root)?;
    let path = project.config.baseline.clone();
    let is_torn = stored::source(&project.disk(), &path)?.is_some_and(|source| stored::has_conflict(&source));
    let old = if is_torn && !prune { Baseline::default() } else { Baseline::of(project)? };
    let (report, facts) = check::on_threads(options.jobs, || check::run(project, options, Some(Baseline::default())))?;

    let mut new = Baseline::default();
    let groups =
        report.models.iter().map(|model| (model.path.as_str(), &model.findings)).chain([("", &report.findings)]);
    for (owner, findings) in groups {
        if findings.iter().any(|finding| finding.rule == ingest::LFS_POINTER.name) {
            return Err(Mistake::new(format!("{owner} is behind a Git LFS pointer, so its failures are not known"))
                .helping("run `git lfs pull`")
                .into());
        }
        let mut excused = findings.clone();
        old.excuse(owner, &mut excused);
        findings.iter().filter(|finding| can_hold(finding)).for_each(|finding| new.record(owner, finding));
        for finding in excused.iter().filter(|finding| prune && can_hold(finding)) {
            match old.failures.get(&finding.fingerprint) {
                Some(recorded) => new.failures.insert(finding.fingerprint.clone(), recorded.clone()),
                None => new.failures.remove(&finding.fingerprint),
            };
        }
    }
    // A failure whose rule could not run today is not known to be fixed.
    let is_unknown = |failure: &Failure| match facts.get(&failure.path) {
        Some(facts) => registry::stage_of(&failure.rule).is_some_and(|stage| {
            facts.outcome.not_run.contains(&stage)
                || (!facts.is_whole && [Stage::Ingest, Stage::Determinism].contains(&stage))
        }),
        None => failure.path.is_empty() && report.findings.iter().any(|finding| finding.rule.ends_with("/not-run")),
    };
    for (fingerprint, failure) in old.failures.iter().filter(|(_, failure)| prune && is_unknown(failure)) {
        new.failures.insert(fingerprint.clone(), failure.clone());
    }
    disk::write_atomically(&disk::writable(&project.root, &path)?, new.spell().as_bytes())?;
    let dropped = old.failures.keys().filter(|fingerprint| !new.failures.contains_key(*fingerprint)).count();
    Ok(BaselineUpdate { path, entries: new.failures.len(), dropped })
}
