//! Keeps a command from writing over a file that the project reads.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::inventory::Inventory;
use crate::error::Error;
use crate::fs::FileSource;
use crate::fs::write::{is_stream, write_atomically};
use crate::paths::{FileKind, relative, resolve_links};
use crate::project::Project;

/// Why the project needs a file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    Config,
    Lock,
    Baseline,
    Manifest,
    GameSource,
    BuildInput,
    BuildOutput,
    Model,
    /// A buffer or a texture of these models.
    SideFileOf(Vec<String>),
    Git,
}

impl Role {
    fn describe(&self) -> String {
        match self {
            Self::Config => "it holds the project's rules".into(),
            Self::Lock => "it is the project's lock".into(),
            Self::Baseline => "it is the project's baseline".into(),
            Self::Manifest => "it is the project's manifest".into(),
            Self::GameSource => "`[game]` reads a size from it".into(),
            Self::BuildInput => "a build step reads it".into(),
            Self::BuildOutput => "a build step makes it".into(),
            Self::Model => "it is a model".into(),
            Self::SideFileOf(models) => format!("{} uses it", models[0]),
            Self::Git => "it belongs to git".into(),
        }
    }

    /// `name` is the file that has this role.
    pub(crate) fn refusal(&self, name: &str) -> Error {
        Error::with_help(format!("{name} was not written, because {}", self.describe()), "choose another path")
    }
}

/// Tells what a file is to the project. Files are compared with their links followed.
pub(crate) struct ProjectFiles<'a> {
    project: &'a Project,
    /// The files that the config names.
    named: HashMap<PathBuf, Vec<Role>>,
    /// Each side file, with the models that use it. Every model is opened for this, so it waits until it is needed.
    side_files: OnceLock<Result<HashMap<PathBuf, Vec<String>>, Error>>,
}

impl<'a> ProjectFiles<'a> {
    pub(crate) fn new(project: &'a Project) -> Self {
        let config = &project.config;
        let mut named: HashMap<PathBuf, Vec<Role>> = HashMap::new();
        let mut add = |path: &str, role: Role| named.entry(identity(&project.root.join(path))).or_default().push(role);
        for source in &config.sources {
            add(&source.name, Role::Config);
        }
        add(&config.lock, Role::Lock);
        add(&config.baseline, Role::Baseline);
        add(config.manifest.path(), Role::Manifest);
        for size in &config.sizes {
            add(&size.place.file, Role::GameSource);
        }
        for job in &config.jobs {
            add(&job.output, Role::BuildOutput);
        }
        for input in config.jobs.iter().flat_map(|job| &job.inputs).collect::<BTreeSet<_>>() {
            add(input, Role::BuildInput);
        }
        Self { project, named, side_files: OnceLock::new() }
    }

    /// Refuses a report, a preview or another file that the user chose, if the project needs what is there.
    pub(crate) fn check_output(&self, path: &Path) -> Result<(), Error> {
        if is_stream(path) {
            return Ok(());
        }
        match self.roles(path)?.first() {
            Some(role) => Err(role.refusal(&path.display().to_string())),
            None => Ok(()),
        }
    }

    /// Refuses to write the lock, the baseline or the manifest at a path that is something else too.
    pub(crate) fn check_own_file(&self, path: &str, own_role: &Role) -> Result<(), Error> {
        let full = writable_path(self.project, path)?;
        let roles = self.roles(&full)?;
        // A step may well read the manifest.
        let is_harmless = |role: &&Role| {
            *role == own_role || (**role == Role::BuildInput && *own_role == Role::Manifest && may_be_manifest(&full))
        };
        match roles.iter().find(|role| !is_harmless(role)) {
            Some(role) => Err(role.refusal(path)),
            None => Ok(()),
        }
    }

    /// The roles that can be told from the config and the path alone.
    pub(crate) fn named_roles(&self, path: &Path) -> Vec<Role> {
        let key = identity(path);
        let mut roles = self.named.get(&key).cloned().unwrap_or_default();
        if key.iter().any(|step| step == ".git") && !self.project.root.iter().any(|step| step == ".git") {
            roles.push(Role::Git);
        }
        roles
    }

    pub(crate) fn roles(&self, path: &Path) -> Result<Vec<Role>, Error> {
        let real = resolve_links(path);
        let key = identity(path);
        let mut roles = self.named_roles(path);
        let inside = relative(&real, &self.project.root);
        let kind = FileKind::of(&real.file_name().unwrap_or_default().to_string_lossy());
        // A report with a model's name would be a broken model to the next check, even if it replaced none.
        let is_checked_texture = real.exists() && inside.is_some_and(|path| self.project.config.walks_to(&path));
        if kind.is_model() || kind == FileKind::UnreadableModel || is_checked_texture {
            roles.push(Role::Model);
        }
        if !real.is_file() {
            return Ok(roles);
        }
        let is_input = |folder: &Path| self.named.get(folder).is_some_and(|roles| roles.contains(&Role::BuildInput));
        if key.ancestors().skip(1).any(is_input) {
            roles.push(Role::BuildInput);
        }
        if kind.is_used_by_models() || (kind == FileKind::Other && is_binary(&real)) {
            let side_files = self.side_files.get_or_init(|| self.find_side_files()).as_ref().map_err(Error::clone)?;
            roles.extend(side_files.get(&key).cloned().map(Role::SideFileOf));
        }
        Ok(roles)
    }

    fn find_side_files(&self) -> Result<HashMap<PathBuf, Vec<String>>, Error> {
        let (config, disk) = (&self.project.config, self.project.disk());
        let inventory = Inventory::take(self.project, &disk, &[])?;
        let mut models: BTreeSet<String> = inventory.paths().cloned().collect();
        // A model that is excluded or ignored needs its files all the same.
        models.extend(disk.files(""));
        models.extend(inventory.entries.iter().filter_map(|entry| entry.classification.host.clone()));
        for class in &config.classes {
            models.extend(class.references(&disk));
        }
        models.extend(config.jobs.iter().flat_map(|job| job.inputs.clone()));
        models.retain(|path| FileKind::of(path).is_model());

        let uses: Vec<_> =
            models.par_iter().map(|model| (model, disk.files_named_by(model, &config.reading.limits))).collect();
        let mut by_path: HashMap<String, Vec<String>> = HashMap::new();
        for (model, side_files) in uses {
            for side_file in side_files {
                by_path.entry(side_file).or_default().push(model.clone());
            }
        }
        let mut users: HashMap<PathBuf, Vec<String>> = HashMap::new();
        for (path, models) in by_path {
            users.entry(identity(&self.project.root.join(path))).or_default().extend(models);
        }
        users.values_mut().for_each(|models| models.sort());
        Ok(users)
    }
}

/// The same for any two paths that may be one file. Letter case is dropped, as Windows and macOS drop it.
fn identity(path: &Path) -> PathBuf {
    resolve_links(path).to_string_lossy().to_lowercase().into()
}

fn may_be_manifest(path: &Path) -> bool {
    !path.exists() || std::fs::read_to_string(path).is_ok_and(|text| game::Manifest::from_json(&text).is_ok())
}

/// A buffer may have any extension, and a text file is none. If it cannot be read, it may be one.
fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let result = std::fs::File::open(path).and_then(|file| file.take(8000).read_to_end(&mut start));
    result.is_err() || start.contains(&0)
}

/// Where a file of the project is written. A pull request can add a symbolic link, so none may lead the write away.
pub(crate) fn writable_path(project: &Project, path: &str) -> Result<PathBuf, Error> {
    let full = project.root.join(path);
    let is_folder_inside = full.parent().is_some_and(|folder| resolve_links(folder).starts_with(&project.root));
    let is_target_inside = project.repository.as_ref().is_none_or(|git| resolve_links(&full).starts_with(&git.top));
    if is_folder_inside && is_target_inside {
        Ok(full)
    } else {
        Err(Error::new(format!("{path} is behind a symbolic link out of the project")))
    }
}

pub(crate) fn write_project_file(project: &Project, path: &str, bytes: &[u8]) -> Result<(), Error> {
    write_atomically(&writable_path(project, path)?, path, bytes)
}
