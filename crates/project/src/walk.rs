//! Finds the models of a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use walkdir::WalkDir;

use crate::config::values::any_matches;
use crate::disk::relative;
use crate::ignored::Ignored;
use crate::{Error, Project};

/// Links to folders of links multiply the walk.
const MOST_LINKS: usize = 1000;

pub(crate) fn extension(path: &str) -> String {
    path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

pub(crate) fn is_model(path: &str) -> bool {
    matches!(extension(path).as_str(), "glb" | "gltf")
}

/// A build's input may lie above the root, where nothing is read as a model.
pub(crate) fn is_model_in_root(path: &str) -> bool {
    is_model(path) && !path.starts_with("../")
}

fn is_foreign_model(path: &str) -> bool {
    matches!(extension(path).as_str(), "fbx" | "obj" | "dae" | "usd" | "usda" | "usdc" | "usdz")
}

pub(crate) fn is_picture_or_buffer(path: &str) -> bool {
    matches!(extension(path).as_str(), "bin" | "png" | "jpg" | "jpeg" | "webp" | "ktx2" | "avif" | "dds")
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    /// Each model, and whether a symbolic link may lie on the way to it.
    pub(crate) models: BTreeMap<String, bool>,
    pub(crate) foreign: BTreeSet<String>,
    pub(crate) pictures_and_buffers: BTreeSet<String>,
    pub(crate) links_out: BTreeSet<String>,
}

/// Walks the config's `assets`, its build outputs, and `named`.
pub(crate) fn walk(project: &Project, named: &[String]) -> Result<Found, Error> {
    let config = &project.config;
    let ignored = Ignored::of(project.repository.as_ref());
    let mut walker = Walker { project, ignored, followed: 0, found: Found::default() };
    let outputs = config.jobs.iter().map(|job| &job.output).filter(|output| is_model(output));
    for start in config.assets.iter().chain(named).chain(outputs) {
        if !walker.found.models.contains_key(start) && project.root.join(start).symlink_metadata().is_ok() {
            walker.walk_from(start)?;
        }
    }
    Ok(walker.found)
}

struct Walker<'a> {
    project: &'a Project,
    ignored: Ignored,
    followed: usize,
    found: Found,
}

impl Walker<'_> {
    fn walk_from(&mut self, start: &str) -> Result<(), Error> {
        let (root, exclude) = (&self.project.root, &self.project.config.exclude);
        let full = root.join(start);
        let real = full.canonicalize().unwrap_or_default();
        if full.is_dir() && !real.starts_with(root) {
            self.found.links_out.insert(start.into());
            return Ok(());
        }
        // Naming a folder in which git ignores everything asks for all of it.
        let is_left_out = |path: &str| self.ignored.lists(path) && !self.ignored.covers_all_in(start);
        let mut entries = WalkDir::new(&full).follow_root_links(full.is_dir()).into_iter();
        let mut linked_folders = BTreeSet::new();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| {
                let path = error.path().and_then(|path| relative(path, root)).unwrap_or_default();
                Error::new(format!(
                    "the folder {path} cannot be read: {}",
                    error.io_error().map_or(std::io::ErrorKind::Other, std::io::Error::kind)
                ))
            })?;
            let path = relative(entry.path(), root).unwrap_or_default();
            let is_link = entry.path_is_symlink();
            let is_folder = entry.file_type().is_dir() || (is_link && entry.path().is_dir());
            let name = entry.file_name().as_encoded_bytes();
            // macOS leaves a `._name` beside each file that it copies to another file system.
            let is_hidden = name.starts_with(if is_folder { b"." } else { b"._" });
            let is_skipped = entry.depth() > 0 && (is_hidden || is_left_out(&path));
            if is_skipped || (is_folder && exclude.iter().any(|glob| glob.takes_all_under(&path))) {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if is_folder {
                linked_folders.extend((is_link && entry.depth() > 0).then_some(path));
            } else if is_picture_or_buffer(&path) {
                self.found.pictures_and_buffers.insert(path);
            } else if is_model(&path) && !any_matches(exclude, &path) {
                self.found.models.insert(path, is_link || real != full);
            } else if is_foreign_model(&path) && !any_matches(exclude, &path) {
                self.found.foreign.insert(path);
            }
        }
        for link in linked_folders {
            let target = root.join(&link).canonicalize().unwrap_or_default();
            let leads_back = |above: &Path| above.canonicalize().is_ok_and(|above| above.starts_with(&target));
            if !target.starts_with(root) || !root.join(&link).ancestors().skip(1).any(leads_back) {
                self.followed += 1;
                if self.followed > MOST_LINKS {
                    return Err(Error::new(format!(
                        "the walk met over {MOST_LINKS} symbolic links to folders, at {link}"
                    )));
                }
                self.walk_from(&link)?;
            }
        }
        Ok(())
    }
}
