//! `pipeline.toml` and its rules files.

mod classes;
mod game;
mod gather;
pub(crate) mod read;
mod rooms;
mod schema;
mod settings;
mod steps;
pub(crate) mod tree;
pub(crate) mod values;
mod waivers;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use self::classes::{Class, Placement};
pub use self::game::Size;
pub use self::gather::Overrides;
pub(crate) use self::gather::Shelf;
pub(crate) use self::rooms::Room;
pub use self::schema::schema;
use self::settings::{ManifestSettings, Settings};
pub(crate) use self::steps::{Job, Work};
use self::tree::Node;
use self::values::{Glob, Level, RuleName, for_rule};
pub(crate) use self::waivers::Waiver;
use crate::error::{Error, Mistake, Source};

pub(crate) const FILE_NAME: &str = "pipeline.toml";

#[derive(Debug)]
pub(crate) struct Config {
    /// Every file and override, merged.
    pub(crate) tree: Node,
    pub(crate) sources: Vec<Arc<Source>>,
    /// False where there is no config file, and no class is asked for.
    pub(crate) has_rules: bool,
    pub(crate) assets: Vec<String>,
    pub(crate) exclude: Vec<Glob>,
    pub(crate) lock: String,
    pub(crate) baseline: String,
    pub(crate) reading: model::Options,
    pub(crate) classes: Vec<Class>,
    default_class: Option<usize>,
    severity: BTreeMap<RuleName, Level>,
    help: BTreeMap<RuleName, String>,
    pub(crate) waivers: Vec<Waiver>,
    pub(crate) game: stages::Game,
    pub(crate) sizes: Vec<Size>,
    pub(crate) rooms: Vec<Room>,
    pub(crate) manifest: ManifestSettings,
    /// In an order in which each comes after those that make its inputs.
    pub(crate) jobs: Vec<Job>,
}

impl Config {
    /// `game_shelf` holds the game's source, which a config from another commit still reads from the work tree.
    pub(crate) fn load(
        name: Option<&str>,
        shelf: &dyn Shelf,
        game_shelf: &dyn Shelf,
        overrides: &Overrides,
    ) -> Result<Self, Error> {
        let mut mistakes = Vec::new();
        let gathered = gather::gather(name, shelf, overrides, &mut mistakes)?;
        let resolve = |tree, mistakes: &mut _| Self::resolve(tree, name.is_some(), game_shelf, mistakes);
        let mut config = resolve(gathered.chosen, &mut mistakes);
        // A slip in a profile should show now, and not on the day that it is first used.
        gathered.other_profiles.into_iter().for_each(|tree| drop(resolve(tree, &mut mistakes)));
        for folder in config.tree.get("assets").map_or(&[][..], Node::items) {
            let path = values::tidy(folder.text().unwrap_or_default());
            if !shelf.exists(&path) && !config.jobs.iter().any(|job| values::is_under(&job.output, &path)) {
                mistakes.push(folder.origin.mistake(format!("the folder `{path}` does not exist")));
            }
        }
        config.sources = gathered.sources;
        Error::unless_empty(mistakes).map(|()| config)
    }

    fn resolve(tree: Node, has_file: bool, game_shelf: &dyn Shelf, mistakes: &mut Vec<Mistake>) -> Self {
        let mut rest = tree.clone();
        let tables = rest.take(settings::TABLES);
        let settings: Settings = read::read(&rest, settings::TABLES, mistakes).unwrap_or_default();
        let before_game = mistakes.len();
        let (game, sizes) = game::resolve(tables.get("game"), game_shelf, mistakes);
        let sound_game = Some(&game).filter(|_| mistakes.len() == before_game);
        let classes = classes::resolve(tables.get("class"), settings.default_class.as_deref(), sound_game, mistakes);
        let default_class = settings.default_class.as_ref().and_then(|name| {
            let found = classes.iter().position(|class| class.name == *name);
            let unknown = || tree.nearest(&["default_class"]).origin.mistake(format!("there is no class `{name}`"));
            mistakes.extend(
                found.is_none().then(|| unknown().suggesting(name, classes.iter().map(|class| class.name.as_str()))),
            );
            found
        });
        let mut config = Self {
            has_rules: has_file || !classes.is_empty(),
            reading: settings.reading(&tree, mistakes),
            assets: settings
                .assets
                .map_or(vec![String::new()], |assets| assets.into_iter().map(|path| path.0).collect()),
            exclude: settings.exclude,
            lock: settings.lock.map_or("pipeline.lock".into(), |path| path.0),
            baseline: settings.baseline.map_or("pipeline.baseline".into(), |path| path.0),
            severity: settings.severity,
            help: settings.help,
            waivers: waivers::resolve(tables.get("waive"), mistakes),
            jobs: steps::resolve(&tables, sound_game, mistakes),
            sources: Vec::new(),
            rooms: rooms::resolve(tables.get("room"), sound_game, mistakes),
            manifest: settings.manifest,
            tree,
            classes,
            default_class,
            game,
            sizes,
        };
        rooms::furnish_jobs(&mut config, game_shelf, mistakes);
        for index in 0..config.jobs.len() {
            let placement = config.place(&config.jobs[index].output);
            config.jobs[index].host = placement.host.filter(|_| placement.fault.is_none());
        }
        steps::order(&mut config.jobs, mistakes);
        config
    }

    pub(crate) fn level(&self, class: Option<&Class>, rule: &str) -> Level {
        let set = class.and_then(|class| for_rule(&class.severity, rule)).or_else(|| for_rule(&self.severity, rule));
        match set.filter(|_| rule != stages::ingest::LFS_POINTER.name) {
            Some((_, level)) => *level,
            None => stages::registry::find(rule).map_or(Level::Error, |rule| rule.severity.into()),
        }
    }

    pub(crate) fn help<'a>(&'a self, class: Option<&'a Class>, rule: &str) -> Option<&'a str> {
        class
            .and_then(|class| for_rule(&class.help, rule))
            .or_else(|| for_rule(&self.help, rule))
            .map(|(_, help)| help.as_str())
    }

    pub(crate) fn job(&self, output: &str) -> Option<&Job> {
        self.jobs.iter().find(|job| job.output == output)
    }

    /// A top-level value as canonical text, which is empty if it is not set.
    pub(crate) fn spelt(&self, key: &str) -> String {
        self.tree.get(key).map(Node::to_string).unwrap_or_default()
    }

    /// All that a model's facts depend on, apart from files and the program.
    pub(crate) fn signature(&self, class: Option<&Class>) -> String {
        let rules = class.map(|class| class.options.to_string()).unwrap_or_default();
        format!(
            "{rules}\n{}\n{}\n{:?}",
            self.spelt("names"),
            self.spelt("limits"),
            class.filter(|class| class.uses_game).map(|_| &self.game)
        )
    }
}

/// The lists in a tree that are made of tables.
fn tables<'a>(list: Option<&'a Node>, name: &str, mistakes: &mut Vec<Mistake>) -> Vec<&'a Node> {
    let Some(list) = list else { return Vec::new() };
    if !matches!(list.data, tree::Data::List(_)) || !list.items().iter().all(Node::is_table) {
        mistakes.push(
            list.key.mistake(format!("`{name}` is a list of tables")).helping(format!("start each with [[{name}]]")),
        );
    }
    list.items().iter().filter(|item| item.is_table()).collect()
}
