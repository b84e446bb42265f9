//! A table of limits, as the config writes it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::{Budget, Limit};
use crate::core::units::{Amount, AmountVisitor};
use crate::measures;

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
        let mut properties: BTreeMap<&str, Schema> = BTreeMap::new();
        for name in measures::common_names() {
            properties.extend(measures::find(name).map(|asked| (*name, limit(asked.measure))));
        }
        properties.insert("extras", json_schema!({ "type": "object", "additionalProperties": { "anyOf": forms } }));
        let mut patterns: BTreeMap<String, Schema> = BTreeMap::new();
        for measure in measures::ALL.iter().filter(|measure| measure.name.contains('<')) {
            let pattern = measure.name.replace('.', "\\.").replace("<N>", "[0-9]+").replace("<KEY>", ".+");
            patterns.insert(format!("^{pattern}$"), limit(measure));
        }
        json_schema!({ "type": "object", "properties": properties, "patternProperties": patterns, "additionalProperties": false })
    }
}
