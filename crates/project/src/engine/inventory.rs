//! Every model of the project, with its class. No model has been opened yet.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::discover;
use crate::config::{Classification, Config};
use crate::error::Error;
use crate::fs::{Disk, NotCheckedOut};
use crate::paths::{FileKind, is_under};
use crate::project::Project;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) path: String,
    pub(crate) classification: Classification,
    /// A symbolic link may lie on the way to it.
    pub(crate) may_be_linked: bool,
    /// Neither a config nor a PATH asked for this FBX or OBJ, so it cannot fail the run.
    pub(crate) only_warns: bool,
}

impl Entry {
    /// For a model that the walk did not find.
    pub(crate) fn new(config: &Config, path: &str) -> Self {
        Self { path: path.into(), classification: config.classify(path), may_be_linked: true, only_warns: false }
    }
}

#[derive(Debug)]
pub(crate) struct Inventory {
    /// Sorted by path. Elsewhere a model goes by its index here.
    pub(crate) entries: Vec<Entry>,
    /// The PATH arguments, from the root.
    pub(crate) named: Vec<String>,
    /// Models in a format that is not read.
    pub(crate) unread_models: BTreeSet<String>,
    /// Textures, buffers and material libraries.
    pub(crate) side_files: BTreeSet<String>,
    /// Links to folders outside the project.
    pub(crate) links_out: BTreeSet<String>,
    /// The models that the walk would have found in a full checkout, and the empty submodules that it went into.
    pub(crate) not_checked_out: NotCheckedOut,
}

impl Inventory {
    /// `paths` are the PATH arguments. They add to what is walked, and take nothing from it.
    pub(crate) fn take(project: &Project, disk: &Disk, paths: &[PathBuf]) -> Result<Self, Error> {
        let mut named = Vec::new();
        let mut mistakes = Vec::new();
        for path in paths {
            match project.locate(path) {
                Ok(path) => named.push(path),
                Err(error) => mistakes.extend(error.mistakes),
            }
        }
        Error::unless_empty(mistakes)?;

        let (found, not_checked_out) =
            rayon::join(|| discover::walk(project, disk.ignored(), &named), || find_not_checked_out(project, paths));
        let found = found?;
        let config = &project.config;
        let entry = |(path, may_be_linked): (String, bool)| Entry {
            classification: config.classify(&path),
            only_warns: config.reads_formats_unasked && FileKind::of(&path) != FileKind::Gltf && !named.contains(&path),
            may_be_linked,
            path,
        };
        Ok(Self {
            entries: found.models.into_par_iter().map(entry).collect(),
            unread_models: found.unread_models,
            side_files: found.side_files,
            links_out: found.links_out,
            not_checked_out,
            named,
        })
    }

    /// Adds a model that is not on the disk, and makes it the only one named. Returns its index.
    pub(crate) fn add_stand_in(&mut self, config: &Config, path: &str) -> usize {
        self.named = vec![path.into()];
        self.search(path).unwrap_or_else(|index| {
            self.entries.insert(index, Entry::new(config, path));
            index
        })
    }

    fn search(&self, path: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path))
    }

    pub(crate) fn index(&self, path: &str) -> Option<usize> {
        self.search(path).ok()
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().map(|entry| &entry.path)
    }

    /// Whether a PATH argument takes a path. With none, every path is taken.
    pub(crate) fn is_named(&self, path: &str) -> bool {
        self.named.is_empty() || self.named.iter().any(|named| is_under(path, named))
    }

    /// The indices of the models of some classes.
    pub(crate) fn members_of(&self, classes: &[usize]) -> Vec<usize> {
        let mut members = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            if entry.classification.class.is_some_and(|class| classes.contains(&class)) {
                members.push(index);
            }
        }
        members
    }
}

fn find_not_checked_out(project: &Project, paths: &[PathBuf]) -> NotCheckedOut {
    let Some(repository) = &project.repository else { return NotCheckedOut::default() };
    // A check of a few files, as on each save, need not wait for git.
    if !paths.is_empty() && paths.iter().all(|path| path.is_file()) {
        return NotCheckedOut::default();
    }
    // If git fails here it fails for the walk too, and the run says so.
    let mut absent = repository.not_checked_out().unwrap_or_default();
    let config = &project.config;
    absent.files.retain(|path| config.walks_to(path));
    absent.submodules.retain(|folder| {
        let is_excluded = config.exclude.iter().any(|glob| glob.takes_all_under(folder));
        let holds_assets = config.assets.iter().any(|start| is_under(start, folder));
        !is_excluded && (holds_assets || config.walks_into(folder, folder))
    });
    absent
}
