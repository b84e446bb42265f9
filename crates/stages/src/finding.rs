use geometry::{DVec3, Mark};
use model::Model;
use serde::{Deserialize, Serialize};

use crate::Rule;
use crate::units::rounded;

/// What a rule found, before severities and waivers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub message: String,
    /// Takes the place of the rule's general advice.
    pub help: Option<String>,
    pub measured: Option<f64>,
    pub limit: Option<f64>,
    /// The key that asked for it, from the class's table.
    pub key: Vec<String>,
    pub node: Option<String>,
    pub pointer: Option<String>,
    pub position: Option<[f64; 3]>,
    /// Tells it from others of its rule and node, and survives a new export.
    pub topic: Option<String>,
    /// How many faults it stands for.
    pub count: usize,
    /// Never more than a warning, whatever the rule's severity.
    pub is_advice: bool,
    #[serde(skip)]
    pub marks: Vec<Mark>,
}

impl Finding {
    pub fn new(rule: &Rule, message: impl Into<String>) -> Self {
        Self { rule: rule.name.to_string(), message: message.into(), count: 1, ..Self::default() }
    }

    /// `key` is dotted.
    pub fn set_by(self, key: &str) -> Self {
        Self { key: key.split('.').map(String::from).collect(), ..self }
    }

    pub fn measuring(self, measured: f64, limit: f64) -> Self {
        Self { measured: Some(rounded(measured)), limit: Some(rounded(limit)), ..self }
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

/// Names a node in a message.
pub(crate) fn node_label(model: &Model, node: usize) -> String {
    model.name_of(node).map_or_else(|| format!("node {node}"), |name| format!("\"{name}\""))
}
