//! What a recipe is given, and what it gives back.

use std::collections::BTreeMap;

use model::Model;

/// By name in the output's folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The most that the output's class allows.
///
/// Its `Debug` text is part of a step's hash. A new or renamed field would put every lock out of date.
#[derive(Clone, Copy, Debug, Default)]
pub struct Targets {
    pub triangles: Option<usize>,
    pub triangles_far: Option<usize>,
    pub solids: Option<usize>,
}

/// What a recipe is given beside its own parameters.
#[derive(Debug, Default)]
pub struct Order<'a> {
    pub file_name: &'a str,
    /// From 0 to 1.
    pub value: f64,
    /// Each of [`Recipe::inputs`].
    pub models: BTreeMap<&'a str, &'a Model>,
    /// Those of [`Recipe::game_values`] that the game has.
    pub sizes: BTreeMap<&'a str, f64>,
    pub targets: Targets,
}

/// An error or a warning about one of a step's keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Dotted, from the step: `shapes.2.material`.
    pub key: String,
    pub message: String,
}

impl Diagnostic {
    pub fn new(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: key.into(), message: message.into() }
    }

    /// The same, with its key inside a table.
    pub(crate) fn under(self, table: &str) -> Self {
        Self { key: format!("{table}.{}", self.key), ..self }
    }
}

pub trait Recipe: std::fmt::Debug + Send + Sync {
    /// Raised whenever the same parameters would give other bytes.
    fn revision(&self) -> u32;

    fn make(&self, order: &Order) -> Result<Files, String>;

    /// The paths of the models that it reads.
    fn inputs(&self) -> Vec<String> {
        Vec::new()
    }

    /// The input that its output lies on, for a preview to draw.
    fn host(&self) -> Option<&str> {
        None
    }

    /// The names in `[game]` that it reads.
    fn game_values(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether it cannot do without any of its game values.
    fn needs_game_values(&self) -> bool {
        false
    }

    /// The `[[room]]` whose contents it must be given.
    fn room(&self) -> Option<&str> {
        None
    }

    /// Whether its step must have `values`.
    fn needs_value(&self) -> bool {
        false
    }

    /// Whether its output depends on [`Order::targets`].
    fn uses_budget(&self) -> bool {
        false
    }

    /// Parameters that cannot hold together. With any, [`Self::make`] must not be called.
    fn errors(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// What [`Self::make`] will do for this order that its author is unlikely to want.
    fn warnings(&self, _order: &Order) -> Vec<Diagnostic> {
        Vec::new()
    }
}
