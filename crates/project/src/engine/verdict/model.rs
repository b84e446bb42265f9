//! The verdict on one model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use stages::stain::{self, HostComparison};
use stages::{Severity, Stage, determinism, ingest, registry};

use super::policy::{FindingPolicy, Owner};
use crate::config::{Class, Job};
use crate::engine::inventory::Entry;
use crate::error::Place;
use crate::report::{Finding, Limits, ModelReport, StageStatus, Status};
use crate::store::{Facts, Lock, Locked};

/// A report shows this many findings of one rule in one model. The last stands for the rest.
const MOST_SHOWN: usize = 20;

/// `build_findings` is what the audit found of the model's build step. It is `None` if no step was audited. The
/// report's measures are left for the caller to fill in.
pub(crate) fn report_model(
    policy: &FindingPolicy,
    entry: &Entry,
    facts: &Facts,
    lock: &Lock,
    build_findings: Option<&[stages::Finding]>,
) -> ModelReport {
    let verdict = ModelVerdict {
        policy,
        entry,
        facts,
        class: policy.config.class(&entry.classification),
        job: policy.config.job(&entry.path),
        is_audited: build_findings.is_some(),
        locked: lock.entry(&entry.path),
    };
    let lock_findings = verdict.compare_with_lock();
    let mut raw: Vec<&stages::Finding> = entry.classification.fault.as_deref().into_iter().collect();
    raw.extend(&facts.outcome.findings);
    raw.extend(&lock_findings);
    raw.extend(build_findings.unwrap_or_default());
    let mut findings = verdict.apply_policy(raw);

    // Only now is it known whether the config has excused the reason why a stage could not run.
    let skipped = verdict.apply_policy(&verdict.findings_for_skipped_stages(&findings));
    findings.splice(0..0, skipped);
    verdict.report(findings)
}

/// What the config makes of each of a model's raw findings, in their order. `None` for one whose rule is off.
pub(crate) fn apply_policy_to_each(
    policy: &FindingPolicy,
    entry: &Entry,
    raw: &[stages::Finding],
) -> Vec<Option<Finding>> {
    let class = policy.config.class(&entry.classification);
    let verdicts: Vec<_> = raw.iter().map(|raw| policy.apply(raw, Owner::Model(&entry.path), class, None)).collect();
    let mut findings: Vec<Finding> = verdicts.iter().flatten().cloned().collect();
    policy.apply_baseline(&entry.path, &mut findings);
    let mut findings = findings.into_iter();
    verdicts.into_iter().map(|verdict| verdict.and_then(|_| findings.next())).collect()
}

/// How a layer's host compares with the one that the lock recorded for that layer.
pub(super) fn compare_host(class: &Class, entry: &Entry, facts: &Facts, locked: Option<&Locked>) -> HostComparison {
    let (Some(host), Some(hash)) = (&entry.classification.host, &facts.host_hash) else {
        return HostComparison::NotAsked;
    };
    stain::compare_host(&class.rules, host, hash, locked.and_then(|locked| locked.host_blake3.as_deref()))
}

struct ModelVerdict<'a> {
    policy: &'a FindingPolicy<'a>,
    entry: &'a Entry,
    facts: &'a Facts,
    class: Option<&'a Class>,
    /// The build step that makes it.
    job: Option<&'a Job>,
    is_audited: bool,
    locked: Option<&'a Locked>,
}

impl ModelVerdict<'_> {
    /// The lock is no part of a model's facts, so these findings are made on every run.
    fn compare_with_lock(&self) -> Vec<stages::Finding> {
        let mut findings = Vec::new();
        let Some(class) = self.class else { return findings };
        if let HostComparison::Changed(finding) = self.compare_host() {
            findings.push(*finding);
        }
        if let Some(hash) = &self.facts.hash
            && self.facts.is_whole
        {
            let recorded = match self.locked {
                // An entry from before its class had a host cannot show that the host has changed.
                Some(locked) if self.facts.host_hash.is_some() && locked.host_blake3.is_none() => None,
                Some(locked) => Some(locked.blake3.as_str()),
                None => None,
            };
            findings.extend(determinism::against_lock(&class.rules, &self.entry.path, hash, recorded));
        }
        findings
    }

    fn compare_host(&self) -> HostComparison {
        match self.class {
            Some(class) => compare_host(class, self.entry, self.facts, self.locked),
            None => HostComparison::NotAsked,
        }
    }

    /// Severities, waivers and the baseline. The result is in the order of the stages, with errors first.
    fn apply_policy<'f>(&self, raw_findings: impl IntoIterator<Item = &'f stages::Finding>) -> Vec<Finding> {
        let path = &self.entry.path;
        let mut findings = Vec::new();
        for raw in raw_findings {
            let Some(mut finding) = self.policy.apply(raw, Owner::Model(path), self.class, self.set_at(raw)) else {
                continue;
            };
            if self.entry.only_warns {
                finding.severity = Severity::Warning;
            }
            if let Some(job) = self.job {
                point_at_build_step(&mut finding, job);
            }
            findings.push(finding);
        }
        findings.sort_by_cached_key(|finding| (registry::stage_of(&finding.rule), Reverse(finding.severity)));
        self.policy.apply_baseline(path, &mut findings);
        findings
    }

    /// The line of TOML that asks for a finding.
    fn set_at(&self, raw: &stages::Finding) -> Option<Place> {
        if let Some(class) = self.class
            && !raw.key.is_empty()
        {
            return Some(class.tree.nearest(&raw.key).blame().place());
        }
        if self.is_audited && registry::stage_of(&raw.rule) == Some(Stage::Determinism) {
            return Some(self.job?.origin.place());
        }
        None
    }

    /// A stage that could not run is no pass, even where the config has softened the finding that says why.
    fn findings_for_skipped_stages(&self, findings: &[Finding]) -> Vec<stages::Finding> {
        let status = Status::of(findings);
        if self.facts.host_is_lfs_pointer && status != Status::Fail {
            return vec![stages::Finding::new(&ingest::LFS_POINTER, "its host is behind a Git LFS pointer")];
        }
        if status != Status::Pass || findings.iter().any(|finding| registry::means_not_run(&finding.rule)) {
            return Vec::new();
        }
        let cause = "the model, its host or a texture cannot be read, though the config lets that pass";
        let skipped = Stage::ALL.iter().filter(|&&stage| self.asks_for(stage) && self.could_not_run(stage));
        skipped.map(|&stage| ingest::not_run(stage, cause)).collect()
    }

    fn asks_for(&self, stage: Stage) -> bool {
        if self.facts.outcome.not_applicable.contains(&stage) {
            return false;
        }
        stage == Stage::Ingest
            || (stage == Stage::Determinism && self.is_audited)
            || self.class.is_some_and(|class| class.rules.asks_for(stage))
    }

    fn could_not_run(&self, stage: Stage) -> bool {
        self.facts.outcome.not_run.contains(&stage) || (stage == Stage::Determinism && !self.facts.is_whole)
    }

    fn stage_status(&self, stage: Stage, findings: &[Finding]) -> StageStatus {
        let status = Status::of(findings.iter().filter(|finding| registry::stage_of(&finding.rule) == Some(stage)));
        if status == Status::Fail {
            StageStatus::Fail
        } else if !self.asks_for(stage) {
            StageStatus::Off
        } else if self.could_not_run(stage) {
            StageStatus::NotRun
        } else if stage == Stage::Stain && matches!(self.compare_host(), HostComparison::NotLocked) {
            // The model still passes. The project gets one warning for all such layers.
            StageStatus::NotRun
        } else if status == Status::Waived {
            StageStatus::Waived
        } else {
            StageStatus::Pass
        }
    }

    fn limits(&self) -> BTreeMap<String, Limits> {
        let mut limits = BTreeMap::new();
        for (name, bounds) in self.class.map(|class| self.policy.config.limits(class)).unwrap_or_default() {
            limits.insert(name, Limits { min: bounds.min, warn: bounds.warn, max: bounds.max });
        }
        limits
    }

    fn report(&self, findings: Vec<Finding>) -> ModelReport {
        let outcome = &self.facts.outcome;
        ModelReport {
            path: self.entry.path.clone(),
            class: self.class.map(|class| class.name.clone()),
            host: self.entry.classification.host.clone(),
            status: Status::of(&findings),
            blake3: self.facts.hash.clone(),
            stages: Stage::ALL.iter().map(|&stage| (stage, self.stage_status(stage, &findings))).collect(),
            measures: BTreeMap::new(),
            limits: if self.policy.shows_marks { Some(self.limits()) } else { None },
            passes: outcome.passage.as_ref().map(|passage| passage.passes.clone()),
            findings: if self.policy.keeps_repeats { findings } else { fold_repeats(findings) },
        }
    }
}

/// A change to a generated file is lost at the next build, so the help says where to make it.
fn point_at_build_step(finding: &mut Finding, job: &Job) {
    finding.fix = None;
    if registry::stage_of(&finding.rule) != Some(Stage::Determinism) && registry::is_excusable(&finding.rule) {
        let step = job.origin.place();
        finding.help = format!(
            "The build step at {step} makes this file: change its source or its options, and run `pipeline build`. {}",
            finding.help
        );
    }
}

fn fold_repeats(findings: Vec<Finding>) -> Vec<Finding> {
    if findings.len() <= MOST_SHOWN {
        return findings;
    }
    let mut shown: Vec<Finding> = Vec::new();
    // For each kind of finding, the indices of those that are shown.
    let mut kinds: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for finding in findings {
        let indices = kinds.entry((finding.rule.clone(), finding.severity, finding.waived)).or_default();
        let Some(&last) = indices.get(MOST_SHOWN - 1) else {
            indices.push(shown.len());
            shown.push(finding);
            continue;
        };
        shown[last].count += finding.count;
        if let (Some(kept), Some(more)) = (&mut shown[last].marks, finding.marks) {
            kept.triangles.extend(more.triangles);
            kept.segments.extend(more.segments);
        }
    }
    shown
}
