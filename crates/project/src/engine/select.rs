//! Which models some files lead to: for PATH arguments, and for the files that a change touches.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::inventory::Inventory;
use crate::config::Format;
use crate::error::Error;
use crate::fs::{Disk, FileSource};
use crate::paths::{FileKind, is_model_in_root, is_under, paths_under};
use crate::project::Project;

/// The indices of the models that the PATH arguments select, or of every model if there are none.
pub(crate) fn by_paths(project: &Project, disk: &Disk, inventory: &Inventory) -> Result<BTreeSet<usize>, Error> {
    let mut selected = BTreeSet::new();
    if inventory.named.is_empty() {
        selected.extend(0..inventory.entries.len());
    } else {
        let mut reach = Reach::new(project, disk, inventory, named_files(project, inventory));
        reach.add_users_of_side_files(&|_| false);
        // A source file stands for what is built from it. A model that is checked stands for itself.
        reach.add_outputs(|path| FileKind::of(path) != FileKind::Gltf && inventory.index(path).is_none());
        reach.add_dependents();
        selected.extend(reach.paths.iter().filter_map(|path| inventory.index(path)));
    }
    if selected.is_empty() { Err(no_model_found(project, inventory)) } else { Ok(selected) }
}

/// Every path whose verdict the changed files can alter, model or not. A file that `may_differ` counts as changed.
pub(super) fn by_changes(
    project: &Project,
    disk: &Disk,
    inventory: &Inventory,
    changed: &BTreeSet<String>,
    may_differ: &(dyn Fn(&str) -> bool + Sync),
) -> BTreeSet<String> {
    let mut reach = Reach::new(project, disk, inventory, changed.clone());
    let unfollowed: Vec<String> = reach.known().iter().filter(|path| may_differ(path)).cloned().collect();
    reach.paths.extend(unfollowed);
    reach.add_users_of_side_files(may_differ);
    reach.add_outputs(|_| true);
    reach.add_dependents();
    reach.paths
}

/// The files that the PATH arguments name, or that lie in a folder that they name.
fn named_files(project: &Project, inventory: &Inventory) -> BTreeSet<String> {
    let inputs: Vec<&String> = project.config.jobs.iter().flat_map(|job| &job.inputs).collect();
    let hosts = inventory.entries.iter().filter_map(|entry| entry.classification.host.as_ref());
    let known = inventory.paths().chain(&inventory.side_files).chain(hosts).chain(inputs.iter().copied());
    let mut files: BTreeSet<String> = known.filter(|path| inventory.is_named(path)).cloned().collect();
    for path in &inventory.named {
        if !project.root.join(path).is_dir() || inputs.iter().any(|input| is_under(path, input)) {
            files.insert(path.clone());
        }
    }
    files
}

/// A set of paths, which grows by what depends on them.
struct Reach<'a> {
    project: &'a Project,
    disk: &'a Disk,
    inventory: &'a Inventory,
    known: OnceLock<BTreeSet<String>>,
    paths: BTreeSet<String>,
}

impl<'a> Reach<'a> {
    fn new(project: &'a Project, disk: &'a Disk, inventory: &'a Inventory, paths: BTreeSet<String>) -> Self {
        Self { project, disk, inventory, known: OnceLock::new(), paths }
    }

    /// The models, and the other files that rules and build steps read.
    fn known(&self) -> &BTreeSet<String> {
        self.known.get_or_init(|| self.find_known())
    }

    fn find_known(&self) -> BTreeSet<String> {
        let (config, disk, inventory) = (&self.project.config, self.disk, self.inventory);
        let mut known: BTreeSet<String> = inventory.paths().cloned().collect();
        known.extend(inventory.entries.iter().filter_map(|entry| entry.classification.host.clone()));
        for class in &config.classes {
            known.extend(class.references(disk));
        }
        let inputs: BTreeSet<&String> = config.jobs.iter().flat_map(|job| &job.inputs).collect();
        for input in inputs {
            known.extend(disk.files(input));
        }
        known
    }

    /// Adds the models that name one of the paths as a buffer or a texture.
    fn add_users_of_side_files(&mut self, may_differ: &(dyn Fn(&str) -> bool + Sync)) {
        // This opens every model, so it is spared when the paths are all models themselves.
        if self.paths.iter().all(|path| FileKind::of(path).is_model()) {
            return;
        }
        // A model that names a file in the wrong letter case is affected by it too.
        let lowercase: BTreeSet<String> = self.paths.iter().map(|path| path.to_lowercase()).collect();
        let is_user = |model: &&String| {
            if !is_model_in_root(model) || self.paths.contains(*model) {
                return false;
            }
            let side_files = self.disk.files_named_by(model, &self.project.config.reading.limits);
            side_files.iter().any(|path| lowercase.contains(&path.to_lowercase()) || may_differ(path))
        };
        let users: Vec<String> = self.known().par_iter().filter(is_user).cloned().collect();
        self.paths.extend(users);
    }

    /// Adds what is built from those of the paths that count.
    fn add_outputs(&mut self, counts: impl Fn(&str) -> bool) {
        let mut outputs = Vec::new();
        for job in &self.project.config.jobs {
            if job.inputs.iter().any(|input| paths_under(&self.paths, input).any(|path| counts(path))) {
                outputs.push(job.output.clone());
            }
        }
        self.paths.extend(outputs);
    }

    /// Adds the models whose rules read one of the paths: as a skeleton, as a tile to match, or as a host.
    fn add_dependents(&mut self) {
        let mut classes = Vec::new();
        for (index, class) in self.project.config.classes.iter().enumerate() {
            if self.paths.iter().any(|path| class.refers_to(path)) {
                classes.push(index);
            }
        }
        // A layer may be the host of another.
        loop {
            let count_before = self.paths.len();
            for entry in &self.inventory.entries {
                if entry.classification.host.as_ref().is_some_and(|host| self.paths.contains(host)) {
                    self.paths.insert(entry.path.clone());
                }
            }
            if self.paths.len() == count_before {
                break;
            }
        }
        for index in self.inventory.members_of(&classes) {
            self.paths.insert(self.inventory.entries[index].path.clone());
        }
    }
}

fn no_model_found(project: &Project, inventory: &Inventory) -> Error {
    let config = &project.config;
    let places = if inventory.named.is_empty() { &config.assets } else { &inventory.named };
    let names: Vec<&str> = places.iter().map(|path| if path.is_empty() { "the project" } else { path }).collect();
    let absent = &inventory.not_checked_out;

    let help = if places.iter().any(|path| config.excludes(path)) {
        "`exclude` in the config leaves it out".into()
    } else if let Some(path) = inventory.unread_models.iter().find(|path| inventory.is_named(path)) {
        match Format::of(path) {
            Some(format) => {
                format!("{path} is there: to check it, add \"{}\" to `formats` in the config", format.key())
            }
            None => format!("{path} is in a format that cannot be read: export it as .glb"),
        }
    } else if absent.files.iter().chain(&absent.submodules).any(|path| inventory.is_named(path)) {
        "git has files there that are not checked out: see `git sparse-checkout list` and `git submodule status`".into()
    } else if config.jobs.iter().any(|job| inventory.is_named(&job.output)) {
        "run `pipeline build` first".into()
    } else {
        "a model is a .glb, .gltf, .fbx or .obj file".into()
    };
    Error::with_help(format!("no model found in {}", names.join(", ")), help)
}
