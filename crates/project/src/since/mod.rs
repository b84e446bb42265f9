//! `--since`: what a change touches, and how it differs from its base.

mod guard;

use std::collections::{BTreeMap, BTreeSet};

use model::{Fault, Resolver};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::baseline::Baseline;
use crate::config::values::{any_matches, is_under};
use crate::config::{Config, FILE_NAME, Overrides, Shelf};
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
}

impl Gate<'_> {
    fn walks(&self, path: &str) -> bool {
        let config = self.config;
        (config.assets.iter().any(|folder| is_under(path, folder)) || config.job(path).is_some())
            && !any_matches(&config.exclude, path)
    }

    /// Every setting that a model's verdict depends on.
    fn terms(&self, path: &str) -> String {
        let (config, placement) = (self.config, self.config.place(path));
        let class = config.class(&placement);
        let voice = class
            .map(|class| (&class.name, ["severity", "help"].map(|key| class.tree.get(key).map(ToString::to_string))));
        let waivers: Vec<String> =
            config.waivers.iter().filter(|waiver| waiver.names(path)).map(|waiver| waiver.node.to_string()).collect();
        let failures: Vec<_> = self.baseline.failures.iter().filter(|(_, failure)| failure.path == path).collect();
        let rest = (
            self.walks(path),
            voice,
            waivers,
            failures,
            self.lock.entries.get(path),
            config.job(path).map(|job| &job.signature),
        );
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
        self.settings.as_ref().map(|(config, lock, baseline)| Gate { config, lock, baseline })
    }

    /// Keeps the models whose verdict the change can have altered.
    pub(crate) fn narrow(
        &self,
        project: &Project,
        inventory: &Inventory,
        disk: &Disk,
        lock: &Lock,
        scope: &mut Scope,
    ) -> Result<(), Error> {
        let now = Gate { config: &project.config, lock, baseline: &Baseline::of(project)? };
        let mut affected = inventory.affected_by(project, disk, self.changed.clone());
        let tracked: BTreeSet<String> = project.repository("--since")?.tracked()?.into_iter().collect();
        let then = self.gate();
        let rules_changed = then.as_ref().is_none_or(|then| {
            (then.config.tree.to_string(), &then.config.game, &then.baseline.failures)
                != (now.config.tree.to_string(), &now.config.game, &now.baseline.failures)
        });
        let lock_changed = then.as_ref().is_none_or(|then| then.lock.entries != lock.entries);
        for (index, entry) in inventory.entries.iter().enumerate() {
            // Git cannot say whether what it ignores, or reaches through a link, has changed along with the rest.
            let is_unknown = !self.changed.is_empty() && (entry.may_be_linked || !tracked.contains(&entry.path));
            let has_new_terms = || then.as_ref().is_none_or(|then| then.terms(&entry.path) != now.terms(&entry.path));
            if is_unknown || ((rules_changed || lock_changed) && has_new_terms()) {
                affected.insert(index);
            }
        }
        scope.selected = if inventory.named.is_empty() { affected } else { &affected & &scope.selected };
        scope.changed = Some((self.changed.clone(), rules_changed));
        Ok(())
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
        let proposed = project
            .rules_commit
            .as_ref()
            .map(|_| Config::load(project.name.as_deref(), &disk, &disk, &overrides))
            .transpose()?;
        let config = proposed.as_ref().unwrap_or(&project.config);
        let now = Gate { config, lock, baseline: &Baseline::read(&disk, &config.baseline)? };

        let examiner = Examiner::new(&project.config, &self.snapshot);
        let before = |model: &ModelReport| {
            let named = disk
                .open(&model.path)
                .map(|file| model::named_files(&file, &config.reading.limits))
                .unwrap_or_default();
            let has_changed =
                named.iter().chain([&model.path]).chain(&model.host).any(|path| self.changed.contains(path));
            has_changed.then(|| (model.path.clone(), self.before(&examiner, &model.path)))
        };
        let is_deleted = |path: &&String| {
            crate::walk::is_model(path) && !disk.exists(path) && self.snapshot.exists(path) && now.walks(path)
        };
        Ok(Comparison {
            base: self.commit.clone(),
            changes: guard::changes(self.gate().as_ref(), &now, inventory, &self.snapshot),
            before: models.par_iter().filter_map(before).collect(),
            deleted: self.changed.iter().filter(is_deleted).cloned().collect(),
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
