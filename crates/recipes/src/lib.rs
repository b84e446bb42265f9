//! Internal to `pipeline`, with no stable API: the generators.
//!
//! A recipe turns parameters, a seed and input models into named files, and always into the same bytes. It knows
//! nothing of rules, the clock or the file system.

mod blocks;
mod color;
mod furnish;
mod grow;
mod noise;
mod parameters;
mod puddle;
mod room;
mod strata;

use std::collections::BTreeMap;
use std::sync::Arc;

use model::Model;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, Deserializer, Error};

pub use self::room::{Room, Standing};

/// By name in the output's folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The most that the output's class allows.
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

    fn needs_value(&self) -> bool {
        false
    }

    fn uses_budget(&self) -> bool {
        false
    }

    /// Parameters that cannot hold together, each as a dotted key and a message.
    fn mistakes(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

macro_rules! recipes {
    ($($name:literal => $parameters:ty,)+) => {
        pub const NAMES: &[&str] = &[$($name),+];

        pub fn read<'de, D: Deserializer<'de>>(name: &str, parameters: D) -> Result<Arc<dyn Recipe>, D::Error> {
            match name {
                $($name => Ok(Arc::new(<$parameters>::deserialize(parameters)?)),)+
                _ => Err(D::Error::unknown_variant(name, NAMES)),
            }
        }

        pub fn schemas(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
            vec![$(($name, <$parameters>::json_schema(generator))),+]
        }
    };
}

recipes! {
    "blocks" => blocks::Blocks,
    "furnish" => furnish::Furnish,
    "grow" => grow::Grow,
    "puddle" => puddle::Puddle,
    "room" => room::Room,
    "strata" => strata::Strata,
}
