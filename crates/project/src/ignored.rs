//! The untracked paths that git ignores.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use crate::config::values::is_under;
use crate::disk::guard;
use crate::git::Repository;

#[derive(Debug)]
pub(crate) struct Ignored {
    repository: Option<Repository>,
    /// A folder stands for all that is in it.
    paths: HashSet<String>,
    folders_asked: Mutex<HashMap<String, bool>>,
}

impl Ignored {
    pub(crate) fn of(repository: Option<&Repository>) -> Self {
        let paths = repository.into_iter().flat_map(Repository::ignored).collect();
        Self { repository: repository.cloned(), paths, folders_asked: Mutex::default() }
    }

    /// For a walk, which has already asked about the folders above.
    pub(crate) fn lists(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        self.paths.iter().any(|ignored| is_under(path, ignored))
    }

    /// Whether git ignores all of a folder, apart from what is tracked in it, such as a `.gitkeep`.
    pub(crate) fn covers_all_in(&self, folder: &str) -> bool {
        let ask = || {
            self.covers(folder)
                || (self.paths.iter().any(|ignored| is_under(ignored, folder))
                    && self.repository.as_ref().is_some_and(|repository| repository.ignores_any_name_in(folder)))
        };
        !folder.is_empty() && *guard(&self.folders_asked).entry(folder.into()).or_insert_with(ask)
    }
}
