//! Walks a project's folders, and sorts the files that it meets.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::error::Error;
use crate::fs::Ignored;
use crate::paths::{FileKind, relative};
use crate::project::Project;

/// Links to folders of links multiply the walk.
const MOST_LINKS: usize = 1000;

/// Whether a symbolic link may lie on the way to a file, which must then be shown to stay in the project.
type MayBeLinked = bool;

#[derive(Debug, Default)]
pub(super) struct Found {
    /// Each model to check.
    pub(super) models: BTreeMap<String, MayBeLinked>,
    /// Models in a format that the config does not ask for, or that this program cannot read.
    pub(super) unread_models: BTreeSet<String>,
    /// Textures, buffers and material libraries.
    pub(super) side_files: BTreeSet<String>,
    /// Links to folders outside the project.
    pub(super) links_out: BTreeSet<String>,
}

/// Walks the config's `assets`, the PATH arguments in `named`, and the outputs of the build steps.
pub(super) fn walk(project: &Project, ignored: &Ignored, named: &[String]) -> Result<Found, Error> {
    let config = &project.config;
    let mut walker = Walker { project, ignored, named, links_followed: 0, found: Found::default() };
    let outputs = config.jobs.iter().map(|job| &job.output).filter(|output| config.checks_output(output));
    for start in config.assets.iter().chain(named).chain(outputs) {
        if !walker.found.models.contains_key(start) && project.root.join(start).symlink_metadata().is_ok() {
            walker.walk_from(start)?;
        }
    }
    Ok(walker.found)
}

struct Walker<'a> {
    project: &'a Project,
    ignored: &'a Ignored,
    named: &'a [String],
    links_followed: usize,
    found: Found,
}

impl Walker<'_> {
    fn walk_from(&mut self, start: &str) -> Result<(), Error> {
        let root = &self.project.root;
        let full = root.join(start);
        let real = full.canonicalize().unwrap_or_default();
        if full.is_dir() && !real.starts_with(root) {
            self.found.links_out.insert(start.into());
            return Ok(());
        }
        let mut linked_folders = BTreeSet::new();
        let mut entries = WalkDir::new(&full).follow_root_links(full.is_dir()).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| unreadable_folder(&error, root))?;
            let path = relative(entry.path(), root).unwrap_or_default();
            let is_link = entry.path_is_symlink();
            let is_folder = entry.file_type().is_dir() || (is_link && entry.path().is_dir());
            if self.skips(&entry, &path, is_folder, start) {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if !is_folder {
                let may_be_linked = is_link || real != full;
                self.add_file(path, may_be_linked);
            } else if is_link && entry.depth() > 0 {
                linked_folders.insert(path);
            }
        }
        for link in linked_folders {
            self.follow(&link)?;
        }
        Ok(())
    }

    fn skips(&self, entry: &DirEntry, path: &str, is_folder: bool, start: &str) -> bool {
        if is_folder && self.project.config.exclude.iter().any(|glob| glob.takes_all_under(path)) {
            return true;
        }
        if entry.depth() == 0 {
            return false;
        }
        // macOS leaves a `._name` beside each file that it copies to another file system.
        let hidden_prefix: &[u8] = if is_folder { b"." } else { b"._" };
        if entry.file_name().as_encoded_bytes().starts_with(hidden_prefix) {
            return true;
        }
        // Naming a folder in which git ignores everything asks for all of it.
        self.ignored.lists(path) && !self.ignored.ignores_all_in(start)
    }

    fn add_file(&mut self, path: String, may_be_linked: bool) {
        let kind = FileKind::of(&path);
        if kind.is_used_by_models() {
            self.found.side_files.insert(path.clone());
        }
        if self.is_checked(&path, kind) {
            self.found.models.insert(path, may_be_linked);
        } else if (kind.is_model() || kind == FileKind::UnreadableModel) && !self.project.config.excludes(&path) {
            self.found.unread_models.insert(path);
        }
    }

    fn is_checked(&self, path: &str, kind: FileKind) -> bool {
        let config = &self.project.config;
        if config.checks(path) || (config.job(path).is_some() && config.checks_output(path)) {
            return true;
        }
        // A PATH is read whatever `formats` says, unless it stands for what is built from it.
        kind.is_model()
            && self.named.iter().any(|named| named == path)
            && !config.excludes(path)
            && !config.jobs.iter().any(|job| job.reads(path))
    }

    fn follow(&mut self, link: &str) -> Result<(), Error> {
        let root = &self.project.root;
        let full = root.join(link);
        let target = full.canonicalize().unwrap_or_default();
        let is_under_target = |above: &Path| above.canonicalize().is_ok_and(|above| above.starts_with(&target));
        let is_loop = target.starts_with(root) && full.ancestors().skip(1).any(is_under_target);
        if is_loop {
            return Ok(());
        }
        self.links_followed += 1;
        if self.links_followed > MOST_LINKS {
            return Err(Error::new(format!("the walk met over {MOST_LINKS} symbolic links to folders, at {link}")));
        }
        self.walk_from(link)
    }
}

fn unreadable_folder(error: &walkdir::Error, root: &Path) -> Error {
    let path = error.path().and_then(|path| relative(path, root)).unwrap_or_default();
    let cause = error.io_error().map_or(io::ErrorKind::Other, io::Error::kind);
    Error::new(format!("the folder {path} cannot be read: {cause}"))
}
