//! What a class asks of its models.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::budget::Budget;
use crate::clearance::Clearance;
use crate::determinism::Determinism;
use crate::floating::{Anchor, Floating};
use crate::origin::Origin;
use crate::standard::Standard;
use crate::together::Together;
use crate::{Game, Stage};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Limits on measures: a maximum, or `{ min, warn, max }`.
    pub budget: Option<Budget>,
    /// Every piece must be held by a chain of touches.
    pub floating: Option<Floating>,
    /// Where the model lies, from its origin and its host.
    pub origin: Option<Origin>,
    /// A layer must leave its host's triangles, picture and bytes alone.
    pub stain: Option<Policed>,
    /// Edges must be modelled, not cut out of a picture.
    pub cut_edge: Option<Policed>,
    /// The model's bytes must be the ones in the lock.
    pub determinism: Option<Determinism>,
    /// Which bodies must pass the model, and which must not.
    pub clearance: Option<Clearance>,
    /// House rules that are not numbers.
    pub standard: Option<Standard>,
    /// Rules over all the models of the class, and of those that inherit them.
    pub together: Option<Together>,
    /// The side in pixels that UV measures assume for a UV set that no picture uses, such as a lightmap's.
    pub lightmap_size: Option<std::num::NonZeroU32>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policed {
    pub policy: Policy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    #[default]
    Refuse,
    Allow,
}

/// Options that cannot hold together, and the key to blame.
#[derive(Debug)]
pub struct Mistake {
    pub key: Vec<String>,
    pub message: String,
}

impl Mistake {
    pub fn new(key: &str, message: impl Into<String>) -> Self {
        Self { key: key.split('.').map(String::from).collect(), message: message.into() }
    }
}

pub(crate) fn refuses(stage: &Option<Policed>) -> bool {
    stage.as_ref().is_some_and(|stage| stage.policy == Policy::Refuse)
}

impl Rules {
    pub fn asks_for(&self, stage: Stage) -> bool {
        match stage {
            Stage::Ingest => true,
            Stage::Budget => self.budget.is_some(),
            Stage::Floating => self.floating.is_some(),
            Stage::Origin => self.origin.is_some(),
            Stage::Stain => self.stain.is_some(),
            Stage::CutEdge => self.cut_edge.is_some(),
            Stage::Determinism => self.determinism.is_some(),
            Stage::Clearance => self.clearance.is_some(),
            Stage::Standard => self.standard.is_some(),
        }
    }

    /// The measures that a budget or a total limits.
    pub fn limited_measures(&self) -> BTreeSet<&str> {
        let budgets = self.budget.iter().chain(self.together.iter().flat_map(|together| &together.total));
        budgets.flat_map(|budget| budget.0.keys().map(String::as_str)).collect()
    }

    /// The keys that make no sense without a host.
    pub fn keys_needing_host(&self) -> impl Iterator<Item = &'static str> {
        [
            ("floating.anchor", self.floating.as_ref().is_some_and(|floating| floating.anchor == Some(Anchor::Host))),
            ("origin.on_host", self.origin.as_ref().is_some_and(|origin| origin.on_host)),
            ("stain.policy", refuses(&self.stain)),
        ]
        .into_iter()
        .filter_map(|(key, needs)| needs.then_some(key))
    }

    pub fn mistakes(&self, game: &Game) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        mistakes.extend(self.budget.iter().flat_map(|budget| budget.mistakes("budget", game)));
        let totals = self.together.iter().flat_map(|together| &together.total);
        mistakes.extend(totals.flat_map(|total| total.mistakes("together.total", game)));
        mistakes.extend(self.clearance.iter().flat_map(|clearance| clearance.mistakes(game)));
        mistakes.extend(self.standard.iter().flat_map(Standard::mistakes));
        mistakes
    }
}
