use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use model::Names;
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};

/// The most memory for a regex without Unicode. With Unicode it takes up to 500 times as much.
const LARGEST_ASCII_REGEX: usize = 16 << 10;

/// A regular expression. It is searched for, so use `^` and `$` to match a whole name.
#[derive(Clone, Debug, JsonSchema)]
pub struct Pattern(#[schemars(with = "String")] Arc<Compiled>);

/// With Unicode, each `\w` or `\d` takes about a millisecond to compile. ASCII text matches alike without it.
#[derive(Debug)]
enum Compiled {
    Unicode(Regex),
    Ascii { ascii: Regex, unicode: OnceLock<Regex> },
}

impl Compiled {
    fn new(text: &str) -> Result<Self, regex::Error> {
        // In any letter case, the Kelvin sign matches `k`.
        let names_only_ascii = text.is_ascii() && ![r"\x", r"\u", r"\U"].iter().any(|escape| text.contains(escape));
        if names_only_ascii
            && let Ok(ascii) = RegexBuilder::new(text).unicode(false).size_limit(LARGEST_ASCII_REGEX).build()
        {
            return Ok(Self::Ascii { ascii, unicode: OnceLock::new() });
        }
        Regex::new(text).map(Self::Unicode)
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        // Each class that inherits a pattern, and each profile, reads it again.
        static COMPILED: Mutex<BTreeMap<String, Result<Arc<Compiled>, regex::Error>>> = Mutex::new(BTreeMap::new());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        match compiled.entry(text.into()).or_insert_with(|| Compiled::new(text).map(Arc::new)) {
            Ok(compiled) => Ok(Self(Arc::clone(compiled))),
            Err(error) => {
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(format!("`{text}` is not a valid regex: {cause}"))
            }
        }
    }

    /// For any text.
    pub fn regex(&self) -> &Regex {
        match &*self.0 {
            Compiled::Unicode(regex) => regex,
            Compiled::Ascii { ascii, unicode } => unicode.get_or_init(|| {
                let built = RegexBuilder::new(ascii.as_str()).size_limit(usize::MAX).build();
                built.expect("what is valid without Unicode is valid with it")
            }),
        }
    }

    /// For this text alone.
    pub fn regex_for(&self, text: &str) -> &Regex {
        match &*self.0 {
            Compiled::Ascii { ascii, .. } if text.is_ascii() => ascii,
            _ => self.regex(),
        }
    }

    pub fn as_str(&self) -> &str {
        self.regex_for("").as_str()
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.regex_for("").capture_names().flatten()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text).is_match(text)
    }

    /// Whether it matches a name, with or without the `.001` that Blender adds to a copy.
    pub(crate) fn matches_name(&self, name: &str) -> bool {
        let stem = Names::stem(name);
        self.is_match(name) || (stem != name && self.is_match(stem))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_as_its_unicode_regex_does() {
        let patterns =
            [r"^\w+$", r"\d", r"a\s", r"(?i)^k", r"(?i)\u212a", "(?i)\u{212a}", r"a\b", r"^.$", r"\W", r"\pL"];
        for written in patterns {
            let (pattern, regex) = (Pattern::parse(written).unwrap(), Regex::new(written).unwrap());
            for text in ["k", "\u{212a}", "stół", "٣", "a\u{a0}", "a\u{b}", "a\u{1c}", "aé", "é", "a-1", ""] {
                assert_eq!(pattern.is_match(text), regex.is_match(text), "{written} in {text:?}");
            }
        }
    }

    #[test]
    fn a_pattern_that_is_too_large_is_refused() {
        assert!(Pattern::parse(r"\w{5000}").unwrap_err().contains("size limit"));
    }
}
