use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Rules;
use super::clearance::Passage;
use super::together::Likeness;
use crate::core::{Finding, Stage};

/// All that is kept of a model once its meshes are dropped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub measures: BTreeMap<String, f64>,
    /// Measures that were asked for and could not be taken.
    pub unmeasured: BTreeSet<String>,
    pub not_run: BTreeSet<Stage>,
    /// Stages that the class asks for, and that a loose texture cannot have.
    pub not_applicable: BTreeSet<Stage>,
    pub passage: Option<Passage>,
    /// The collision boxes that a game is given for a layer, each as its least and its greatest corner.
    pub boxes: Vec<[[f64; 3]; 2]>,
    pub likeness: Likeness,
    /// Kept only where the class has rules for clips.
    pub clip_names: Vec<String>,
}

impl Outcome {
    /// For a model whose geometry cannot be trusted.
    pub fn unread(rules: &Rules) -> Self {
        Self {
            not_run: Stage::ALL.iter().copied().filter(|&stage| stage != Stage::Ingest).collect(),
            unmeasured: rules.limited_measures().into_iter().map(String::from).collect(),
            ..Self::default()
        }
    }
}
