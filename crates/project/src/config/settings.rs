//! The plain keys at the top of a config.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use stages::Pattern;
use stages::units::{Amount, Unit};

use super::tree::Node;
use super::values::{Glob, InnerPath, Level, RelativePath, RuleName, check_layer_values};
use crate::error::Mistake;
use crate::paths::FileKind;

/// The top-level keys that have readers of their own.
pub(super) const TABLES: &[&str] = &["class", "waive", "build", "preset", "game", "room", "profile"];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    /// The format of this file, which is 1.
    version: Option<u32>,
    /// Folders to walk for models. The default is the whole project.
    assets: Option<Vec<InnerPath>>,
    /// The files to check: "gltf", "fbx", "obj", and "image" for loose textures. The default is ["gltf"].
    formats: Option<Vec<Format>>,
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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Gltf,
    Fbx,
    Obj,
    Image,
}

impl Format {
    pub(crate) const ALL: [Self; 4] = [Self::Gltf, Self::Fbx, Self::Obj, Self::Image];

    /// As the config spells it.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Gltf => "gltf",
            Self::Fbx => "fbx",
            Self::Obj => "obj",
            Self::Image => "image",
        }
    }

    pub(crate) fn kind(self) -> FileKind {
        match self {
            Self::Gltf => FileKind::Gltf,
            Self::Fbx => FileKind::Fbx,
            Self::Obj => FileKind::Obj,
            Self::Image => FileKind::Image,
        }
    }

    pub(crate) fn of(path: &str) -> Option<Self> {
        let kind = FileKind::of(path);
        Self::ALL.into_iter().find(|format| format.kind() == kind)
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ManifestSettings {
    /// The default is pipeline.manifest.json.
    path: Option<InnerPath>,
    /// Globs of layers that the game must not use.
    pub(crate) exclude: Vec<Glob>,
    /// The value at each number of squares from a source. The default is [1.0, 1.0, 0.6, 0.3].
    grading: Option<Vec<f64>>,
}

impl ManifestSettings {
    pub(crate) fn path(&self) -> &str {
        self.path.as_ref().map_or("pipeline.manifest.json", |path| &path.0)
    }

    /// Each value times 100.
    pub(crate) fn grading(&self) -> Vec<u32> {
        let values = self.grading.as_deref().unwrap_or(&[1.0, 1.0, 0.6, 0.3]);
        values.iter().map(|value| (value * 100.0).round() as u32).collect()
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Names {
    /// A collider that is not drawn.
    solid: Option<Pattern>,
    /// A mesh that is drawn and collided with.
    drawn_and_solid: Option<Pattern>,
    /// Of those two, the colliders that the engine takes to be convex.
    convex: Option<Pattern>,
    /// LOD 0.
    near: Option<Pattern>,
    /// LOD 1.
    far: Option<Pattern>,
    /// Any LOD. Its first group is the number.
    level: Option<Pattern>,
    /// A rig's bone shape.
    helper: Option<Pattern>,
    /// A mesh that the engine does not draw, such as a navigation mesh or an occluder.
    not_drawn: Option<Pattern>,
    /// A node that the engine leaves out, with all that is under it.
    not_imported: Option<Pattern>,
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
    /// Pixels along a side of a texture. The default is 16,384.
    picture_size: Option<Amount>,
    /// Poses that a rule may look at in one clip. The default is 36,000.
    clip_frames: Option<Amount>,
}

impl Settings {
    pub(super) fn asset_folders(&self) -> Vec<String> {
        match &self.assets {
            Some(folders) => folders.iter().map(|folder| folder.0.clone()).collect(),
            None => vec![String::new()],
        }
    }

    pub(super) fn formats(&self, has_rules: bool) -> Vec<Format> {
        match &self.formats {
            Some(formats) => formats.clone(),
            None if has_rules => vec![Format::Gltf],
            None => vec![Format::Gltf, Format::Fbx, Format::Obj],
        }
    }

    /// What the reader is told. `tree` is the whole config, to blame.
    pub(super) fn reading(&self, tree: &Node, mistakes: &mut Vec<Mistake>) -> model::Options {
        if let Err(message) = check_layer_values(self.manifest.grading.as_deref().unwrap_or_default()) {
            mistakes.push(tree.blame_key("manifest.grading").mistake(message));
        }
        model::Options { limits: self.limits.resolve(tree, mistakes), names: self.names.resolve(tree, mistakes) }
    }
}

impl Limits {
    fn resolve(&self, tree: &Node, mistakes: &mut Vec<Mistake>) -> model::Limits {
        // Three corners of each triangle must be countable in 32 bits.
        const MOST_TRIANGLES: u64 = 1_000_000_000;
        const MOST_PIXELS: u64 = 65_536;
        let mut set = |limit: &mut u64, key: &str, amount: &Option<Amount>, unit: Unit, most: u64| {
            let Some(amount) = amount else { return };
            let message = match amount.fixed(unit) {
                Ok(value) if (1..=most).contains(&(value as u64)) => {
                    *limit = value as u64;
                    return;
                }
                Ok(value) => format!("{value} is impossible: it runs from 1 to {most}"),
                Err(message) => message,
            };
            mistakes.push(tree.nearest(&["limits", key]).origin.mistake(message));
        };
        let mut limits = model::Limits::default();
        set(&mut limits.file_size, "file_size", &self.file_size, Unit::Bytes, u64::MAX);
        set(&mut limits.decoded_size, "decoded_size", &self.decoded_size, Unit::Bytes, u64::MAX);
        set(&mut limits.triangles, "triangles", &self.triangles, Unit::Count, MOST_TRIANGLES);
        set(&mut limits.placed_meshes, "placed_meshes", &self.placed_meshes, Unit::Count, MOST_TRIANGLES);
        set(&mut limits.node_depth, "node_depth", &self.node_depth, Unit::Count, u64::MAX);
        set(&mut limits.json_depth, "json_depth", &self.json_depth, Unit::Count, model::Limits::DEEPEST_JSON);
        set(&mut limits.picture_size, "picture_size", &self.picture_size, Unit::Pixels, MOST_PIXELS);
        set(&mut limits.clip_frames, "clip_frames", &self.clip_frames, Unit::Count, u64::MAX);
        limits
    }
}

impl Names {
    fn resolve(&self, tree: &Node, mistakes: &mut Vec<Mistake>) -> model::Names {
        let mut names = model::Names::default();
        replace_pattern(&mut names.solid, &self.solid);
        replace_pattern(&mut names.drawn_and_solid, &self.drawn_and_solid);
        replace_pattern(&mut names.convex, &self.convex);
        replace_pattern(&mut names.near, &self.near);
        replace_pattern(&mut names.far, &self.far);
        replace_pattern(&mut names.helper, &self.helper);
        replace_pattern(&mut names.not_drawn, &self.not_drawn);
        replace_pattern(&mut names.not_imported, &self.not_imported);
        names.level = self.level.as_ref().and_then(in_any_case).map(|pattern| pattern.regex().clone());
        if names.level.as_ref().is_some_and(|regex| regex.captures_len() < 2) {
            let message = "`level` needs a group for the number, as in '_LOD(\\d+)$'";
            mistakes.push(tree.blame_key("names.level").mistake(message));
        }
        names
    }
}

fn replace_pattern(default: &mut model::NamePattern, written: &Option<Pattern>) {
    if let Some(pattern) = written.as_ref().and_then(in_any_case) {
        *default = model::NamePattern::Custom(pattern.regex().clone());
    }
}

fn in_any_case(pattern: &Pattern) -> Option<Pattern> {
    Pattern::parse(&format!("(?i){}", pattern.as_str())).ok()
}
