//! `pipeline.toml` and its rules files.
//!
//! `gather` merges the files into one `tree`, in which each value knows its line. `read` turns parts of that tree into
//! typed options. Each of the other files resolves one table of the config.

mod classes;
mod classify;
mod custom_names;
mod game;
mod gather;
mod layers;
mod optimize;
mod parse;
mod read;
mod rooms;
mod scenes;
mod schema;
mod settings;
mod step_order;
mod steps;
pub(crate) mod tree;
pub(crate) mod values;
mod waivers;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use stages::budget::Bounds;
use stages::{Rule, registry};

pub(crate) use self::classes::{Class, NEVER_INHERITED};
pub(crate) use self::classify::Classification;
pub use self::game::Size;
pub use self::gather::Overrides;
pub(crate) use self::layers::list_layers;
pub(crate) use self::optimize::{OptimizeJob, OutputPattern};
pub(crate) use self::rooms::{RoomSpec, Route};
pub use self::schema::schema;
pub(crate) use self::settings::Format;
use self::settings::{ManifestSettings, Settings};
pub(crate) use self::steps::{Job, Work};
use self::tree::Node;
use self::values::{Glob, Level, RuleName, any_matches, entry_for_rule, for_rule};
pub(crate) use self::waivers::{Waiver, Waivers};
use crate::error::{Error, Mistake, Source};
use crate::fs::FileSource;
use crate::paths::{FileKind, has_hidden_step, is_under, normalize_path, parent};

pub(crate) const FILE_NAME: &str = "pipeline.toml";

#[derive(Debug)]
pub(crate) struct Config {
    /// Every file and override, merged.
    pub(crate) tree: Node,
    pub(crate) sources: Vec<Arc<Source>>,
    /// False where there is no config file, and no `--set` adds a class.
    pub(crate) has_rules: bool,
    pub(crate) assets: Vec<String>,
    pub(crate) formats: Vec<Format>,
    /// There is no config, and FBX and OBJ are read unasked. A broken one is then only a warning.
    pub(crate) reads_formats_unasked: bool,
    pub(crate) exclude: Vec<Glob>,
    pub(crate) lock: String,
    pub(crate) baseline: String,
    pub(crate) reading: model::Options,
    pub(crate) classes: Vec<Class>,
    default_class: Option<usize>,
    severity: BTreeMap<RuleName, Level>,
    help: BTreeMap<RuleName, String>,
    pub(crate) waivers: Waivers,
    pub(crate) game: stages::Game,
    pub(crate) sizes: Vec<Size>,
    pub(crate) rooms: Vec<RoomSpec>,
    pub(crate) manifest: ManifestSettings,
    /// Each comes after those that make its inputs.
    pub(crate) jobs: Vec<Job>,
    jobs_by_output: HashMap<String, usize>,
    /// Of the steps that have an output for each source.
    pub(crate) output_patterns: Vec<OutputPattern>,
}

impl Config {
    /// `name` is the config's file, which is read from `settings`. The game's source and the models are looked for in
    /// `work_tree`, even for a config that comes from a commit.
    pub(crate) fn load(
        name: Option<&str>,
        settings: &dyn FileSource,
        work_tree: &dyn FileSource,
        overrides: &Overrides,
    ) -> Result<Self, Error> {
        let mut mistakes = Vec::new();
        let gathered = gather::gather(name, settings, overrides, &mut mistakes)?;
        let has_file = name.is_some();
        // A mistake in a profile should show now, and not on the day that it is first used.
        let check_profile = |tree| {
            let mut mistakes = Vec::new();
            Self::resolve(tree, has_file, work_tree, &mut mistakes);
            mistakes
        };
        let (mut config, of_profiles) = std::thread::scope(|scope| {
            let others = gathered.other_profiles;
            let thread =
                (!others.is_empty()).then(|| scope.spawn(|| others.into_iter().flat_map(check_profile).collect()));
            let config = Self::resolve(gathered.chosen, has_file, work_tree, &mut mistakes);
            let of_profiles: Vec<Mistake> =
                thread.map_or(Vec::new(), |thread| thread.join().expect("no profile panics"));
            (config, of_profiles)
        });
        mistakes.extend(of_profiles);
        config.sources = gathered.sources;
        config.check_asset_folders(settings, &mut mistakes);
        Error::unless_empty(mistakes)?;
        Ok(config)
    }

    fn resolve(tree: Node, has_file: bool, work_tree: &dyn FileSource, mistakes: &mut Vec<Mistake>) -> Self {
        let mut plain_keys = tree.clone();
        let tables = plain_keys.take(settings::TABLES);
        let settings: Settings = read::read(&plain_keys, settings::TABLES, mistakes).unwrap_or_default();

        let mistakes_before_game = mistakes.len();
        let sizes = game::resolve(tables.get("game"), work_tree, mistakes);
        let game = game::from_sizes(&sizes);
        // A mistake in `[game]` would be repeated at every use of its values.
        let sound_game = if mistakes.len() == mistakes_before_game { Some(&game) } else { None };

        let classes = classes::resolve(tables.get("class"), settings.default_class.as_deref(), sound_game, mistakes);
        let steps = steps::resolve(&tables, sound_game, work_tree, mistakes);
        let has_rules = has_file || !classes.is_empty();
        let mut config = Self {
            has_rules,
            reading: settings.reading(&tree, mistakes),
            assets: settings.asset_folders(),
            formats: settings.formats(has_rules),
            reads_formats_unasked: !has_rules && tree.get("formats").is_none(),
            default_class: classes::find_default(&tree, &classes, mistakes),
            exclude: settings.exclude,
            lock: settings.lock.map_or("pipeline.lock".into(), |path| path.0),
            baseline: settings.baseline.map_or("pipeline.baseline".into(), |path| path.0),
            severity: settings.severity,
            help: settings.help,
            waivers: waivers::resolve(tables.get("waive"), mistakes),
            jobs: steps.jobs,
            output_patterns: steps.output_patterns,
            rooms: rooms::resolve(tables.get("room"), sound_game, mistakes),
            manifest: settings.manifest,
            sources: Vec::new(),
            jobs_by_output: HashMap::new(),
            tree,
            classes,
            game,
            sizes,
        };
        scenes::fill_room_jobs(&mut config, work_tree, mistakes);
        config.order_jobs(mistakes);
        custom_names::check(&config, mistakes);
        config
    }

    fn order_jobs(&mut self, mistakes: &mut Vec<Mistake>) {
        for index in 0..self.jobs.len() {
            self.jobs[index].host = self.classify(&self.jobs[index].output).usable_host().map(String::from);
        }
        step_order::sort(&mut self.jobs, mistakes);
        for (index, job) in self.jobs.iter().enumerate() {
            self.jobs_by_output.insert(job.output.clone(), index);
        }
    }

    fn check_asset_folders(&self, files: &dyn FileSource, mistakes: &mut Vec<Mistake>) {
        for folder in self.tree.list("assets") {
            let path = normalize_path(folder.text().unwrap_or_default());
            let will_be_built = self.jobs.iter().any(|job| is_under(&job.output, &path));
            if !files.exists(&path) && !will_be_built {
                mistakes.push(folder.origin.mistake(format!("the folder `{path}` does not exist")));
            }
        }
    }

    /// Whether a file at this path is checked, if the walk comes to it.
    pub(crate) fn checks(&self, path: &str) -> bool {
        let kind = FileKind::of(path);
        if !self.formats.iter().any(|format| format.kind() == kind) || self.excludes(path) {
            return false;
        }
        // Most textures belong to a model, so `default_class` does not take them.
        kind != FileKind::Image || self.classes.iter().any(|class| class.takes(path))
    }

    /// Whether a build step's output is read as a model, and not as a plain file.
    pub(crate) fn is_model_output(&self, path: &str) -> bool {
        match FileKind::of(path) {
            FileKind::Gltf => true,
            // With no `formats` they are plain files, as the locks of such configs have them.
            FileKind::Fbx | FileKind::Obj => self.tree.get("formats").is_some(),
            _ => self.checks(path),
        }
    }

    pub(crate) fn checks_output(&self, path: &str) -> bool {
        self.is_model_output(path) && !self.excludes(path)
    }

    /// Whether a check of the whole project would take a file at this path, unless git ignores it.
    pub(crate) fn walks_to(&self, path: &str) -> bool {
        if self.job(path).is_some() {
            return self.checks_output(path);
        }
        self.checks(path) && self.walks_into(parent(path), path)
    }

    /// Whether `path` is one of `assets`, or `folder` lies under one with no hidden folder between.
    pub(crate) fn walks_into(&self, folder: &str, path: &str) -> bool {
        let leads_there = |start: &String| is_under(folder, start) && !has_hidden_step(&folder[start.len()..]);
        self.assets.iter().any(|start| start == path || leads_there(start))
    }

    pub(crate) fn excludes(&self, path: &str) -> bool {
        any_matches(&self.exclude, path)
    }

    /// A rule's severity in a class.
    pub(crate) fn level(&self, class: Option<&Class>, rule: &str) -> Level {
        let known = registry::find(rule);
        let default = known.map_or(Level::Error, |rule| rule.severity.into());
        let of_class = class.and_then(|class| entry_for_rule(&class.severity, rule));
        let Some((name, &level)) = of_class.or_else(|| entry_for_rule(&self.severity, rule)) else { return default };
        match known {
            Some(known) if !known.is_excusable => default,
            Some(known) if known.is_raised_only_by_name && name.0 != rule => level.min(default),
            _ => level,
        }
    }

    /// The team's own text for a rule.
    pub(crate) fn help<'a>(&'a self, class: Option<&'a Class>, rule: &str) -> Option<&'a str> {
        let of_class = class.and_then(|class| for_rule(&class.help, rule));
        of_class.or_else(|| for_rule(&self.help, rule)).map(String::as_str)
    }

    /// The rules that the team wrote, each name once.
    pub(crate) fn custom_rules(&self) -> Vec<Rule> {
        let all = self.classes.iter().filter_map(|class| class.rules.custom.as_ref()).flat_map(|custom| custom.rules());
        let mut rules: Vec<Rule> = all.collect();
        rules.sort_by(|a, b| a.name.cmp(&b.name));
        rules.dedup_by(|a, b| a.name == b.name);
        rules
    }

    /// A class's budget, with the game's values filled in.
    pub(crate) fn limits(&self, class: &Class) -> BTreeMap<String, Bounds> {
        let Some(budget) = &class.rules.budget else { return BTreeMap::new() };
        budget.0.keys().map(|name| (name.clone(), budget.bounds(name, &self.game))).collect()
    }

    pub(crate) fn job(&self, output: &str) -> Option<&Job> {
        self.jobs_by_output.get(output).map(|&index| &self.jobs[index])
    }

    /// A top-level value as canonical TOML, which is empty if it is not set.
    pub(crate) fn to_toml(&self, key: &str) -> String {
        self.tree.get(key).map(Node::to_string).unwrap_or_default()
    }

    /// All that the facts of a class's models depend on, apart from files and the program.
    pub(crate) fn signature(&self, class: Option<&Class>) -> String {
        let mut signature = format!("{}\n{}", self.to_toml("names"), self.to_toml("limits"));
        if let Some(class) = class {
            signature += &format!("\n{}\n{}", class.name, class.options);
            if class.uses_game {
                signature += &format!("\n{:?}", self.game);
            }
        }
        signature
    }
}
