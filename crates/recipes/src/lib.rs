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
mod recipe;
mod room;
mod strata;

use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, Deserializer, Error};

pub use self::recipe::{Diagnostic, Files, Order, Recipe, Targets};
pub use self::room::{Instance, RoomScene};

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
    "room" => room::RoomScene,
    "strata" => strata::Strata,
}
