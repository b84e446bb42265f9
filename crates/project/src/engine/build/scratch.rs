//! The folder in which a command writes its files.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::config::Job;
use crate::engine::protect::writable_path;
use crate::fs::write::remove_stale_temporaries;
use crate::paths::{self, parent, relative};
use crate::project::Project;

/// A hidden folder at the depth of the output's own, so that relative URIs hold. It is removed when dropped.
pub(super) struct Scratch {
    /// From the project root.
    pub(super) path: String,
    full: PathBuf,
    /// The folders that had to be made for it, deepest first.
    made: Vec<PathBuf>,
}

/// The same on every run, since exporters write paths into their files. Only one run at a time builds.
fn path_for(job: &Job) -> String {
    let name = format!(".pipeline-build-{}", &blake3::hash(job.output.as_bytes()).to_hex()[..12]);
    paths::join(parent(parent(&job.output)), &name)
}

/// Clears away what a killed run of a job left behind.
pub(super) fn remove_leftovers(project: &Project, job: &Job) {
    if let Ok(folder) = writable_path(project, &path_for(job)) {
        _ = fs::remove_dir_all(folder);
    }
    if let Ok(output) = writable_path(project, &job.output) {
        remove_stale_temporaries(&output);
    }
}

impl Scratch {
    pub(super) fn new(project: &Project, job: &Job) -> Result<Self, String> {
        remove_leftovers(project, job);
        let path = path_for(job);
        let full = writable_path(project, &path).map_err(|error| error.to_string())?;
        let made = full.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Into::into).collect();
        fs::create_dir_all(&full).map_err(|error| format!("{path} cannot be made: {}", error.kind()))?;
        Ok(Self { path, full, made })
    }

    /// Every file in it, by its path from the folder.
    pub(super) fn read_files(&self) -> Result<BTreeMap<String, Vec<u8>>, String> {
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&self.full).into_iter().flatten() {
            if entry.file_type().is_file() {
                let name = relative(entry.path(), &self.full).unwrap_or_default();
                let bytes =
                    fs::read(entry.path()).map_err(|error| format!("{name} cannot be read back: {}", error.kind()))?;
                files.insert(name, bytes);
            }
        }
        Ok(files)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.full);
        for folder in &self.made {
            _ = fs::remove_dir(folder);
        }
    }
}
