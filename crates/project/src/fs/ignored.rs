//! The untracked paths that git ignores.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::Repository;
use crate::parallel::lock_mutex;
use crate::paths::{ancestors, is_under};

#[derive(Debug, Default)]
pub(crate) struct Ignored {
    repository: Option<Repository>,
    /// A folder stands for all that is in it.
    paths: HashSet<String>,
    /// Why git could not say. Nothing is then taken to be ignored, so more is checked and never less.
    pub(crate) failure: Option<String>,
    whole_folders: Mutex<HashMap<String, bool>>,
}

impl Ignored {
    pub(super) fn of(repository: Option<&Repository>) -> Self {
        let Some(repository) = repository else { return Self::default() };
        match repository.ignored_paths() {
            Ok(paths) => {
                Self { repository: Some(repository.clone()), paths: paths.into_iter().collect(), ..Self::default() }
            }
            Err(error) => Self { failure: Some(error.to_string()), ..Self::default() },
        }
    }

    /// Whether git lists this very path. That is enough for a walk, which has asked about the folders above.
    pub(crate) fn lists(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub(crate) fn ignores(&self, path: &str) -> bool {
        ancestors(path).any(|above| self.lists(above))
    }

    /// Whether git ignores all of a folder, apart from what is tracked in it, such as a `.gitkeep`.
    pub(crate) fn ignores_all_in(&self, folder: &str) -> bool {
        let Some(repository) = &self.repository else { return false };
        if folder.is_empty() {
            return false;
        }
        if self.ignores(folder) {
            return true;
        }
        *lock_mutex(&self.whole_folders).entry(folder.into()).or_insert_with(|| {
            self.paths.iter().any(|ignored| is_under(ignored, folder)) && repository.ignores_any_name_in(folder)
        })
    }
}
