//! Keeps a copy of each file that a repair replaces, unless git can give it back.

use std::collections::BTreeSet;

use model::File;

use crate::engine::protect::write_project_file;
use crate::error::Error;
use crate::project::Project;

/// Not in the cache, which people delete.
const FOLDER: &str = ".pipeline-backup";

pub(super) struct Backup<'a> {
    project: &'a Project,
    held_by_git: BTreeSet<String>,
}

impl<'a> Backup<'a> {
    pub(super) fn new<'f>(project: &'a Project, files: impl Iterator<Item = &'f File>) -> Self {
        let paths: Vec<&str> = files.map(|file| file.path.as_str()).collect();
        // If git cannot say, it is taken to hold nothing.
        let held = project.repository.as_ref().and_then(|repository| repository.unchanged_files(&paths).ok());
        Self { project, held_by_git: held.unwrap_or_default() }
    }

    /// Returns the paths of the copies. The folder is named by the bytes, so no copy ever replaces another.
    pub(super) fn keep(&self, files: &[File]) -> Result<Vec<String>, Error> {
        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher.update(file.hash.as_bytes());
        }
        let version = hasher.finalize().to_hex();
        let mut copies = Vec::new();
        for file in files.iter().filter(|file| !self.held_by_git.contains(&file.path)) {
            let copy = format!("{FOLDER}/{}/{}", &version[..12], file.path);
            write_project_file(self.project, &format!("{FOLDER}/.gitignore"), b"*\n")?;
            write_project_file(self.project, &copy, &file.bytes)?;
            copies.push(copy);
        }
        Ok(copies)
    }
}
