//! Files as the caller hands them over, and the ones that a model names.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::limits::{Allowance, Limits};
use crate::problem::{Fault, Problem};
use crate::text::decode_text;

/// A file's content, under its path from the project root.
#[derive(Clone)]
pub struct File {
    pub path: String,
    pub bytes: Arc<Vec<u8>>,
    pub hash: blake3::Hash,
}

impl File {
    pub fn new(path: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), hash: blake3::hash(&bytes), bytes: Arc::new(bytes) }
    }
}

pub(crate) fn has_extension(path: &str, wanted: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

impl std::fmt::Debug for File {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} ({} bytes)", self.path, self.bytes.len())
    }
}

#[derive(Clone, Debug)]
pub enum FileError {
    Missing,
    /// It is there under this spelling.
    WrongCase(String),
    /// A symbolic link leads out of the project.
    Outside,
    TooLarge(u64),
    Unreadable(String),
}

impl FileError {
    pub fn problem(&self, path: &str, limits: &Limits) -> Problem {
        let missing = |message| Problem::new(Fault::MissingFile, message);
        match self {
            Self::Missing => missing(format!("{path} is not there: it may not have been committed")),
            Self::WrongCase(real) => {
                let message =
                    format!("it asks for {path}, but the file is {real}: letter case counts on Linux and in builds");
                Problem { real_path: Some(real.clone()), ..missing(message) }
            }
            Self::Unreadable(cause) => missing(format!("{path} cannot be read: {cause}")),
            Self::Outside => {
                Problem::new(Fault::OutsideProject, format!("{path} is a symbolic link out of the project"))
            }
            Self::TooLarge(size) => match limits.check_file(path, *size) {
                Err(problem) => problem,
                Ok(()) => missing(format!("{path} is too large")),
            },
        }
    }
}

/// Gives the reader the files that a model names.
pub trait Resolver {
    /// `path` is from the project root, with `/`, and has no `..` in it.
    fn open(&self, path: &str) -> Result<File, FileError>;
}

/// For a model that stands alone.
#[derive(Debug)]
pub struct NoFiles;

impl Resolver for NoFiles {
    fn open(&self, _: &str) -> Result<File, FileError> {
        Err(FileError::Missing)
    }
}

impl Resolver for Vec<File> {
    fn open(&self, path: &str) -> Result<File, FileError> {
        self.iter().find(|file| file.path == path).cloned().ok_or(FileError::Missing)
    }
}

pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    if bytes.len() >= 1024 {
        return false;
    }
    let text = decode_text(bytes).text;
    text.starts_with("version https://git-lfs") || text.starts_with("version https://hawser.")
}

pub(crate) fn lfs_problem(what: &str) -> Problem {
    Problem::new(Fault::LfsPointer, format!("{what} is a Git LFS pointer, not the content: run `git lfs pull`"))
}

/// Where a relative path in the file `from` leads, as a path from the project root. `None` if it leaves the root.
pub(crate) fn join_relative(from: &str, relative: &str) -> Option<String> {
    let mut steps: Vec<&str> = from.split('/').collect();
    steps.pop();
    for step in relative.split('/') {
        match step {
            "" | "." => {}
            ".." => {
                steps.pop()?;
            }
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

/// What came of asking for a side file.
#[derive(Clone, Debug)]
pub(crate) enum Lookup {
    Found(File),
    LfsPointer,
    Failed(FileError),
}

/// The buffers, textures and material libraries of one model. Each path is opened once.
pub(crate) struct SideFiles<'a> {
    pub(crate) model_path: &'a str,
    pub(crate) limits: &'a Limits,
    resolver: &'a dyn Resolver,
    /// In the order that they were first asked for, which the model's hash depends on.
    found: Vec<File>,
    asked: BTreeMap<String, Lookup>,
}

impl<'a> SideFiles<'a> {
    pub(crate) fn new(model_path: &'a str, resolver: &'a dyn Resolver, limits: &'a Limits) -> Self {
        Self { model_path, resolver, limits, found: Vec::new(), asked: BTreeMap::new() }
    }

    pub(crate) fn was_asked_for(&self, path: &str) -> bool {
        self.asked.contains_key(path)
    }

    pub(crate) fn open(&mut self, path: &str, allowance: &mut Allowance) -> Result<Lookup, Problem> {
        if let Some(lookup) = self.asked.get(path) {
            return Ok(lookup.clone());
        }
        let lookup = match self.resolver.open(path) {
            Ok(file) if is_lfs_pointer(&file.bytes) => Lookup::LfsPointer,
            Ok(file) => {
                self.found.push(file.clone());
                allowance.spend(file.bytes.len(), 1)?;
                Lookup::Found(file)
            }
            Err(error) => Lookup::Failed(error),
        };
        self.asked.insert(path.into(), lookup.clone());
        Ok(lookup)
    }

    pub(crate) fn not_found(&self) -> Vec<String> {
        let failed = self.asked.iter().filter(|(_, lookup)| matches!(lookup, Lookup::Failed(_)));
        failed.map(|(path, _)| path.clone()).collect()
    }

    pub(crate) fn into_found(self) -> Vec<File> {
        self.found
    }
}
