//! From facts to a report: the lock, severities, waivers and the baseline are applied here, afresh on every run.

mod across;
mod rooms;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use stages::{Severity, Stage, determinism, ingest, registry, stain};

pub(crate) use self::across::{Across, Scope};
use crate::baseline::Baseline;
use crate::config::Class;
use crate::config::values::{Level, composed};
use crate::disk::guard;
use crate::examine::Facts;
use crate::lock::Lock;
use crate::plan::Entry;
use crate::report::Context;
use crate::{Finding, ModelReport, Place, Project, Report, StageStatus, Status, Summary};

/// A report shows this many findings of one rule in one model. The last stands for the rest.
const MOST_SHOWN: usize = 20;

pub(crate) struct Bench<'a> {
    project: &'a Project,
    /// `None` under `--no-waivers`.
    baseline: Option<Baseline>,
    /// The waivers that some finding has called on, by index.
    pub(crate) used: Mutex<BTreeSet<usize>>,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(project: &'a Project, baseline: Option<Baseline>) -> Self {
        Self { project, baseline, used: Mutex::default() }
    }

    /// `of_build` holds the findings of the model's build step, if it has one.
    pub(crate) fn model(
        &self,
        entry: &Entry,
        facts: &Facts,
        lock: &Lock,
        of_build: Option<&[stages::Finding]>,
    ) -> ModelReport {
        let (config, path, placement) = (&self.project.config, entry.path.as_str(), &entry.placement);
        let (class, locked) = (config.class(placement), lock.entry(path));
        let mut raw: Vec<stages::Finding> =
            placement.fault.as_deref().into_iter().chain(&facts.outcome.findings).cloned().collect();
        if let Some(rules) = class.map(|class| &class.rules) {
            let recorded_host = locked.and_then(|locked| locked.host_blake3.as_deref());
            raw.extend(
                placement
                    .host
                    .as_ref()
                    .zip(facts.host_hash.as_ref())
                    .and_then(|(host, hash)| stain::host_changed(rules, host, hash, recorded_host)),
            );
            let hash = facts.hash.as_ref().filter(|_| facts.is_whole);
            raw.extend(hash.and_then(|hash| {
                // An entry from before its class had a host cannot show that the host has changed.
                let whole = locked.filter(|locked| locked.host_blake3.is_some() || facts.host_hash.is_none());
                determinism::against_lock(rules, path, hash, whole.map(|locked| locked.blake3.as_str()))
            }));
        }
        raw.extend(of_build.into_iter().flatten().cloned());

        let job = config.job(path).filter(|_| of_build.is_some());
        let set_at = |raw: &stages::Finding| match class.filter(|_| !raw.key.is_empty()) {
            Some(class) => Some(class.tree.nearest(&raw.key).blame().place()),
            None => job.filter(|_| raw.rule.starts_with("determinism/")).map(|job| job.origin.place()),
        };
        let mut findings: Vec<Finding> =
            raw.iter().filter_map(|raw| self.finding(raw, class, set_at(raw), path, &[path])).collect();
        findings.sort_by_key(|finding| (registry::stage_of(&finding.rule), std::cmp::Reverse(finding.severity)));
        self.baseline.iter().for_each(|baseline| baseline.excuse(path, &mut findings));

        let is_asked = |stage: Stage| {
            stage == Stage::Ingest
                || class.is_some_and(|class| class.rules.asks_for(stage))
                || (stage == Stage::Determinism && job.is_some())
        };
        let could_not =
            |stage: Stage| facts.outcome.not_run.contains(&stage) || (stage == Stage::Determinism && !facts.is_whole);
        let skipped = Stage::ALL.iter().copied().filter(|&stage| is_asked(stage) && could_not(stage));
        let mut hidden: Vec<Finding> = unexcused(facts, &findings, skipped)
            .iter()
            .filter_map(|raw| self.finding(raw, class, set_at(raw), path, &[path]))
            .collect();
        self.baseline.iter().for_each(|baseline| baseline.excuse(path, &mut hidden));
        findings.splice(0..0, hidden);

        let status = |stage: Stage| match Status::of(
            findings.iter().filter(|finding| registry::stage_of(&finding.rule) == Some(stage)),
        ) {
            Status::Fail => StageStatus::Fail,
            _ if !is_asked(stage) => StageStatus::Off,
            _ if could_not(stage) => StageStatus::NotRun,
            Status::Waived => StageStatus::Waived,
            Status::Pass => StageStatus::Pass,
        };
        ModelReport {
            path: path.into(),
            class: class.map(|class| class.name.clone()),
            host: placement.host.clone(),
            status: Status::of(&findings),
            blake3: facts.hash.clone(),
            stages: Stage::ALL.iter().map(|&stage| (stage, status(stage))).collect(),
            measures: facts.outcome.measures.clone(),
            passes: facts.outcome.passage.as_ref().map(|passage| passage.passes.clone()),
            findings,
        }
    }

    /// `owner` is the model's path, or empty for a finding of no one model. A waiver must name all of `paths`.
    fn finding(
        &self,
        raw: &stages::Finding,
        class: Option<&Class>,
        set_at: Option<Place>,
        owner: &str,
        paths: &[&str],
    ) -> Option<Finding> {
        let config = &self.project.config;
        let severity = match config.level(class, &raw.rule) {
            Level::Off => return None,
            Level::Error if !raw.is_advice => Severity::Error,
            _ => Severity::Warning,
        };
        let fix = raw.help.as_deref().or(registry::find(&raw.rule).map(|rule| rule.fix));
        let identity =
            [owner, &raw.rule, raw.node.as_deref().unwrap_or_default(), raw.topic.as_deref().unwrap_or_default()];
        let mut finding = Finding {
            rule: raw.rule.clone(),
            severity,
            waived: false,
            message: raw.message.clone(),
            help: fix.into_iter().chain(config.help(class, &raw.rule)).collect::<Vec<_>>().join(" "),
            measured: raw.measured,
            limit: raw.limit,
            count: raw.count,
            node: raw.node.clone(),
            pointer: raw.pointer.clone(),
            position: raw.position,
            set_at,
            reason: None,
            paths: paths.iter().filter(|_| owner.is_empty()).map(|path| path.to_string()).collect(),
            fingerprint: blake3::hash(composed(&identity.join("\0")).as_bytes()).to_hex()[..16].into(),
        };
        self.waive(&mut finding, paths);
        Some(finding)
    }

    fn waive(&self, finding: &mut Finding, paths: &[&str]) {
        if self.baseline.is_none() || paths.is_empty() || finding.rule == ingest::LFS_POINTER.name {
            return;
        }
        let mut lapse = None;
        for (index, waiver) in self.project.config.waivers.iter().enumerate() {
            if waiver.rule.covers(&finding.rule) && paths.iter().all(|path| waiver.names(path)) {
                guard(&self.used).insert(index);
                match waiver.lapse(finding) {
                    Some(why) => lapse = Some(format!(" ({why}, at {})", waiver.node.key.place())),
                    None => (finding.waived, finding.reason) = (true, Some(waiver.reason.clone())),
                }
            }
        }
        finding.message.extend(lapse.filter(|_| !finding.waived));
    }

    /// For the findings of no one model.
    fn excuse(&self, findings: &mut [Finding]) {
        self.baseline.iter().for_each(|baseline| baseline.excuse("", findings));
    }
}

/// What must still be said once the cause of a stage not running has been excused or softened.
fn unexcused(facts: &Facts, findings: &[Finding], skipped: impl Iterator<Item = Stage>) -> Vec<stages::Finding> {
    let status = Status::of(findings);
    if facts.host_is_lfs_pointer && status != Status::Fail {
        return vec![stages::Finding::new(&ingest::LFS_POINTER, "its host is behind a Git LFS pointer")];
    }
    let is_silent = status == Status::Pass && !findings.iter().any(|finding| finding.rule == ingest::NOT_RUN.name);
    let cause = "the model, its host or a picture cannot be read, though the config lets that pass";
    skipped.filter(|_| is_silent).map(|stage| ingest::not_run(stage, cause)).collect()
}

fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut shown: Vec<Finding> = Vec::new();
    let mut places: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for finding in findings {
        let places = places.entry((finding.rule.clone(), finding.severity, finding.waived)).or_default();
        if let Some(&last) = places.get(MOST_SHOWN - 1) {
            shown[last].count += finding.count;
        } else {
            places.push(shown.len());
            shown.push(finding);
        }
    }
    shown
}

impl Report {
    pub(crate) fn new(project: &Project, findings: Vec<Finding>, models: Vec<ModelReport>) -> Self {
        let config = &project.config;
        let limits = |class: &Class| {
            let limits = class.rules.budget.iter().flat_map(|budget| &budget.0);
            limits
                .filter_map(|(name, limit)| {
                    Some((name.clone(), limit.bounds(stages::measures::unit_of(name), &config.game).ok()?))
                })
                .collect()
        };
        let context = Context {
            has_rules: config.has_rules,
            prefix: project.repository.as_ref().map(|repository| repository.prefix.clone()).unwrap_or_default(),
            config: project.name.clone().unwrap_or_default(),
            sources: config.sources.iter().map(|source| (source.name.clone(), source.text.clone())).collect(),
            limits: config.classes.iter().map(|class| (class.name.clone(), limits(class))).collect(),
        };
        Self {
            version: Self::VERSION,
            summary: Summary::of(&models),
            findings,
            models,
            since: None,
            shard: None,
            context,
        }
    }

    /// Folds the long tail of each model's repeats.
    pub(crate) fn folded(mut self) -> Self {
        self.models.iter_mut().for_each(|model| model.findings = fold(std::mem::take(&mut model.findings)));
        self
    }
}
