//! A message with expressions in braces.

use rhai::Dynamic;
use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer};

use super::script::Script;
use crate::core::units::number;

/// A value may be as long as all the names of a model.
const LONGEST_VALUE: usize = 200;

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub(super) struct Template(Vec<Chunk>);

#[derive(Clone, Debug)]
enum Chunk {
    Text(String),
    Value(Script),
}

impl Template {
    /// `{{` and `}}` stand for the braces themselves.
    fn parse(text: &str) -> Result<Self, String> {
        let mut chunks = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            chunks.push(Chunk::Text(before.replace("}}", "}")));
            if let Some(after) = after.strip_prefix('{') {
                chunks.push(Chunk::Text("{".into()));
                rest = after;
                continue;
            }
            let (expression, after) = after.split_once('}').ok_or("a { has no }: write {{ for the brace itself")?;
            chunks.push(Chunk::Value(Script::compile(expression)?));
            rest = after;
        }
        chunks.push(Chunk::Text(rest.replace("}}", "}")));
        Ok(Self(chunks))
    }

    pub(super) fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.0.iter().filter_map(|chunk| if let Chunk::Value(script) = chunk { Some(script) } else { None })
    }

    pub(super) fn fill(&self, mut run: impl FnMut(&Script) -> Result<Dynamic, String>) -> Result<String, String> {
        let mut filled = String::new();
        for chunk in &self.0 {
            match chunk {
                Chunk::Text(text) => filled += text,
                Chunk::Value(script) => filled += &show(&run(script)?),
            }
        }
        Ok(filled)
    }
}

pub(super) fn show(value: &Dynamic) -> String {
    if let Ok(value) = value.as_float() {
        return number(value, 4).replace(',', "");
    }
    if value.is_unit() {
        return "()".into();
    }
    value.to_string().chars().take(LONGEST_VALUE).collect()
}

impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(source)?).map_err(de::Error::custom)
    }
}
