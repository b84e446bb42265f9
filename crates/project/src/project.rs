//! Finds and opens a project.

use std::path::{Path, PathBuf};

use crate::config::{self, Config, Overrides};
use crate::error::Error;
use crate::fs::{Commit, Disk, FileSource, Repository};
use crate::paths::{is_under, relative, resolve_folders};
use crate::store::Baseline;

/// A config, and the folder that it governs.
#[derive(Debug)]
pub struct Project {
    pub(crate) root: PathBuf,
    /// The config's own file name, if there is one.
    pub(crate) config_name: Option<String>,
    pub(crate) config: Config,
    pub(crate) overrides: Overrides,
    pub(crate) repository: Option<Repository>,
    /// The commit that the rules come from, if not the work tree.
    pub(crate) rules_commit: Option<Commit>,
}

impl Project {
    /// Reads a config file and the rules files that it names. Its folder is the project root.
    pub fn load(config: impl AsRef<Path>) -> Result<Self, Error> {
        open(Some(config.as_ref()), &[], Overrides::default())
    }

    /// The folder that paths in the config and the report start from.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A fresh view of the work tree.
    pub(crate) fn disk(&self) -> Disk {
        Disk::new(&self.root, self.repository.as_ref(), self.config.reading.limits.file_size)
    }

    /// `flag` is the argument that needs it, for the error.
    pub(crate) fn repository_for(&self, flag: &str) -> Result<&Repository, Error> {
        self.repository.as_ref().ok_or_else(|| no_repository(flag))
    }

    /// It comes from wherever the rules do.
    pub(crate) fn baseline(&self) -> Result<Baseline, Error> {
        match &self.rules_commit {
            Some(commit) => Baseline::read(commit, &self.config.baseline),
            None => Baseline::read(&self.disk(), &self.config.baseline),
        }
    }

    /// A PATH argument as a path from the root. It must exist, unless a build step makes it.
    pub(crate) fn locate(&self, path: &Path) -> Result<String, Error> {
        let inside = self.path_from_root(path);
        if path.symlink_metadata().is_ok() {
            return inside;
        }
        match inside {
            Ok(inside) if self.config.jobs.iter().any(|job| is_under(&job.output, &inside)) => Ok(inside),
            _ => Err(Error::new(format!("{} does not exist", path.display()))),
        }
    }

    /// The file need not exist.
    pub(crate) fn path_from_root(&self, path: &Path) -> Result<String, Error> {
        relative(&resolve_folders(path), &self.root)
            .ok_or_else(|| Error::new(format!("{} is outside the project", path.display())))
    }
}

/// Finds the config as the command line does. With none, `paths` help to choose the root.
pub fn open(config: Option<&Path>, paths: &[PathBuf], overrides: Overrides) -> Result<Project, Error> {
    let Location { root, mut config_name } = find(config, paths)?;
    let repository = Repository::around(&root);
    let disk = Disk::new(&root, repository.as_ref(), model::Limits::default().file_size);

    let mut rules_commit = None;
    if let Some(name) = &overrides.rules_from {
        let repository = repository.as_ref().ok_or_else(|| no_repository("--rules-from"))?;
        rules_commit = Some(Commit::open(repository, &repository.commit_id(name)?, u64::MAX)?);
        // Deleting the config must not be a way round it.
        config_name.get_or_insert(config::FILE_NAME.into());
    }
    let settings: &dyn FileSource = match &rules_commit {
        Some(commit) => commit,
        None => &disk,
    };
    let config = Config::load(config_name.as_deref(), settings, &disk, &overrides)?;
    Ok(Project { root, config_name, config, overrides, repository, rules_commit })
}

pub(crate) struct Location {
    pub(crate) root: PathBuf,
    config_name: Option<String>,
}

/// Where the project is. This needs no config that loads.
pub(crate) fn find(config: Option<&Path>, paths: &[PathBuf]) -> Result<Location, Error> {
    let here = resolve_folders(Path::new("."));
    let file = match config {
        Some(named) if !named.is_file() => {
            return Err(Error::new(format!("the config {} is not a file that exists", named.display())));
        }
        Some(named) => Some(resolve_folders(named)),
        None => {
            here.ancestors().map(|folder| folder.join(config::FILE_NAME)).find(|file| file.symlink_metadata().is_ok())
        }
    };
    if let Some(file) = file
        && let (Some(folder), Some(name)) = (file.parent(), file.file_name())
    {
        return Ok(Location { root: folder.into(), config_name: Some(name.to_string_lossy().into_owned()) });
    }
    Ok(Location { root: root_without_config(&here, paths), config_name: None })
}

/// The top of the repository, else the working folder, else the nearest folder that holds all the paths.
fn root_without_config(here: &Path, paths: &[PathBuf]) -> PathBuf {
    let paths: Vec<PathBuf> = paths.iter().map(|path| resolve_folders(path)).collect();
    let holds_all = |folder: &Path| folder.is_dir() && paths.iter().all(|path| path.starts_with(folder));
    let mut nearest = here;
    if !holds_all(here)
        && let Some(first) = paths.first()
    {
        nearest = first.ancestors().find(|folder| holds_all(folder)).unwrap_or(here);
    }
    for start in [here, nearest] {
        if let Some(repository) = Repository::around(start)
            && holds_all(&repository.top)
        {
            return repository.top;
        }
    }
    nearest.into()
}

fn no_repository(flag: &str) -> Error {
    Error::new(format!("{flag} needs a git repository, and the project is not in one"))
}
