//! The plain keys at the top of a config.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use stages::Pattern;
use stages::units::{Amount, Unit};

use super::tree::Node;
use super::values::{Glob, InnerPath, Level, RelativePath, RuleName};
use crate::error::Mistake;

/// The top-level keys that have readers of their own.
pub(super) const TABLES: &[&str] = &["class", "waive", "build", "preset", "game", "room", "profile"];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    /// The format of this file, which is 1.
    version: Option<u32>,
    /// Folders to walk for .glb and .gltf. The default is the whole project.
    pub(super) assets: Option<Vec<InnerPath>>,
    /// Globs of models that are never checked.
    pub(super) exclude: Vec<Glob>,
    /// More .toml files, or folders of them. The default is `rules`, if that folder exists.
    rules: Option<Vec<RelativePath>>,
    /// The default is pipeline.lock.
    pub(super) lock: Option<InnerPath>,
    /// The default is pipeline.baseline.
    pub(super) baseline: Option<InnerPath>,
    /// The class of a model that no class takes.
    pub(super) default_class: Option<String>,
    /// For each rule or `family/*`: "error", "warning" or "off".
    pub(super) severity: BTreeMap<RuleName, Level>,
    /// For each rule or `family/*`, a text that its findings add to their own help.
    pub(super) help: BTreeMap<RuleName, String>,
    /// The patterns that give a node its role. Letter case is ignored.
    names: Names,
    /// What one model may ask of the reader.
    limits: Limits,
    /// What `pipeline manifest` lists, and rooms are made of.
    pub(super) manifest: ManifestSettings,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ManifestSettings {
    /// The default is pipeline.manifest.json.
    pub(crate) path: Option<InnerPath>,
    /// Globs of layers that the game must not use.
    pub(crate) exclude: Vec<Glob>,
    /// The value at each number of squares from a source. The default is [1.0, 1.0, 0.6, 0.3].
    grading: Option<Vec<f64>>,
}

impl ManifestSettings {
    /// Times 100.
    pub(crate) fn grading(&self) -> Vec<u32> {
        self.grading
            .as_deref()
            .unwrap_or(&[1.0, 1.0, 0.6, 0.3])
            .iter()
            .map(|value| (value * 100.0).round() as u32)
            .collect()
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Names {
    /// A collision shape that is not drawn.
    solid: Option<Pattern>,
    /// A mesh that is drawn and collided with.
    drawn_and_solid: Option<Pattern>,
    /// Of those two, the shapes that the engine takes to be convex.
    convex: Option<Pattern>,
    /// Level 0.
    near: Option<Pattern>,
    /// Level 1.
    far: Option<Pattern>,
    /// Any level. Its first group is the number.
    level: Option<Pattern>,
    /// A rig's bone shape.
    helper: Option<Pattern>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    /// Bytes in any one file. The default is 1 GiB.
    file_size: Option<Amount>,
    /// Bytes that a model unpacks to, with its base colour pixels. The default is 4 GiB.
    decoded_size: Option<Amount>,
    /// Triangles after instancing. The default is 30 million.
    triangles: Option<Amount>,
    /// Meshes after instancing. The default is 2 million.
    placed_meshes: Option<Amount>,
    /// Nodes above one another. The default is 1,024.
    node_depth: Option<Amount>,
    /// Levels of JSON. The default is 256, and the most is 1,000.
    json_depth: Option<Amount>,
    /// Pixels along a side of a picture. The default is 16,384.
    picture_size: Option<Amount>,
}

impl Settings {
    pub(super) fn reading(&self, tree: &Node, mistakes: &mut Vec<Mistake>) -> model::Options {
        let mut options = model::Options::default();
        let (set, limits) = (&self.limits, &mut options.limits);
        for (key, amount, unit, most, limit) in [
            ("file_size", &set.file_size, Unit::Bytes, u64::MAX, &mut limits.file_size),
            ("decoded_size", &set.decoded_size, Unit::Bytes, u64::MAX, &mut limits.decoded_size),
            // Three corners of each must be countable in 32 bits.
            ("triangles", &set.triangles, Unit::Count, 1_000_000_000, &mut limits.triangles),
            ("placed_meshes", &set.placed_meshes, Unit::Count, 1_000_000_000, &mut limits.placed_meshes),
            ("node_depth", &set.node_depth, Unit::Count, u64::MAX, &mut limits.node_depth),
            ("json_depth", &set.json_depth, Unit::Count, model::Limits::DEEPEST_JSON, &mut limits.json_depth),
            ("picture_size", &set.picture_size, Unit::Pixels, 65_536, &mut limits.picture_size),
        ] {
            let in_range = |value: f64| {
                Some(value as u64)
                    .filter(|value| (1..=most).contains(value))
                    .ok_or(format!("{value} is impossible: it runs from 1 to {most}"))
            };
            match amount.as_ref().map(|amount| amount.fixed(unit).and_then(in_range)) {
                Some(Ok(value)) => *limit = value,
                Some(Err(why)) => mistakes.push(tree.nearest(&["limits", key]).origin.mistake(why)),
                None => {}
            }
        }
        let (set, names) = (&self.names, &mut options.names);
        let in_any_case =
            |pattern: &Option<Pattern>| Some(Pattern::parse(&format!("(?i){}", pattern.as_ref()?.as_str())).ok()?.0);
        names.level = in_any_case(&set.level);
        for (pattern, name) in [
            (&set.solid, &mut names.solid),
            (&set.drawn_and_solid, &mut names.drawn_and_solid),
            (&set.convex, &mut names.convex),
            (&set.near, &mut names.near),
            (&set.far, &mut names.far),
            (&set.helper, &mut names.helper),
        ] {
            in_any_case(pattern).into_iter().for_each(|regex| *name = model::NamePattern::Custom(regex));
        }
        if let Some(value) = self.manifest.grading.iter().flatten().find(|value| !(0.0..=1.0).contains(*value)) {
            mistakes.push(
                tree.nearest(&["manifest", "grading"])
                    .origin
                    .mistake(format!("{value} is impossible: a value runs from 0 to 1")),
            );
        }
        if names.level.as_ref().is_some_and(|regex| regex.captures_len() < 2) {
            mistakes.push(
                tree.nearest(&["names", "level"])
                    .origin
                    .mistake("`level` needs a group for the number, as in '_LOD(\\d+)$'"),
            );
        }
        options
    }
}
