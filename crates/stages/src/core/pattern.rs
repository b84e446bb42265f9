use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use model::Names;
use regex::Regex;
use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};

/// A regular expression. It is searched for, so use `^` and `$` to match a whole name.
#[derive(Clone, Debug, JsonSchema)]
pub struct Pattern(#[schemars(with = "String")] pub Regex);

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        // Each class that inherits a pattern, and each profile, reads it again.
        static COMPILED: Mutex<BTreeMap<String, Result<Regex, regex::Error>>> = Mutex::new(BTreeMap::new());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        match compiled.entry(text.into()).or_insert_with(|| Regex::new(text)) {
            Ok(regex) => Ok(Self(regex.clone())),
            Err(error) => {
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(format!("`{text}` is not a valid regex: {cause}"))
            }
        }
    }

    /// Whether it matches a name, with or without the `.001` that Blender adds to a copy.
    pub(crate) fn matches_name(&self, name: &str) -> bool {
        let stem = Names::stem(name);
        self.is_match(name) || (stem != name && self.is_match(stem))
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(source)?).map_err(de::Error::custom)
    }
}
