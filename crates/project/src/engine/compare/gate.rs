//! The settings that decide verdicts, at one commit or in the work tree.

use std::collections::BTreeMap;

use crate::config::{Classification, Config};
use crate::paths::to_nfc;
use crate::store::{Baseline, Failure, Lock};

pub(super) struct Gate<'a> {
    pub(super) config: &'a Config,
    pub(super) lock: &'a Lock,
    pub(super) baseline: &'a Baseline,
    /// The baseline's entries by path, and then by fingerprint.
    failures: BTreeMap<String, BTreeMap<&'a String, &'a Failure>>,
}

impl<'a> Gate<'a> {
    pub(super) fn new(config: &'a Config, lock: &'a Lock, baseline: &'a Baseline) -> Self {
        let mut failures: BTreeMap<String, BTreeMap<_, _>> = BTreeMap::new();
        for (fingerprint, failure) in &baseline.failures {
            failures.entry(to_nfc(&failure.path).into()).or_default().insert(fingerprint, failure);
        }
        Self { config, lock, baseline, failures }
    }

    /// Whether the config, the game's values and the baseline are the same in both.
    pub(super) fn has_same_rules(&self, other: &Self) -> bool {
        self.config.tree.to_string() == other.config.tree.to_string()
            && self.config.game == other.config.game
            && self.baseline.failures == other.baseline.failures
    }

    /// "none" for a path that is not checked, or that has no class.
    pub(super) fn class_name(&self, path: &str) -> &str {
        match self.config.class_of(path) {
            Some(class) if self.config.walks_to(path) => &class.name,
            _ => "none",
        }
    }

    /// Every setting that one model's verdict depends on, as text that is only compared.
    pub(super) fn settings_of(&self, path: &str) -> String {
        let config = self.config;
        let classification = config.classify(path);
        let class = config.class(&classification);
        let mut text = format!("{} {}", config.walks_to(path), config.signature(class));
        for owner in [Some(&config.tree), class.map(|class| &class.tree)].into_iter().flatten() {
            for key in ["severity", "help"] {
                text += &format!("\n{:?}", owner.get(key).map(ToString::to_string));
            }
        }
        for index in config.waivers.naming(path) {
            text += &format!("\n{}", config.waivers.all[index].node);
        }
        // The signature has the class's name. Its index moves whenever another class is added.
        text += &format!("\n{:?}", Classification { class: None, ..classification });
        text += &format!("\n{:?}", self.failures.get(&*to_nfc(path)));
        text += &format!("\n{:?}", self.lock.entry(path));
        text += &format!("\n{:?}", config.job(path).map(|job| &job.signature));
        text
    }
}
