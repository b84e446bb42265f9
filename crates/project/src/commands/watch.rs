//! What `check --watch` must keep an eye on.

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::paths::{FileKind, extension};
use crate::project::{self, Project};

/// The project root, which is known even while the config is broken.
pub fn root(config: Option<&Path>, paths: &[PathBuf]) -> Result<PathBuf, Error> {
    Ok(project::find(config, paths)?.root)
}

/// Whether its extension is that of a model, or of another file that a check reads.
pub fn is_project_file(path: &str) -> bool {
    FileKind::of(path) != FileKind::Other || matches!(&*extension(path), "toml" | "lock" | "baseline")
}

/// The folders that are walked, which may themselves be hidden.
pub fn asset_folders(project: &Project) -> &[String] {
    &project.config.assets
}

/// The files and folders that the config names. They may have any extension, and may be hidden.
pub fn named_files(project: &Project) -> Vec<String> {
    let config = &project.config;
    let mut files = vec![config.lock.clone(), config.baseline.clone()];
    files.extend(config.sources.iter().map(|source| source.name.clone()));
    files.extend(config.sizes.iter().map(|size| size.place.file.clone()));
    files.extend(config.jobs.iter().flat_map(|job| job.inputs.clone()));
    let disk = project.disk();
    files.extend(config.classes.iter().flat_map(|class| class.references(&disk)));
    files
}
