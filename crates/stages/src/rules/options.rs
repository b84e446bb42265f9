//! What a class asks of its models.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use super::budget::Budget;
use super::clearance::Clearance;
use super::clips::Clips;
use super::custom::Custom;
use super::determinism::Determinism;
use super::floating::{self, Floating};
use super::origin::Origin;
use super::policy::Policed;
use super::rig::Rig;
use super::standard::Standard;
use super::together::Together;
use crate::core::{Game, Mistake, Stage};
use crate::measures;
use crate::subject::{Anchor, Settings};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Limits on measures: a maximum, or `{ min, warn, max }`.
    pub budget: Option<Budget>,
    /// Every piece must be held by a chain of touches.
    pub floating: Option<Floating>,
    /// Where the model lies, from its origin and its host.
    pub origin: Option<Origin>,
    /// A layer must leave its host's triangles, texture and bytes alone.
    pub stain: Option<Policed>,
    /// Edges must be modelled, not cut out by alpha.
    pub cut_edge: Option<Policed>,
    /// The model's bytes must be the ones in the lock.
    pub determinism: Option<Determinism>,
    /// Which bodies must pass the model, and which must not.
    pub clearance: Option<Clearance>,
    /// House rules that are not numbers.
    pub standard: Option<Standard>,
    /// The skeleton and the sockets that every model must have.
    pub rig: Option<Rig>,
    /// Groups of clips, under any names, each with its limits.
    pub clips: Option<Clips>,
    /// The team's own rules, under any names. Each is the rule `custom/NAME`.
    pub custom: Option<Custom>,
    /// Rules over all the models of the class, and of those that inherit them.
    pub together: Option<Together>,
    /// The side in pixels that UV measures assume for a UV set that no texture uses, such as a lightmap's.
    pub lightmap_size: Option<NonZeroU32>,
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
            Stage::Rig => self.rig.is_some(),
            Stage::Clips => self.clips.is_some(),
            Stage::Custom => self.custom.is_some(),
        }
    }

    fn totals(&self) -> Option<&Budget> {
        self.together.as_ref()?.total.as_ref()
    }

    /// The measures that a budget or a total limits.
    pub fn limited_measures(&self) -> BTreeSet<&str> {
        let budgets = self.budget.iter().chain(self.totals());
        budgets.flat_map(|budget| budget.0.keys().map(String::as_str)).collect()
    }

    /// The keys that make no sense without a host.
    pub fn keys_needing_host(&self) -> impl Iterator<Item = &'static str> {
        let mut keys = Vec::new();
        if self.floating.as_ref().is_some_and(|floating| floating.anchor == Some(Anchor::Host)) {
            keys.push("floating.anchor");
        }
        if self.origin.as_ref().is_some_and(|origin| origin.on_host) {
            keys.push("origin.on_host");
        }
        if Policed::if_refused(&self.stain).is_some() {
            keys.push("stain.policy");
        }
        keys.into_iter()
    }

    /// The file that holds the class's skeleton, from the project root.
    pub fn skeleton(&self) -> Option<&str> {
        self.rig.as_ref()?.skeleton.as_deref()
    }

    /// Globs of the tiles that the class's models must fit beside.
    pub fn tile_globs(&self) -> &[String] {
        self.standard.as_ref().map_or(&[], Standard::tile_globs)
    }

    /// The vertex attributes that the class requires or measures, though no material may use them.
    pub fn needed_attributes(&self) -> Vec<String> {
        let mut names = self.standard.as_ref().map_or(&[][..], Standard::required_attributes).to_vec();
        let uv_sets = self.limited_measures().into_iter().filter_map(|name| measures::find(name)?.uv_set());
        names.extend(uv_sets.map(|set| format!("TEXCOORD_{set}")));
        names
    }

    pub fn mistakes(&self, game: &Game) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        if let Some(budget) = &self.budget {
            mistakes.extend(budget.mistakes("budget", game));
        }
        if let Some(totals) = self.totals() {
            mistakes.extend(totals.mistakes("together.total", game));
        }
        if let Some(clearance) = &self.clearance {
            mistakes.extend(clearance.mistakes(game));
        }
        if let Some(standard) = &self.standard {
            mistakes.extend(standard.mistakes());
        }
        if let Some(rig) = &self.rig {
            mistakes.extend(rig.mistakes());
        }
        if let Some(custom) = &self.custom {
            mistakes.extend(custom.mistakes(game));
        }
        mistakes
    }

    /// Whether a change to the game's sizes can change a verdict.
    pub fn uses_game(&self) -> bool {
        // Without the sizes, whatever names one is a mistake.
        !self.mistakes(&Game::default()).is_empty() || self.custom.as_ref().is_some_and(Custom::uses_game)
    }

    pub(crate) fn settings(&self, game: &Game) -> Settings<'_> {
        Settings {
            contact: self.floating.as_ref().unwrap_or(&floating::DEFAULT).contact(),
            has_floating: self.floating.is_some(),
            clearance_kind: self.clearance.as_ref().and_then(|clearance| clearance.kind),
            soft: self.clearance.as_ref().and_then(|clearance| clearance.soft.as_ref()),
            lightmap_size: self.lightmap_size,
            required_attributes: self.standard.as_ref().map_or(&[], Standard::required_attributes),
            minimums: self.budget.as_ref().map(|budget| budget.minimums(game)).unwrap_or_default(),
        }
    }
}
