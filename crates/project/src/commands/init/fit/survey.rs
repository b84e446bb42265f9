//! Checks the library against configs that are not on the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use model::{File, FileError, Resolver};
use stages::{Finding, Rule, measures};

use crate::commands::baseline::check_without_baseline;
use crate::config::{Config, FILE_NAME, Overrides};
use crate::engine::{CheckOptions, Checked};
use crate::error::Error;
use crate::fs::{FileSource, Repository};
use crate::project::Project;
use crate::store::Facts;

/// What most of a class does is its habit, and becomes its rule.
pub(super) fn is_most(count: usize, of: usize) -> bool {
    2 * count > of
}

pub(super) struct Library {
    pub(super) root: PathBuf,
    /// The top-level keys that say which files are its models.
    pub(super) head: String,
}

/// A model, and what some rules found in it.
pub(super) struct Surveyed {
    pub(super) path: String,
    facts: Facts,
}

impl Surveyed {
    pub(super) fn is_readable(&self) -> bool {
        self.measure("triangles").is_some()
    }

    pub(super) fn measure(&self, name: &str) -> Option<f64> {
        self.facts.measure(name)
    }

    pub(super) fn findings(&self) -> &[Finding] {
        &self.facts.outcome.findings
    }

    pub(super) fn finding(&self, rule: &Rule) -> Option<&Finding> {
        self.findings().iter().find(|finding| finding.rule == rule.name)
    }

    pub(super) fn clip_names(&self) -> &[String] {
        &self.facts.outcome.clip_names
    }
}

impl Library {
    /// Every model, with every measure that a class may get a limit on.
    pub(super) fn survey(&self) -> Result<Vec<Surveyed>, Error> {
        let health = measures::ALL.iter().filter(|measure| measure.is_health).map(|measure| measure.name);
        let extra: Vec<String> = health.chain(["joints", "influences", "clips"]).map(String::from).collect();
        self.run("floating = true\norigin.center_m = 0\nstandard.no_overlaps = true", &[], &extra)
    }

    /// Every model, with no rule.
    pub(super) fn measure(&self) -> Result<Vec<Surveyed>, Error> {
        self.run("", &[], &[])
    }

    /// Some models under a class with these keys, in the order of their paths.
    pub(super) fn try_keys(&self, keys: &str, models: &[&Surveyed]) -> Result<Vec<Surveyed>, Error> {
        if models.is_empty() {
            return Ok(Vec::new());
        }
        let paths: Vec<&str> = models.iter().map(|model| model.path.as_str()).collect();
        let mut tried = self.run(keys, &paths, &[])?;
        // A skeleton selects every model that is compared with it.
        tried.retain(|model| paths.binary_search(&model.path.as_str()).is_ok());
        Ok(tried)
    }

    fn run(&self, keys: &str, paths: &[&str], extra_measures: &[String]) -> Result<Vec<Surveyed>, Error> {
        let config = format!("{}default_class = 'all'\n[class.all]\n{keys}", self.head);
        let Checked { inventory, facts, .. } = check(&self.root, &config, paths, extra_measures)?;
        let by_path: BTreeMap<_, _> =
            facts.into_iter().map(|(index, facts)| (&inventory.entries[index].path, facts)).collect();
        Ok(by_path.into_iter().map(|(path, facts)| Surveyed { path: path.clone(), facts }).collect())
    }
}

pub(super) fn project(root: &Path, config: &str) -> Result<Project, Error> {
    let config = Config::load(Some(FILE_NAME), &ConfigText(config), &ConfigText(config), &Overrides::default())?;
    Ok(Project {
        root: root.into(),
        config_name: None,
        config,
        overrides: Overrides::default(),
        repository: Repository::around(root),
        rules_commit: None,
    })
}

pub(super) fn check(root: &Path, config: &str, paths: &[&str], extra_measures: &[String]) -> Result<Checked, Error> {
    let options = CheckOptions {
        paths: paths.iter().map(|path| root.join(path)).collect(),
        extra_measures: extra_measures.into(),
        no_cache: true,
        ..CheckOptions::default()
    };
    check_without_baseline(&project(root, config)?, &options)
}

/// Gives this text as the config, and nothing else.
struct ConfigText<'a>(&'a str);

impl Resolver for ConfigText<'_> {
    fn open(&self, _: &str) -> Result<File, FileError> {
        Err(FileError::Missing)
    }
}

impl FileSource for ConfigText<'_> {
    fn read(&self, _: &str) -> Result<Vec<u8>, String> {
        Ok(self.0.into())
    }

    fn exists(&self, _: &str) -> bool {
        true
    }

    fn files(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
