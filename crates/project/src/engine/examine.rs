//! Runs the stages on one model, and boils it down to its facts.

use std::sync::{Arc, OnceLock};

use model::{Fault, Problem};
use stages::{Case, Dependency, Finding, Host, Outcome, Prepared, Rules, SharedKit, ingest};

use super::inventory::Entry;
use super::load::{Loaded, Loader};
use crate::config::Config;
use crate::fs::FileSource;
use crate::parallel::catch_panic;
use crate::store::Facts;

pub(crate) struct Examiner<'a> {
    pub(crate) loader: Loader<'a>,
    /// Measures to report beyond those that the rules ask for.
    pub(crate) extra_measures: &'a [String],
    pub(crate) wants_marks: bool,
    /// For each class, the paths that `standard.tile.like` finds.
    tile_paths: Vec<OnceLock<Vec<String>>>,
    /// For each class.
    kits: Vec<SharedKit>,
}

/// The other models that one model's rules read.
#[derive(Default)]
pub(crate) struct Companions {
    pub(crate) host: Option<Arc<Loaded>>,
    skeleton: Option<Companion>,
    tiles: Vec<Companion>,
}

struct Companion {
    path: String,
    loaded: Arc<Loaded>,
}

impl Companion {
    fn as_dependency(&self) -> Dependency<'_> {
        Dependency { path: &self.path, model: self.loaded.whole() }
    }
}

impl Companions {
    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<Loaded>> {
        let others = self.skeleton.iter().chain(&self.tiles);
        self.host.iter().chain(others.map(|other| &other.loaded))
    }
}

impl<'a> Examiner<'a> {
    pub(crate) fn new(config: &'a Config, files: &'a dyn FileSource) -> Self {
        Self {
            loader: Loader::new(config, files),
            extra_measures: &[],
            wants_marks: false,
            tile_paths: vec![OnceLock::new(); config.classes.len()],
            kits: config.classes.iter().map(|_| SharedKit::default()).collect(),
        }
    }

    pub(crate) fn tile_paths(&self, entry: &Entry) -> &[String] {
        let Some(class) = entry.classification.class else { return &[] };
        self.tile_paths[class].get_or_init(|| self.loader.config.classes[class].tile_paths(self.loader.files))
    }

    pub(crate) fn load_companions(&self, entry: &Entry) -> Companions {
        let Some(class) = self.loader.config.class(&entry.classification) else { return Companions::default() };
        let load = |path: &String| Companion { path: path.clone(), loaded: self.loader.load_shared(path) };
        Companions {
            host: self.loader.host(&entry.classification),
            skeleton: class.skeleton.as_ref().map(load),
            tiles: self.tile_paths(entry).iter().map(load).collect(),
        }
    }

    pub(crate) fn examine(&self, entry: &Entry, own: &Loaded, companions: &Companions) -> Facts {
        let no_rules = Rules::default();
        let rules = self.loader.config.class(&entry.classification).map_or(&no_rules, |class| &class.rules);
        let host = companions.host.as_deref();

        let mut findings: Vec<Finding> = own.problems.iter().map(ingest::finding).collect();
        if let (Some(path), Some(Err(cause))) = (&entry.classification.host, host.map(Loaded::whole)) {
            let message = format!("its host {path} cannot be read: {cause}");
            findings.push(Finding::new(&ingest::MISSING_HOST, message).set_by("host"));
        }
        let mut outcome = match &own.prepared {
            None => Outcome::unread(rules),
            Some(prepared) => match catch_panic(|| self.run_stages(entry, prepared, rules, companions)) {
                Ok(outcome) => outcome,
                Err(message) => {
                    findings.push(ingest::finding(&Problem::new(Fault::Unreadable, message)));
                    Outcome::unread(rules)
                }
            },
        };
        findings.append(&mut outcome.findings);
        outcome.findings = findings;

        Facts {
            hash: own.hash.clone(),
            is_whole: own.is_whole,
            host_hash: host.and_then(|host| host.whole_hash().ok()).map(String::from),
            host_is_lfs_pointer: host.is_some_and(Loaded::has_lfs_pointer),
            outcome,
        }
    }

    fn run_stages(&self, entry: &Entry, prepared: &Prepared, rules: &Rules, companions: &Companions) -> Outcome {
        let config = self.loader.config;
        let classification = &entry.classification;
        let host = match companions.host.as_ref().map(|host| host.whole()) {
            Some(Ok(host)) => Host::Read(host),
            _ if classification.host.is_some() => Host::Unreadable,
            _ => Host::NotNamed,
        };
        let tiles: Vec<Dependency> = companions.tiles.iter().map(Companion::as_dependency).collect();
        stages::run_stages(&Case {
            host,
            value: classification.value,
            class: config.class(classification).map_or("", |class| &class.name),
            groups: &classification.groups,
            skeleton: companions.skeleton.as_ref().map(Companion::as_dependency),
            tiles: &tiles,
            kit: classification.class.map(|class| &self.kits[class]),
            extra_measures: self.extra_measures,
            wants_marks: self.wants_marks,
            ..Case::new(&entry.path, prepared, rules, &config.game)
        })
    }

    /// Decodes textures on a spare thread. If that fails, the rule that needs them fails in the same way and says so.
    pub(crate) fn decode_ahead(&self, entry: &Entry, own: &Loaded, companions: &Companions) {
        if let (Some(class), Some(prepared)) = (self.loader.config.class(&entry.classification), &own.prepared) {
            let host = companions.host.as_ref().and_then(|host| host.prepared.as_ref());
            _ = catch_panic(|| stages::stain::decode_ahead(&class.rules, prepared, host));
        }
    }
}
