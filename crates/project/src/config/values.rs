//! The kinds of value that several tables take.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use stages::{Severity, registry};
use unicode_normalization::UnicodeNormalization;

/// A path from the project root, with `/`, however it was typed.
pub(crate) fn tidy(path: &str) -> String {
    let path = path.replace('\\', "/");
    let mut steps: Vec<&str> = Vec::new();
    for step in path.split('/').filter(|step| !["", "."].contains(step)) {
        if step == ".." && steps.last().is_some_and(|last| *last != "..") {
            steps.pop();
        } else {
            steps.push(step);
        }
    }
    steps.join("/")
}

/// With each accent joined to its letter. macOS may keep them apart in a file's name, where git and keyboards do not.
pub(crate) fn composed(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { path.into() } else { path.nfc().collect() }
}

/// In "assets\new", TOML reads `\n` as a new line, and the path would match nothing without a word.
fn typed_path<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    let text = String::deserialize(source)?;
    if text.contains(char::is_control) {
        return Err(D::Error::custom("a backslash in double quotes starts an escape: write the path with /"));
    }
    Ok(text)
}

/// Whether a path is a folder, or lies under it. The empty folder is the root.
pub(crate) fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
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
        Ok(Self(tidy(&text)))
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
    /// Compiling is slow, and most globs are a path or a whole folder.
    matcher: Option<GlobMatcher>,
}

impl Glob {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = tidy(&composed(text));
        if !text.trim_end_matches("/**").contains(['*', '?', '[', '{']) {
            return Ok(Self { text, matcher: None });
        }
        let glob = GlobBuilder::new(&text).literal_separator(true).backslash_escape(false).build();
        let matcher =
            glob.map_err(|error| format!("`{text}` is not a valid glob: {}", error.kind()))?.compile_matcher();
        Ok(Self { text, matcher: Some(matcher) })
    }

    /// Whether it is plain that it matches everything in a folder.
    pub(crate) fn takes_all_under(&self, folder: &str) -> bool {
        self.matcher.is_none() && self.matches(folder)
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let path = &*composed(path);
        self.matcher.as_ref().map_or_else(
            || is_under(path, self.text.trim_end_matches("/**")),
            |matcher| matcher.is_match(path) || self.text == path,
        )
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::parse(&typed_path(source)?).map_err(D::Error::custom)
    }
}

/// The path with its extension in lower case, as classes see it.
pub(crate) fn folded(path: &str) -> String {
    path.rsplit_once('.')
        .map_or_else(|| path.into(), |(stem, extension)| format!("{stem}.{}", extension.to_ascii_lowercase()))
}

pub(crate) fn any_matches(globs: &[Glob], path: &str) -> bool {
    globs.iter().any(|glob| glob.matches(path))
        || (path.contains(char::is_uppercase) && globs.iter().any(|glob| glob.matches(&folded(path))))
}

/// A rule's name, or a whole family as in `spec/*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
pub(crate) struct RuleName(pub(crate) String);

impl RuleName {
    pub(crate) fn covers(&self, rule: &str) -> bool {
        self.0.strip_suffix('*').map_or(self.0 == rule, |family| rule.starts_with(family))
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
pub(crate) fn for_rule<'a, T>(table: &'a BTreeMap<RuleName, T>, rule: &str) -> Option<(&'a RuleName, &'a T)> {
    // `*` sorts before every letter, so the last that covers a rule is its own.
    table.iter().rfind(|(name, _)| name.covers(rule))
}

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
