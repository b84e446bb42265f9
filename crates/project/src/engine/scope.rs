//! What one run covers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::paths::is_under;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// The models to report, by index in the inventory.
    pub(crate) selected: BTreeSet<usize>,
    /// The PATH arguments, from the root.
    pub(crate) named: Vec<String>,
    /// Set under `--since`.
    pub(crate) changes: Option<ChangeSet>,
    /// Set under `--rebuild`.
    pub(crate) is_rebuilt: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeSet {
    /// The models that were changed, added or deleted, and the other changed paths that a finding can be about.
    pub(crate) files: BTreeSet<String>,
    pub(crate) rules_changed: bool,
}

impl Scope {
    /// Whether the run answers for the whole project, and so for its rules too.
    pub(crate) fn is_whole(&self) -> bool {
        self.named.is_empty() && self.changes.as_ref().is_none_or(|changes| changes.rules_changed)
    }

    /// Whether a finding about this path is the run's business.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let is_affected =
            self.changes.as_ref().is_none_or(|changes| changes.rules_changed || changes.files.contains(path));
        is_affected && self.is_named(path)
    }

    pub(crate) fn is_named(&self, path: &str) -> bool {
        self.named.is_empty() || self.named.iter().any(|named| is_under(path, named))
    }

    pub(crate) fn changed_files(&self) -> impl Iterator<Item = &String> {
        self.changes.iter().flat_map(|changes| &changes.files)
    }
}
