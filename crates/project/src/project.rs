use std::path::{Path, PathBuf};

use crate::check::{self, CheckOptions};
use crate::config::{self, Config, Overrides, Shelf};
use crate::disk::{Disk, relative};
use crate::git::{Repository, Snapshot};
use crate::{Error, Report};

/// A config, and the folder that it governs.
#[derive(Debug)]
pub struct Project {
    pub(crate) root: PathBuf,
    /// The config's own file name.
    pub(crate) name: Option<String>,
    pub(crate) config: Config,
    pub(crate) overrides: Overrides,
    pub(crate) repository: Option<Repository>,
    /// The commit that the rules come from, if not the work tree.
    pub(crate) rules_commit: Option<Snapshot>,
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

    /// Checks the models that `paths` select, or all of them if it is empty. A relative path starts from the root.
    ///
    /// It writes nothing but the cache, and runs no command from the config.
    pub fn check(&self, paths: &[&Path]) -> Result<Report, Error> {
        check::check(
            self,
            &CheckOptions { paths: paths.iter().map(|path| self.root.join(path)).collect(), ..CheckOptions::default() },
        )
    }

    pub(crate) fn disk(&self) -> Disk {
        Disk::new(
            &self.root,
            self.repository.as_ref().map(|repository| repository.top.as_path()),
            self.config.reading.limits.file_size,
        )
    }

    pub(crate) fn repository(&self, flag: &str) -> Result<&Repository, Error> {
        self.repository
            .as_ref()
            .ok_or_else(|| Error::new(format!("{flag} needs a git repository, and the project is not in one")))
    }

    /// A PATH argument as a path from the root. Only an output may be absent.
    pub(crate) fn locate(&self, path: &Path) -> Result<String, Error> {
        let inside = relative(&resolved(path), &self.root);
        let is_output =
            |inside: &String| self.config.jobs.iter().any(|job| config::values::is_under(&job.output, inside));
        match inside {
            _ if path.symlink_metadata().is_err() && !inside.as_ref().is_some_and(is_output) => {
                Err(Error::new(format!("{} does not exist", path.display())))
            }
            Some(inside) => Ok(inside),
            None => Err(Error::new(format!("{} is outside the project", path.display()))),
        }
    }
}

/// Absolute, and through every link but a last one to a file, since such a link is itself a file of the project.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.exists() || (path.is_symlink() && !path.is_dir()) => {
            resolved(folder).join(name)
        }
        _ => path.canonicalize().unwrap_or(path),
    }
}

/// Finds the config as the command line does. With none, `paths` help to choose the root.
pub fn open(config: Option<&Path>, paths: &[PathBuf], overrides: Overrides) -> Result<Project, Error> {
    let here = resolved(Path::new("."));
    let nearest =
        || here.ancestors().map(|folder| folder.join(config::FILE_NAME)).find(|file| file.symlink_metadata().is_ok());
    let file = config.map(resolved).or_else(nearest);
    if let Some(named) = config.filter(|named| !named.is_file()) {
        return Err(Error::new(format!("the config {} is not a file that exists", named.display())));
    }
    let root = file.as_deref().and_then(Path::parent).map_or_else(|| root_without_config(&here, paths), Into::into);
    let repository = Repository::around(&root);
    let mut name = file.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    let disk = Disk::new(&root, repository.as_ref().map(|repository| repository.top.as_path()), 0);

    let mut rules_commit = None;
    if let Some(commit) = &overrides.rules_from {
        let repository = repository
            .as_ref()
            .ok_or_else(|| Error::new("--rules-from needs a git repository, and the project is not in one"))?;
        rules_commit = Some(repository.snapshot(&repository.commit(commit)?, u64::MAX)?);
        // Deleting the config must not be a way round it.
        name.get_or_insert(config::FILE_NAME.into());
    }
    let shelf = rules_commit.as_ref().map_or(&disk as &dyn Shelf, |commit| commit);
    let config = Config::load(name.as_deref(), shelf, &disk, &overrides)?;
    Ok(Project { root, name, config, overrides, repository, rules_commit })
}

fn root_without_config(here: &Path, paths: &[PathBuf]) -> PathBuf {
    let paths: Vec<PathBuf> = paths.iter().map(|path| resolved(path)).collect();
    let holds_all = |folder: &&Path| folder.is_dir() && paths.iter().all(|path| path.starts_with(folder));
    let repository_around = |folder: &Path| {
        Repository::around(folder).map(|repository| repository.top).filter(|top| holds_all(&top.as_path()))
    };
    let nearest = Some(here).filter(holds_all).or_else(|| paths.first()?.ancestors().find(holds_all)).unwrap_or(here);
    repository_around(here).or_else(|| repository_around(nearest)).unwrap_or_else(|| nearest.into())
}
