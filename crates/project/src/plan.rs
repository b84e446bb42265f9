//! Which models a run is about.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;
use stages::{Finding, determinism, ingest};

use crate::Project;
use crate::config::values::{any_matches, is_under};
use crate::config::{Placement, Shelf};
use crate::disk::Disk;
use crate::error::{Error, Mistake};
use crate::walk::{self, Found};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) path: String,
    pub(crate) placement: Placement,
    pub(crate) may_be_linked: bool,
}

/// Every model of the project, sorted by path.
#[derive(Debug)]
pub(crate) struct Inventory {
    pub(crate) entries: Vec<Entry>,
    /// The PATH arguments, from the root.
    pub(crate) named: Vec<String>,
    found: Found,
}

impl Inventory {
    pub(crate) fn take(project: &Project, paths: &[PathBuf]) -> Result<Self, Error> {
        let (mut named, mut mistakes) = (Vec::new(), Vec::new());
        for path in paths {
            project.locate(path).map_or_else(|error| mistakes.extend(error.mistakes), |path| named.push(path));
        }
        Error::unless_empty(mistakes)?;
        let mut found = walk::walk(project, &named)?;
        let entry = |(path, may_be_linked): (String, bool)| Entry {
            placement: project.config.place(&path),
            path,
            may_be_linked,
        };
        Ok(Self { entries: std::mem::take(&mut found.models).into_par_iter().map(entry).collect(), named, found })
    }

    pub(crate) fn index(&self, path: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()
    }

    pub(crate) fn is_named(&self, path: &str) -> bool {
        self.named.is_empty() || self.named.iter().any(|named| is_under(path, named))
    }

    /// What the PATH arguments select, or every model if there are none.
    pub(crate) fn select(&self, project: &Project, disk: &Disk) -> Result<BTreeSet<usize>, Error> {
        if self.named.is_empty() {
            let places =
                project.config.assets.iter().map(|folder| if folder.is_empty() { "the project" } else { folder });
            let all: BTreeSet<usize> = (0..self.entries.len()).collect();
            return if all.is_empty() { Err(self.none_found(project, &places.collect::<Vec<_>>())) } else { Ok(all) };
        }
        let in_folders = self.entries.iter().map(|entry| &entry.path).chain(&self.found.pictures_and_buffers);
        let hosts = self.entries.iter().filter_map(|entry| entry.placement.host.as_ref());
        let sources = project.config.jobs.iter().flat_map(|job| &job.inputs);
        let is_in_a_source = |path: &&String| sources.clone().any(|input| is_under(path, input));
        let files = self.named.iter().filter(|path| !project.root.join(path).is_dir() || is_in_a_source(path));
        let files = in_folders
            .chain(hosts)
            .chain(sources.clone())
            .filter(|path| self.is_named(path))
            .chain(files)
            .cloned()
            .collect();
        // A source file stands for what is built from it. A model stands for itself.
        let is_source = |path: &str| !walk::is_model(path);
        let reached = self.reached_by(project, disk, files, &|_| false, is_source);
        let selected: BTreeSet<usize> = reached.iter().filter_map(|path| self.index(path)).collect();
        if selected.is_empty() {
            Err(self.none_found(project, &self.named.iter().map(String::as_str).collect::<Vec<_>>()))
        } else {
            Ok(selected)
        }
    }

    fn none_found(&self, project: &Project, places: &[&str]) -> Error {
        let mistake = Mistake::new(format!("no model found in {}", places.join(", ")));
        let help = match self.found.foreign.iter().find(|path| self.is_named(path)) {
            _ if places.iter().any(|path| any_matches(&project.config.exclude, path)) => {
                "`exclude` in the config leaves it out".into()
            }
            Some(path) => format!("{path} is not glTF: export it as .glb"),
            None if project.config.jobs.iter().any(|job| self.is_named(&job.output)) => {
                "run `pipeline build` first".into()
            }
            None => "a model is a .glb or .gltf file".into(),
        };
        mistake.helping(help).into()
    }

    /// Some files, the models that use them, what is built from those that `reaches_outputs`, and the layers of all
    /// those. A file that `may_differ` counts as one of `files`.
    pub(crate) fn reached_by(
        &self,
        project: &Project,
        disk: &Disk,
        mut files: BTreeSet<String>,
        may_differ: &(dyn Fn(&str) -> bool + Sync),
        reaches_outputs: fn(&str) -> bool,
    ) -> BTreeSet<String> {
        let jobs = &project.config.jobs;
        let inputs: BTreeSet<&String> = jobs.iter().flat_map(|job| &job.inputs).collect();
        let inputs: Vec<String> = inputs.into_iter().flat_map(|input| disk.files(input)).collect();
        // A host or an input need not be among the models, and its picture still matters to what is made on it.
        let known: BTreeSet<&String> = self
            .entries
            .iter()
            .flat_map(|entry| entry.placement.host.iter().chain([&entry.path]))
            .chain(&inputs)
            .collect();
        files.extend(known.iter().filter(|path| may_differ(path)).map(|path| path.to_string()));
        if files.iter().any(|path| !walk::is_model(path)) {
            let users: Vec<&String> =
                known.into_iter().filter(|path| walk::is_model_in_root(path) && !files.contains(*path)).collect();
            let lowered: BTreeSet<String> = files.iter().map(|path| path.to_lowercase()).collect();
            let uses = |path: &&String| {
                let named = disk.files_named_by(path, &project.config.reading.limits);
                named.iter().any(|path| lowered.contains(&path.to_lowercase()) || may_differ(path))
            };
            let users: Vec<String> = users.into_par_iter().filter(uses).cloned().collect();
            files.extend(users);
        }
        let is_input = |input: &String| {
            files
                .range(input.clone()..)
                .take_while(|path| path.starts_with(input))
                .any(|path| is_under(path, input) && reaches_outputs(path))
        };
        let built: Vec<String> =
            jobs.iter().filter(|job| job.inputs.iter().any(is_input)).map(|job| job.output.clone()).collect();
        files.extend(built);
        loop {
            let is_new_layer = |entry: &&Entry| {
                entry.placement.host.as_ref().is_some_and(|host| files.contains(host)) && !files.contains(&entry.path)
            };
            let layers: Vec<String> =
                self.entries.iter().filter(is_new_layer).map(|entry| entry.path.clone()).collect();
            if layers.is_empty() {
                return files;
            }
            files.extend(layers);
        }
    }

    /// What the walk met and could not check, each with its path.
    pub(crate) fn unseen<'a>(&'a self, project: &'a Project) -> impl Iterator<Item = (Finding, &'a str)> {
        let config = &project.config;
        let is_taken = |path: &&String| {
            let stem = path.rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem);
            let as_if = [(*path).clone(), format!("{stem}.glb"), format!("{stem}.gltf")];
            as_if.iter().any(|path| config.place(path).fault.is_none_or(|fault| fault.rule != ingest::NO_CLASS.name))
        };
        let found = |rule, path: &'a String, what: &str| {
            (Finding::new(rule, format!("{path} {what}")).about(path), path.as_str())
        };
        let foreign = self
            .found
            .foreign
            .iter()
            .filter(is_taken)
            .map(move |path| found(&ingest::UNCHECKED, path, "was not checked: only glTF is read"));
        let links = self.found.links_out.iter().map(move |path| {
            found(
                &ingest::OUTSIDE_PROJECT,
                path,
                "is a symbolic link out of the project, so no model in it was checked",
            )
        });
        let absent = config.jobs.iter().filter(|job| !project.root.join(&job.output).exists());
        foreign
            .chain(links)
            .chain(absent.map(move |job| found(&determinism::NOT_BUILT, &job.output, "has not been built")))
    }
}
