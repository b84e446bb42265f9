use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer};

/// A regular expression. It is searched for, so use `^` and `$` to match a whole name.
#[derive(Clone, Debug, JsonSchema)]
pub struct Pattern(#[schemars(with = "String")] pub regex::Regex);

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        // Each class that inherits a pattern, and each profile, reads it again.
        static COMPILED: Mutex<BTreeMap<String, Result<regex::Regex, regex::Error>>> = Mutex::new(BTreeMap::new());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        compiled.entry(text.into()).or_insert_with(|| regex::Regex::new(text)).clone().map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{text}` is not a valid regex: {cause}")
        })
    }
}

impl std::ops::Deref for Pattern {
    type Target = regex::Regex;

    fn deref(&self) -> &regex::Regex {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(source)?).map_err(de::Error::custom)
    }
}
