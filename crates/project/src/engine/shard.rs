//! One run split over several machines: which models a shard takes, and what its report carries for `merge`.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::inventory::Inventory;
use super::scope::Scope;
use super::verdict::FileFinding;
use crate::config::Overrides;
use crate::project::Project;
use crate::store::Facts;

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.parse(), count.parse())
            && (1..=count).contains(&number)
        {
            return Ok(Self { number, count });
        }
        Err("write it as 2/8, counting from 1".into())
    }
}

impl Shard {
    /// The models are dealt to the shards in turn.
    pub(super) fn deal(self, models: BTreeSet<usize>) -> Vec<usize> {
        models.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

/// What every shard of one run has in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunIdentity {
    pub(crate) overrides: Overrides,
    pub(crate) no_waivers: bool,
    pub(crate) scope: Scope,
    /// The hash of the program's version, the config, the baseline, and the list of models that `scope` indexes.
    project: String,
}

impl RunIdentity {
    pub(crate) fn new(project: &Project, inventory: &Inventory, scope: Scope, no_waivers: bool) -> Self {
        let config = &project.config;
        let paths: Vec<&String> = inventory.paths().collect();
        let baseline = project.baseline().ok().map(|baseline| baseline.failures);
        let text = format!("{} {} {:?} {baseline:?} {paths:?}", env!("CARGO_PKG_VERSION"), config.tree, config.game);
        let hash = blake3::hash(text.as_bytes()).to_string();
        Self { overrides: project.overrides.clone(), no_waivers, scope, project: hash }
    }
}

/// What a shard's report carries for `merge`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShardFacts {
    pub(crate) shard: Shard,
    pub(crate) run: RunIdentity,
    /// A report that is left over from another commit can have the same paths and rules.
    pub(crate) commit: Option<String>,
    /// By index in the inventory.
    pub(crate) facts: BTreeMap<usize, Facts>,
    pub(crate) used_waivers: BTreeSet<usize>,
    /// The findings of build outputs that are not models.
    pub(crate) output_findings: Vec<FileFinding>,
}
