//! What `--since` adds to a report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::number;
use crate::error::Place;

/// How a change differs from its base.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The id of the merge base.
    pub base: String,
    /// What the change does to the gate itself.
    pub changes: Vec<Change>,
    /// The models that the base's rules would fail, and these do not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passes_by_loosening: Vec<String>,
    /// For each reported model whose files changed.
    pub before: BTreeMap<String, Before>,
    pub deleted: Vec<String>,
}

/// One change to the gate that is not provably stricter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub message: String,
    /// False for a change that is everyday work, such as a new lock entry or build step.
    #[serde(default)]
    pub loosens: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_at: Option<Place>,
}

impl Change {
    pub fn is_of_lock(&self) -> bool {
        self.kind == ChangeKind::Lock
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Limit,
    Severity,
    Exclude,
    Waiver,
    Baseline,
    Lock,
    Class,
    Config,
}

/// A model at the base.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Before {
    pub state: BeforeState,
    #[serde(serialize_with = "number::map")]
    pub measures: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BeforeState {
    Measured,
    New,
    LfsNotFetched,
    Unreadable,
}
