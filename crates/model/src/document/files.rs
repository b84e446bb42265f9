//! The buffers and pictures that a model names by URI.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::uri::{self, INVALID_URI, NON_RELATIVE_URI, Target};
use super::{Bytes, diagnose};
use crate::limits::Allowance;
use crate::problem::Log;
use crate::{Fault, Limits, Problem};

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

    pub(crate) fn is_named_glb(&self) -> bool {
        self.path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("glb"))
    }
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
            Self::WrongCase(real) => missing(format!(
                "it asks for {path}, but the file is {real}: letter case counts on Linux and in builds"
            )),
            Self::Unreadable(cause) => missing(format!("{path} cannot be read: {cause}")),
            Self::Outside => {
                Problem::new(Fault::OutsideProject, format!("{path} is a symbolic link out of the project"))
            }
            Self::TooLarge(size) => {
                limits.check_file(path, *size).err().unwrap_or_else(|| missing(format!("{path} is too large")))
            }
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

#[derive(Debug)]
pub(crate) enum Content {
    Inline {
        bytes: Bytes,
        media_type: String,
    },
    File(File),
    View(Bytes),
    /// The file could not be had, and an ingest problem says why.
    Absent,
    Invalid,
}

pub(crate) struct Files<'a> {
    model_path: &'a str,
    resolver: &'a dyn Resolver,
    pub(crate) limits: &'a Limits,
    found: Vec<File>,
    /// Each path asked for, and its place in `found`.
    asked: BTreeMap<String, Option<usize>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(model_path: &'a str, resolver: &'a dyn Resolver, limits: &'a Limits) -> Self {
        Self { model_path, resolver, limits, found: Vec::new(), asked: BTreeMap::new() }
    }

    pub(crate) fn open(
        &mut self,
        uri: &str,
        pointer: &str,
        allowance: &mut Allowance,
        log: &mut Log,
    ) -> Result<Content, Problem> {
        let outside = match uri::resolve(self.model_path, uri) {
            Target::Data { media_type, bytes } => {
                return Ok(Content::Inline { bytes: Bytes::whole(bytes), media_type });
            }
            Target::Invalid(cause) => {
                breach!(log, INVALID_URI, "{pointer}", "{cause}");
                return Ok(Content::Invalid);
            }
            Target::Path(path) => {
                if !self.asked.contains_key(&path) {
                    let place = self.fetch(&path, pointer, log);
                    allowance.spend(place.map_or(0, |place| self.found[place].bytes.len()), 1)?;
                    self.asked.insert(path.clone(), place);
                }
                return Ok(self.asked[&path].map_or(Content::Absent, |place| Content::File(self.found[place].clone())));
            }
            Target::Absolute(what) => {
                breach!(log, NON_RELATIVE_URI, "{pointer}", "{uri} is not a relative path");
                format!("{uri} is {what}")
            }
            Target::AboveRoot => format!("{uri} leads out of the project"),
        };
        log.push(Problem::new(Fault::OutsideProject, format!("{outside}, so it was not opened")).at(pointer.into()));
        Ok(Content::Absent)
    }

    fn fetch(&mut self, path: &str, pointer: &str, log: &mut Log) -> Option<usize> {
        let problem = match self.resolver.open(path) {
            Ok(file) if diagnose::is_lfs_pointer(&file.bytes) => diagnose::lfs_problem(path),
            Ok(file) => {
                self.found.push(file);
                return Some(self.found.len() - 1);
            }
            Err(error) => error.problem(path, self.limits),
        };
        log.push(problem.at(pointer.into()));
        None
    }

    /// The files that were found.
    pub(crate) fn finish(self) -> Vec<File> {
        self.found
    }
}
