//! Numbers as the config writes them.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde::de::{self, Deserialize, Deserializer, Visitor};

use super::Game;
use super::units::Unit;

/// A number, a number with a unit, or the name of a game value.
#[derive(Clone, Debug, PartialEq)]
pub enum Amount {
    Number(f64),
    Text(String),
}

impl Amount {
    pub fn value(&self, unit: Unit, game: &Game) -> Result<f64, String> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Text(text) if text.starts_with(|c: char| c.is_alphabetic() || c == '_') => game.named(text),
            Self::Text(text) => unit.parse(text),
        }
    }

    /// For a key that takes no game value.
    pub fn fixed(&self, unit: Unit) -> Result<f64, String> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Text(text) => unit.parse(text),
        }
    }

    /// Whether it can be read in one of some units. For a key whose unit is known only once there is a finding.
    pub fn check_units(&self, units: &[Unit]) -> Result<(), String> {
        if units.iter().any(|&unit| self.fixed(unit).is_ok()) {
            return Ok(());
        }
        self.fixed(units.first().copied().unwrap_or_default()).map(drop)
    }
}

pub(crate) struct AmountVisitor;

impl Visitor<'_> for AmountVisitor {
    type Value = Amount;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number, or one with a unit such as \"30 cm\"")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Amount, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Amount, E> {
        Ok(Amount::Number(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Amount, E> {
        Ok(Amount::Text(text.into()))
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AmountVisitor)
    }
}

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string"] })
    }
}

/// A place along an axis, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Offset(#[schemars(with = "Amount")] pub f64);

/// A length in metres, which cannot be negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Length(#[schemars(with = "Amount")] pub f64);

impl<'de> Deserialize<'de> for Offset {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Amount::deserialize(source)?.fixed(Unit::Metres).map(Self).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let Offset(value) = Offset::deserialize(source)?;
        if value < 0.0 {
            Err(de::Error::custom(format!("{value} is impossible: a length cannot be negative")))
        } else {
            Ok(Self(value))
        }
    }
}

/// A time in seconds, which cannot be negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Seconds(#[schemars(with = "Amount")] pub f64);

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Amount::deserialize(source)?.fixed(Unit::Seconds).map_err(de::Error::custom)?;
        if value < 0.0 {
            return Err(de::Error::custom(format!("{value} is impossible: a time cannot be negative")));
        }
        Ok(Self(value))
    }
}
