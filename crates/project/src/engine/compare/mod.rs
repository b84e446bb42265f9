//! `--since`: which models a change can affect, and how it differs from its base.

mod gate;
mod policy_diff;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use self::gate::Gate;
use super::examine::Examiner;
use super::gather::gather_facts;
use super::inventory::{Entry, Inventory};
use super::scope::{ChangeSet, Scope};
use super::select;
use super::verdict::{FindingPolicy, report_model, unseen_paths};
use crate::config::{Config, FILE_NAME, Overrides};
use crate::engine::verdict::Excuses;
use crate::error::Error;
use crate::fs::{Commit, Disk, FileSource};
use crate::paths::{FileKind, ancestors};
use crate::project::Project;
use crate::report::{Before, BeforeState, Comparison, ModelReport, Status};
use crate::store::{Baseline, Cache, Lock};

/// The merge base that a change is compared with.
pub(super) struct Base {
    commit: Commit,
    /// The files that differ between it and the work tree.
    changed: BTreeSet<String>,
    /// `None` where it has no settings that load, and so everything has changed.
    settings: Option<Settings>,
}

struct Settings {
    config: Config,
    lock: Lock,
    baseline: Baseline,
}

impl Settings {
    fn read(project: &Project, commit: &Commit) -> Result<Self, Error> {
        let default_name = if commit.exists(FILE_NAME) { Some(FILE_NAME) } else { None };
        let name = project.config_name.as_deref().or(default_name);
        let config = Config::load(name, commit, commit, &own_rules(project))?;
        Ok(Self {
            lock: Lock::read(commit, &config.lock)?,
            baseline: Baseline::read(commit, &config.baseline)?,
            config,
        })
    }
}

/// The run's overrides, less `--rules-from`.
fn own_rules(project: &Project) -> Overrides {
    Overrides { rules_from: None, ..project.overrides.clone() }
}

impl Base {
    pub(super) fn open(project: &Project, name: &str) -> Result<Self, Error> {
        let repository = project.repository_for("--since")?;
        let id = repository.merge_base(name)?;
        let commit = Commit::open(repository, &id, project.config.reading.limits.file_size)?;
        let (changed, settings) = rayon::join(|| repository.changed_since(&id), || Settings::read(project, &commit));
        Ok(Self { changed: changed?, settings: settings.ok(), commit })
    }

    fn gate(&self) -> Option<Gate<'_>> {
        let settings = self.settings.as_ref()?;
        Some(Gate::new(&settings.config, &settings.lock, &settings.baseline))
    }

    /// Narrows the scope to the models whose verdict may differ from the base's. Returns every path that is affected.
    pub(super) fn narrow(
        &self,
        project: &Project,
        disk: &Disk,
        inventory: &Inventory,
        lock: &Lock,
        scope: &mut Scope,
    ) -> Result<BTreeSet<String>, Error> {
        let config = &project.config;
        let mut affected = self.affected_by_files(project, disk, inventory)?;

        let baseline = project.baseline()?;
        let now = Gate::new(config, lock, &baseline);
        let then = self.gate();
        let rules_changed = then.as_ref().is_none_or(|then| !then.has_same_rules(&now));
        let lock_changed = then.as_ref().is_none_or(|then| then.lock.entries != lock.entries);
        let paths: Vec<&String> = inventory.paths().chain(config.jobs.iter().map(|job| &job.output)).collect();
        if rules_changed || lock_changed {
            let differs =
                |path: &&&String| then.as_ref().is_none_or(|then| then.settings_of(path) != now.settings_of(path));
            affected.par_extend(paths.par_iter().filter(differs).map(|path| path.to_string()));
        }
        // A waiver runs out with no change to any file.
        for waiver in config.waivers.all.iter().filter(|waiver| waiver.ended_on.is_some()) {
            affected.extend(paths.iter().filter(|path| waiver.names(path)).map(|path| path.to_string()));
        }
        scope.selected.retain(|&index| affected.contains(&inventory.entries[index].path));

        // Shards must agree on the scope, so it leaves out stray files, such as another shard's report.
        let unseen = unseen_paths(project, inventory);
        let mut files = self.changed.clone();
        files.retain(|path| config.checks(path) || config.checks_output(path) || unseen.contains(path));
        // An output that was never built is no changed file, though its source or its step is.
        files.extend(affected.iter().filter(|path| config.job(path).is_some() && unseen.contains(path)).cloned());
        scope.changes = Some(ChangeSet { files, rules_changed });
        Ok(affected)
    }

    fn affected_by_files(
        &self,
        project: &Project,
        disk: &Disk,
        inventory: &Inventory,
    ) -> Result<BTreeSet<String>, Error> {
        if self.changed.is_empty() {
            return Ok(BTreeSet::new());
        }
        let tracked = project.repository_for("--since")?.tracked_files()?;
        // Git cannot say whether what it ignores, or what is in a submodule or behind a link, changed with the rest.
        let may_differ = |path: &str| {
            !tracked.contains(path) && (disk.exists(path) || ancestors(path).any(|above| self.changed.contains(above)))
        };
        Ok(select::by_changes(project, disk, inventory, &self.changed, &may_differ))
    }

    pub(super) fn compare(
        &self,
        project: &Project,
        disk: &Disk,
        cache: Option<&Cache>,
        inventory: &Inventory,
        lock: &Lock,
        models: &[ModelReport],
    ) -> Result<Comparison, Error> {
        // Under `--rules-from`, the work tree's own settings are not in force, and are what the review is about.
        let mut proposed = None;
        if project.rules_commit.is_some() {
            let name = project.config_name.as_deref().filter(|name| disk.exists(name));
            proposed = Some(Config::load(name, disk, disk, &own_rules(project))?);
        }
        let config = proposed.as_ref().unwrap_or(&project.config);
        let baseline = Baseline::read(disk, &config.baseline)?;
        let now = Gate::new(config, lock, &baseline);

        let mut deleted = Vec::new();
        for path in &self.changed {
            let is_gone = !disk.exists(path) && !inventory.not_checked_out.contains(path);
            if config.walks_to(path) && is_gone && self.commit.exists(path) {
                deleted.push(path.clone());
            }
        }
        let mut renames = Vec::new();
        if !deleted.is_empty() {
            renames = project.repository_for("--since")?.renamed_since(&self.commit.id)?;
        }
        let changes = policy_diff::changes(self.gate().as_ref(), &now, inventory, &renames);
        let mut passes_by_loosening = Vec::new();
        if changes.iter().any(|change| change.loosens) {
            passes_by_loosening = self.failing_under_base_rules(project, disk, cache, inventory, lock, models);
        }
        Ok(Comparison {
            base: self.commit.id.clone(),
            before: self.measure_before(&project.config, disk, models),
            changes,
            passes_by_loosening,
            deleted,
        })
    }

    /// Of the models that do not fail now, or that are no longer checked, those that the base's rules would fail.
    fn failing_under_base_rules(
        &self,
        project: &Project,
        disk: &Disk,
        cache: Option<&Cache>,
        inventory: &Inventory,
        lock: &Lock,
        models: &[ModelReport],
    ) -> Vec<String> {
        let Some(Settings { config, baseline, .. }) = &self.settings else { return Vec::new() };
        let mut paths: BTreeSet<String> = self.commit.files("").into_iter().chain(self.changed.clone()).collect();
        paths.retain(|path| !project.config.walks_to(path) && inventory.is_named(path));
        paths.extend(models.iter().filter(|model| model.status != Status::Fail).map(|model| model.path.clone()));
        paths.retain(|path| config.walks_to(path) && disk.exists(path));

        let entries: Vec<Entry> = paths.iter().map(|path| Entry::new(config, path)).collect();
        let facts = gather_facts(&Examiner::new(config, disk), cache, &entries.iter().collect::<Vec<_>>(), None);
        let policy = FindingPolicy::new(config, Excuses::Applied(baseline.clone()));
        let mut failing = Vec::new();
        for (entry, facts) in entries.into_iter().zip(facts) {
            // A model that gains a class is held to more than before, though the base would fail it for having none.
            let gains_class = entry.classification.class.is_none() && inventory.index(&entry.path).is_some();
            if !gains_class && report_model(&policy, &entry, &facts, lock, None).status == Status::Fail {
                failing.push(entry.path);
            }
        }
        failing
    }

    /// The base's version of each model whose own file, side files or host changed, measured under today's rules.
    fn measure_before(&self, config: &Config, disk: &Disk, models: &[ModelReport]) -> BTreeMap<String, Before> {
        let side_files_changed = self.changed.iter().any(|path| !FileKind::of(path).is_model());
        let has_changed = |model: &&ModelReport| {
            let is_changed = |path: &String| self.changed.contains(path);
            is_changed(&model.path)
                || model.host.as_ref().is_some_and(is_changed)
                || (side_files_changed
                    && disk.files_named_by(&model.path, &config.reading.limits).iter().any(is_changed))
        };
        let changed: Vec<&ModelReport> = models.par_iter().filter(has_changed).collect();
        let paths = changed.iter().flat_map(|model| [&model.path].into_iter().chain(&model.host));
        self.commit.prefetch(&paths.map(String::as_str).collect::<Vec<_>>());

        let examiner = Examiner::new(config, &self.commit);
        changed.into_par_iter().map(|model| (model.path.clone(), self.before(&examiner, &model.path))).collect()
    }

    fn before(&self, examiner: &Examiner, path: &str) -> Before {
        let entry = Entry::new(examiner.loader.config, path);
        let own = examiner.loader.load(path);
        let state = if own.hash.is_none() && !self.commit.exists(path) {
            BeforeState::New
        } else if own.has_lfs_pointer() {
            BeforeState::LfsNotFetched
        } else if own.prepared.is_some() {
            BeforeState::Measured
        } else {
            BeforeState::Unreadable
        };
        let facts = examiner.examine(&entry, &own, &examiner.load_companions(&entry));
        Before { state, measures: facts.outcome.measures }
    }
}
