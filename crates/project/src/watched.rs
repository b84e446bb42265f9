//! What `check --watch` must keep an eye on.

use std::path::{Path, PathBuf};

use crate::config::{FILE_NAME, Overrides};
use crate::{Error, Project, walk};

/// The project root, which is known even while the config is broken.
pub fn root(config: Option<&Path>, paths: &[PathBuf]) -> Result<PathBuf, Error> {
    crate::project::open(config, paths, Overrides::default()).map(|project| project.root).or_else(|error| {
        let here = std::env::current_dir().unwrap_or_default();
        let file = config
            .map(Path::to_path_buf)
            .or_else(|| here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.exists()));
        file.and_then(|file| Some(file.canonicalize().ok()?.parent()?.to_path_buf())).ok_or(error)
    })
}

/// Whether its extension is that of a model, or of a file that a check reads.
pub fn is_project_file(path: &str) -> bool {
    let is_settings = matches!(walk::extension(path).as_str(), "toml" | "lock" | "baseline");
    is_settings || walk::is_model(path) || walk::is_picture_or_buffer(path)
}

/// The folders that are walked, which may themselves be hidden.
pub fn asset_folders(project: &Project) -> &[String] {
    &project.config.assets
}

/// The files that the config names, which may have any extension.
pub fn named_files(project: &Project) -> impl Iterator<Item = &String> {
    let config = &project.config;
    let settings = config.sources.iter().map(|source| &source.name).chain([&config.lock, &config.baseline]);
    settings
        .chain(config.sizes.iter().map(|size| &size.place.file))
        .chain(config.jobs.iter().flat_map(|job| &job.inputs))
}
