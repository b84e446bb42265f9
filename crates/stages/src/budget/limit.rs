//! A table of limits, as the config writes it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use crate::units::{Amount, AmountVisitor, Unit, exceeds};
use crate::{Game, Mistake, measures};

/// Each measure's limit, by the measure's name.
#[derive(Clone, Debug, Default)]
pub struct Budget(pub BTreeMap<String, Limit>);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limit {
    /// Less is an error.
    min: Option<Amount>,
    /// More is a warning.
    warn: Option<Amount>,
    /// More is an error.
    max: Option<Amount>,
}

/// A limit in the measure's own unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Option<f64>,
    pub warn: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Breach {
    /// `min`, `warn` or `max`.
    pub key: &'static str,
    pub limit: f64,
}

impl Limit {
    /// The error is the key to blame and why.
    pub fn bounds(&self, unit: Unit, game: &Game) -> Result<Bounds, (&'static str, String)> {
        let value = |key, amount: &Option<Amount>| {
            amount.as_ref().map(|amount| amount.value(unit, game)).transpose().map_err(|why| (key, why))
        };
        Ok(Bounds { min: value("min", &self.min)?, warn: value("warn", &self.warn)?, max: value("max", &self.max)? })
    }
}

impl Bounds {
    pub fn breach(&self, value: f64) -> Option<Breach> {
        let over =
            |key, limit: Option<f64>| limit.filter(|&limit| exceeds(value, limit)).map(|limit| Breach { key, limit });
        let under = self.min.filter(|&limit| exceeds(limit, value)).map(|limit| Breach { key: "min", limit });
        over("max", self.max).or(under).or(over("warn", self.warn))
    }
}

impl Breach {
    pub(crate) fn is_under(&self) -> bool {
        self.key == "min"
    }

    /// As in `2,312: 312 over the limit of 2,000`.
    pub(crate) fn describe(&self, value: f64, unit: Unit) -> String {
        let side = match self.key {
            "min" => "under the minimum",
            "warn" => "over the warning line",
            _ => "over the limit",
        };
        format!("{}: {} {side} of {}", unit.show(value), unit.show((value - self.limit).abs()), unit.show(self.limit))
    }
}

impl Budget {
    pub fn mistakes(&self, table: &str, game: &Game) -> Vec<Mistake> {
        let mistake = |(name, limit): (&String, &Limit)| {
            let measure = measures::find(name)?.measure;
            let (key, message) = impossible(name, measure, limit, game).err()?;
            Some(Mistake::new(&format!("{table}.{name}.{key}"), message))
        };
        self.0.iter().filter_map(mistake).collect()
    }
}

fn impossible(
    name: &str,
    measure: &measures::Measure,
    limit: &Limit,
    game: &Game,
) -> Result<(), (&'static str, String)> {
    let bounds = limit.bounds(measure.unit, game)?;
    for (key, value) in [("min", bounds.min), ("warn", bounds.warn), ("max", bounds.max)] {
        match value {
            Some(value) if value < 0.0 && !measure.may_be_negative => {
                return Err((key, format!("{value} is impossible: {name} is never negative")));
            }
            Some(value) if value > 1.0 && measure.unit == Unit::Share => {
                return Err((
                    key,
                    format!("{value} is impossible: {name} runs from 0 to 1; write \"{value}%\" for a percentage"),
                ));
            }
            _ => {}
        }
    }
    if let Some((min, max)) = bounds.min.zip(bounds.max).filter(|(min, max)| min > max) {
        return Err(("min", format!("no model can meet a min of {min} with a max of {max}")));
    }
    measure.game_values.iter().try_for_each(|needed| {
        game.named(needed).map(drop).map_err(|why| ("max", format!("{name} needs a size: {why}")))
    })
}

/// A maximum or a table. `false` drops an inherited one.
struct Written(Option<Limit>);

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(WrittenVisitor)
    }
}

struct WrittenVisitor;

impl WrittenVisitor {
    fn maximum(amount: Amount) -> Written {
        Written(Some(Limit { max: Some(amount), ..Limit::default() }))
    }
}

impl<'de> Visitor<'de> for WrittenVisitor {
    type Value = Written;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a maximum, or a table with min, warn or max")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Written, E> {
        if value { Err(E::invalid_type(de::Unexpected::Bool(value), &self)) } else { Ok(Written(None)) }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Written, E> {
        AmountVisitor.visit_i64(value).map(Self::maximum)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Written, E> {
        AmountVisitor.visit_f64(value).map(Self::maximum)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Written, E> {
        AmountVisitor.visit_str(text).map(Self::maximum)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Written, A::Error> {
        Limit::deserialize(MapAccessDeserializer::new(map)).map(|limit| Written(Some(limit)))
    }
}

struct MeasureName(String);

impl<'de> Deserialize<'de> for MeasureName {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let name = String::deserialize(source)?;
        let is_known = name == "extras" || measures::find(&name).is_some();
        if is_known { Ok(Self(name)) } else { Err(de::Error::unknown_field(&name, measures::common_names())) }
    }
}

struct BudgetVisitor;

impl<'de> Visitor<'de> for BudgetVisitor {
    type Value = Budget;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a table of measures and their limits")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Budget, A::Error> {
        let mut written = Vec::new();
        while let Some(MeasureName(name)) = map.next_key()? {
            if name == "extras" {
                let extras: BTreeMap<String, Written> = map.next_value()?;
                written.extend(extras.into_iter().map(|(key, limit)| (format!("extras.{key}"), limit)));
            } else {
                written.push((name, map.next_value()?));
            }
        }
        Ok(Budget(written.into_iter().filter_map(|(name, Written(limit))| Some((name, limit?))).collect()))
    }
}

impl<'de> Deserialize<'de> for Budget {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(BudgetVisitor)
    }
}

impl JsonSchema for Budget {
    fn schema_name() -> Cow<'static, str> {
        "Budget".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let forms =
            [generator.subschema_for::<Amount>(), generator.subschema_for::<Limit>(), json_schema!({ "const": false })];
        let limit = |measure: &measures::Measure| json_schema!({ "description": measure.meaning, "anyOf": forms });
        let named =
            measures::common_names().iter().filter_map(|name| Some((*name, limit(measures::find(name)?.measure))));
        let mut properties: BTreeMap<&str, Schema> = named.collect();
        properties.insert("extras", json_schema!({ "type": "object", "additionalProperties": { "anyOf": forms } }));
        let open = measures::ALL.iter().filter(|measure| measure.name.contains('<'));
        let pattern =
            |name: &str| format!("^{}$", name.replace('.', "\\.").replace("<N>", "[0-9]+").replace("<KEY>", ".+"));
        let patterns: BTreeMap<String, Schema> = open.map(|measure| (pattern(measure.name), limit(measure))).collect();
        json_schema!({ "type": "object", "properties": properties, "patternProperties": patterns, "additionalProperties": false })
    }
}
