use geometry::{DVec3, Mark};
use model::Model;
use serde::{Deserialize, Serialize};

use super::units::{Unit, rounded};
use super::{Repair, Rule, Target, Worse};

/// What a rule found, before severities and waivers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub message: String,
    /// Takes the place of the rule's general advice.
    pub help: Option<String>,
    pub measured: Option<f64>,
    pub limit: Option<f64>,
    /// Of `measured` and `limit`.
    pub unit: Unit,
    pub worse: Worse,
    pub repair: Option<Repair>,
    /// The key that asked for it, from the class's table.
    pub key: Vec<String>,
    pub node: Option<String>,
    pub pointer: Option<String>,
    /// In world space, in glTF's axes.
    pub position: Option<[f64; 3]>,
    pub clip: Option<String>,
    /// Clips may share a name, or have none.
    pub clip_index: Option<usize>,
    /// The moment of the clip. The marks are in that pose.
    pub time_s: Option<f64>,
    /// The moment whose pose that one was compared with.
    pub against_time_s: Option<f64>,
    pub group: Option<PieceGroup>,
    /// Tells it from others of its rule and node, and survives a new export.
    pub topic: Option<String>,
    /// What it is about within its fingerprint, such as which file is missing. The baseline records it.
    pub detail: Option<String>,
    /// How many faults it stands for.
    pub count: usize,
    /// Never more than a warning, whatever the rule's severity.
    pub is_advice: bool,
    #[serde(skip)]
    pub marks: Vec<Mark>,
    /// What its repair is to change.
    #[serde(skip)]
    pub targets: Vec<Target>,
}

/// Floating pieces that touch each other, which an artist sees as one thing with one gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PieceGroup {
    /// From 1, within one model.
    pub id: usize,
    pub pieces: usize,
    pub triangles: usize,
    /// The least of its pieces' gaps. `None` where nothing is held.
    pub gap_m: Option<f64>,
    /// One sentence for all of it.
    pub message: String,
}

impl Finding {
    pub fn new(rule: &Rule, message: impl Into<String>) -> Self {
        Self {
            rule: rule.name.to_string(),
            message: message.into(),
            unit: rule.unit.unwrap_or_default(),
            worse: rule.worse,
            repair: rule.repair,
            count: 1,
            ..Self::default()
        }
    }

    /// `key` is dotted.
    pub fn set_by(self, key: &str) -> Self {
        Self { key: key.split('.').map(String::from).collect(), ..self }
    }

    /// For a key with a part that a user named, which may hold a dot.
    pub fn set_by_parts(self, key: &[&str]) -> Self {
        Self { key: key.iter().map(|part| part.to_string()).collect(), ..self }
    }

    pub fn measuring(self, measured: f64, limit: f64) -> Self {
        Self { measured: Some(rounded(measured)), limit: Some(rounded(limit)), ..self }
    }

    pub fn in_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub fn on_node(self, model: &Model, node: usize) -> Self {
        Self { node: model.name_of(node).map(String::from), pointer: Some(format!("/nodes/{node}")), ..self }
    }

    pub fn at_pointer(self, pointer: String) -> Self {
        Self { pointer: Some(pointer), ..self }
    }

    pub fn at(self, position: DVec3) -> Self {
        Self { position: Some(position.to_array().map(rounded)), ..self }
    }

    pub fn about(self, topic: impl Into<String>) -> Self {
        Self { topic: Some(topic.into()), ..self }
    }

    pub fn helping(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn as_advice(self) -> Self {
        Self { is_advice: true, ..self }
    }
}
