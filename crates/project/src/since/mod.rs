//! `--since`: what a change touches, and how it differs from its base.

mod guard;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use model::{Fault, Resolver};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::baseline::{Baseline, Failure};
use crate::config::values::{any_matches, composed, is_under};
use crate::config::{Config, FILE_NAME, Overrides, Placement, Shelf};
use crate::disk::Disk;
use crate::examine::Examiner;
use crate::git::Snapshot;
use crate::lock::Lock;
use crate::plan::Inventory;
use crate::verdict::Scope;
use crate::{Error, ModelReport, Place, Project};

/// How a change differs from its base.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The merge base.
    pub base: String,
    /// What the change does to the gate itself.
    pub changes: Vec<Change>,
    /// For each reported model whose files changed.
    pub before: BTreeMap<String, Before>,
    pub deleted: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// `limit`, `severity`, `exclude`, `waiver`, `baseline`, `lock`, `class` or `config`.
    pub kind: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_at: Option<Place>,
}

/// A model at the base.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Before {
    /// `measured`, `new`, `lfs-not-fetched` or `unreadable`.
    pub state: String,
    #[serde(serialize_with = "crate::report::numbers")]
    pub measures: BTreeMap<String, f64>,
}

/// The settings of one commit, or of the work tree.
struct Gate<'a> {
    config: &'a Config,
    lock: &'a Lock,
    baseline: &'a Baseline,
    /// The baseline's entries, by path.
    failures: BTreeMap<Cow<'a, str>, Vec<(&'a String, &'a Failure)>>,
}

impl<'a> Gate<'a> {
    fn new(config: &'a Config, lock: &'a Lock, baseline: &'a Baseline) -> Self {
        let mut failures: BTreeMap<_, Vec<_>> = BTreeMap::new();
        baseline.failures.iter().for_each(|entry| failures.entry(composed(&entry.1.path)).or_default().push(entry));
        Self { config, lock, baseline, failures }
    }

    fn walks(&self, path: &str) -> bool {
        let config = self.config;
        let is_found_in = |folder: &String| {
            let inner = path.get(folder.len()..).and_then(|inner| inner.rsplit_once('/')).unwrap_or_default().0;
            is_under(path, folder) && !inner.split('/').any(|step| step.starts_with('.'))
        };
        (config.assets.iter().any(is_found_in) || config.job(path).is_some()) && !any_matches(&config.exclude, path)
    }

    fn class_name(&self, path: &str) -> &str {
        let class = self.config.class(&self.config.place(path));
        class.filter(|_| crate::walk::is_model(path) && self.walks(path)).map_or("none", |class| &class.name)
    }

    /// Every setting that a model's verdict depends on.
    fn terms(&self, path: &str) -> String {
        let (config, placement) = (self.config, self.config.place(path));
        let class = config.class(&placement);
        let voice = class
            .map(|class| (&class.name, ["severity", "help"].map(|key| class.tree.get(key).map(ToString::to_string))));
        let waivers: Vec<String> =
            config.waivers.iter().filter(|waiver| waiver.names(path)).map(|waiver| waiver.node.to_string()).collect();
        let failures = self.failures.get(&*composed(path));
        let rest = (
            self.walks(path),
            voice,
            waivers,
            failures,
            self.lock.entry(path),
            config.job(path).map(|job| &job.signature),
        );
        // The class goes by its name, since one that is added moves the indices of others.
        let placement = Placement { class: None, ..placement };
        format!(
            "{} {} {} {placement:?} {rest:?}",
            config.signature(class),
            config.spelt("severity"),
            config.spelt("help")
        )
    }
}

pub(crate) struct Base {
    commit: String,
    pub(crate) snapshot: Snapshot,
    changed: BTreeSet<String>,
    /// `None` where the base has no settings that load, and so everything has changed.
    settings: Option<(Config, Lock, Baseline)>,
}

impl Base {
    pub(crate) fn open(project: &Project, name: &str) -> Result<Self, Error> {
        let repository = project.repository("--since")?;
        let commit = repository.merge_base(name)?;
        let snapshot = repository.snapshot(&commit, project.config.reading.limits.file_size)?;
        let settings = || {
            let name = project.name.as_deref().or(Some(FILE_NAME).filter(|name| snapshot.exists(name)));
            let config =
                Config::load(name, &snapshot, &snapshot, &Overrides { rules_from: None, ..project.overrides.clone() })
                    .ok()?;
            let (lock, baseline) =
                (Lock::read(&snapshot, &config.lock).ok()?, Baseline::read(&snapshot, &config.baseline).ok()?);
            Some((config, lock, baseline))
        };
        Ok(Self {
            settings: settings(),
            changed: repository.changed_since(&commit)?.into_iter().collect(),
            commit,
            snapshot,
        })
    }

    fn gate(&self) -> Option<Gate<'_>> {
        self.settings.as_ref().map(|(config, lock, baseline)| Gate::new(config, lock, baseline))
    }

    /// Keeps the models whose verdict the change can have altered. Returns every path that it reaches, model or not.
    pub(crate) fn narrow(
        &self,
        project: &Project,
        inventory: &Inventory,
        disk: &Disk,
        lock: &Lock,
        scope: &mut Scope,
    ) -> Result<BTreeSet<String>, Error> {
        let baseline = Baseline::of(project)?;
        let now = Gate::new(&project.config, lock, &baseline);
        let tracked = project.repository("--since")?.tracked()?;
        // Git cannot say whether what it ignores, or what is in a submodule or behind a link, changed with the rest.
        let may_differ = |path: &str| {
            let is_in_changed_folder = || path.match_indices('/').any(|(end, _)| self.changed.contains(&path[..end]));
            !self.changed.is_empty() && !tracked.contains(path) && (disk.exists(path) || is_in_changed_folder())
        };
        let mut reached = inventory.reached_by(project, disk, self.changed.clone(), &may_differ, |_| true);
        let then = self.gate();
        let rules_changed = then.as_ref().is_none_or(|then| {
            (then.config.tree.to_string(), &then.config.game, &then.baseline.failures)
                != (now.config.tree.to_string(), &now.config.game, &now.baseline.failures)
        });
        let lock_changed = then.as_ref().is_none_or(|then| then.lock.entries != lock.entries);
        if rules_changed || lock_changed {
            let outputs = project.config.jobs.iter().map(|job| &job.output);
            let paths: Vec<&String> = inventory.entries.iter().map(|entry| &entry.path).chain(outputs).collect();
            let has_new_terms = |path: &&String| then.as_ref().is_none_or(|then| then.terms(path) != now.terms(path));
            reached.extend(paths.into_par_iter().filter(has_new_terms).cloned().collect::<Vec<_>>());
        }
        scope.selected.retain(|&index| reached.contains(&inventory.entries[index].path));
        // Shards must agree on the scope, so it leaves out stray files, such as another shard's report.
        let unseen: BTreeSet<&str> = inventory.unseen(project).map(|(_, path)| path).collect();
        let matters = |path: &&String| crate::walk::is_model(path) || unseen.contains(path.as_str());
        scope.changed = Some((self.changed.iter().filter(matters).cloned().collect(), rules_changed));
        Ok(reached)
    }

    pub(crate) fn compare(
        &self,
        project: &Project,
        inventory: &Inventory,
        lock: &Lock,
        models: &[ModelReport],
    ) -> Result<Comparison, Error> {
        // Under `--rules-from`, the work tree's own settings are not in force, and are what the review is about.
        let disk = project.disk();
        let overrides = Overrides { rules_from: None, ..project.overrides.clone() };
        let name = project.name.as_deref().filter(|name| disk.exists(name));
        let proposed =
            project.rules_commit.as_ref().map(|_| Config::load(name, &disk, &disk, &overrides)).transpose()?;
        let config = proposed.as_ref().unwrap_or(&project.config);
        let baseline = Baseline::read(&disk, &config.baseline)?;
        let now = Gate::new(config, lock, &baseline);

        let examiner = Examiner::new(&project.config, &self.snapshot);
        let before = |model: &ModelReport| {
            let named = disk.files_named_by(&model.path, &config.reading.limits);
            let has_changed =
                named.iter().chain([&model.path]).chain(&model.host).any(|path| self.changed.contains(path));
            has_changed.then(|| (model.path.clone(), self.before(&examiner, &model.path)))
        };
        let is_deleted = |path: &&String| {
            crate::walk::is_model(path) && !disk.exists(path) && self.snapshot.exists(path) && now.walks(path)
        };
        let deleted: Vec<String> = self.changed.iter().filter(is_deleted).cloned().collect();
        let moves =
            if deleted.is_empty() { Vec::new() } else { project.repository("--since")?.moved_since(&self.commit)? };
        Ok(Comparison {
            base: self.commit.clone(),
            changes: guard::changes(self.gate().as_ref(), &now, inventory, &moves),
            before: models.par_iter().filter_map(before).collect(),
            deleted,
        })
    }

    fn before(&self, examiner: &Examiner, path: &str) -> Before {
        let (own, placement) = (examiner.load(path, self.snapshot.open(path)), examiner.config.place(path));
        let state = match &own.prepared {
            _ if !self.snapshot.exists(path) => "new",
            _ if own.problems.iter().any(|problem| problem.fault == Fault::LfsPointer) => "lfs-not-fetched",
            Some(_) => "measured",
            None => "unreadable",
        };
        Before {
            state: state.into(),
            measures: examiner.examine(path, &placement, &own, examiner.host(&placement).as_deref()).outcome.measures,
        }
    }
}
