//! The kinds of value that several tables take.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use stages::{Severity, registry};

use crate::paths::{is_under, normalize_path, parent, to_nfc, with_lowercase_extension};

/// In "assets\new", TOML reads `\n` as a new line, and the path would match nothing without a word.
fn typed_path<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    let text = String::deserialize(source)?;
    if text.contains(char::is_control) {
        return Err(D::Error::custom("a backslash in double quotes starts an escape: write the path with /"));
    }
    Ok(text)
}

/// A path from the project root. It may lead up, to elsewhere in the repository.
#[derive(Clone, Debug, JsonSchema)]
pub(crate) struct RelativePath(pub(crate) String);

impl<'de> Deserialize<'de> for RelativePath {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let text = typed_path(source)?;
        if text.starts_with(['/', '\\']) || text.get(1..2) == Some(":") {
            return Err(D::Error::custom(format!("`{text}` is absolute: write it from the folder of pipeline.toml")));
        }
        Ok(Self(normalize_path(&text)))
    }
}

/// A path from the project root that stays under it.
#[derive(Clone, Debug, JsonSchema)]
pub(crate) struct InnerPath(pub(crate) String);

impl<'de> Deserialize<'de> for InnerPath {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let RelativePath(path) = RelativePath::deserialize(source)?;
        if is_under(&path, "..") {
            Err(D::Error::custom(format!("`{path}` is outside the project")))
        } else {
            Ok(Self(path))
        }
    }
}

/// A glob from the project root. `*` stays in one folder, and `**` crosses them. A plain folder takes all under it.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub(crate) struct Glob {
    pub(crate) text: String,
    base_length: usize,
    /// Compiling is slow, and most globs are a path or a whole folder.
    matcher: Option<GlobMatcher>,
}

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

impl Glob {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = normalize_path(&to_nfc(text));
        let base_length = match text.find(WILDCARDS) {
            Some(first_wildcard) => parent(&text[..first_wildcard]).len(),
            None => text.len(),
        };
        if !text.trim_end_matches("/**").contains(WILDCARDS) {
            return Ok(Self { text, base_length, matcher: None });
        }
        match GlobBuilder::new(&text).literal_separator(true).backslash_escape(false).build() {
            Ok(glob) => Ok(Self { text, base_length, matcher: Some(glob.compile_matcher()) }),
            Err(error) => Err(format!("`{text}` is not a valid glob: {}", error.kind())),
        }
    }

    /// The file, or the folder with all that is under it, if that is all that the glob takes.
    pub(crate) fn plain_path(&self) -> Option<&str> {
        if self.matcher.is_none() { Some(self.base()) } else { None }
    }

    /// The deepest path that holds all that it can match.
    pub(crate) fn base(&self) -> &str {
        &self.text[..self.base_length]
    }

    /// Whether it is plain that it matches everything in a folder.
    pub(crate) fn takes_all_under(&self, folder: &str) -> bool {
        self.plain_path().is_some_and(|path| is_under(&to_nfc(folder), path))
    }

    /// The path's extension matches as it is, or in lower case.
    pub(crate) fn matches(&self, path: &str) -> bool {
        any_matches(std::slice::from_ref(self), path)
    }

    fn matches_exactly(&self, path: &str) -> bool {
        match &self.matcher {
            Some(matcher) => is_under(path, self.base()) && (matcher.is_match(path) || self.text == path),
            None => is_under(path, self.base()),
        }
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::parse(&typed_path(source)?).map_err(D::Error::custom)
    }
}

pub(crate) fn any_matches(globs: &[Glob], path: &str) -> bool {
    if globs.is_empty() {
        return false;
    }
    let path = to_nfc(path);
    let matches = |spelling: &str| globs.iter().any(|glob| glob.matches_exactly(spelling));
    let lowercase = with_lowercase_extension(&path);
    matches(&path) || (lowercase != path && matches(&lowercase))
}

/// A rule's name, or a whole family as in `spec/*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
pub(crate) struct RuleName(pub(crate) String);

impl RuleName {
    pub(crate) fn covers(&self, rule: &str) -> bool {
        match self.0.strip_suffix('*') {
            Some(family) => rule.starts_with(family),
            None => self.0 == rule,
        }
    }
}

impl<'de> Deserialize<'de> for RuleName {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| registry::all().map(|rule| rule.name.as_ref()).collect());
        let name = Self(String::deserialize(source)?);
        let is_family = name.0.ends_with("/*") && NAMES.iter().any(|rule| name.covers(rule));
        let is_rule = !name.0.contains('<') && registry::find(&name.0).is_some();
        if is_family || is_rule { Ok(name) } else { Err(D::Error::unknown_variant(&name.0, &NAMES)) }
    }
}

/// The entry for a rule, or else for its family.
pub(crate) fn for_rule<'a, T>(table: &'a BTreeMap<RuleName, T>, rule: &str) -> Option<&'a T> {
    entry_for_rule(table, rule).map(|(_, value)| value)
}

pub(crate) fn entry_for_rule<'a, T>(table: &'a BTreeMap<RuleName, T>, rule: &str) -> Option<(&'a RuleName, &'a T)> {
    // `*` sorts before every letter, so the last that covers a rule is its own.
    table.iter().rfind(|(name, _)| name.covers(rule))
}

/// A rule's severity, as a config may set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
    Off,
    Warning,
    Error,
}

impl From<Severity> for Level {
    fn from(severity: Severity) -> Self {
        if severity == Severity::Error { Self::Error } else { Self::Warning }
    }
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Refuses a layer's value that is not from 0 to 1.
pub(super) fn check_layer_values(values: &[f64]) -> Result<(), String> {
    match values.iter().find(|value| !(0.0..=1.0).contains(*value)) {
        Some(value) => Err(format!("{value} is impossible: a value runs from 0 to 1")),
        None => Ok(()),
    }
}
