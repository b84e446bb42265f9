//! The files of one git commit, read as a checkout of it would have them.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, OnceLock};

use model::{File, FileError, Resolver};

use super::git::{PLAIN_FILE, SYMBOLIC_LINK, output_of, start_error};
use super::{FileSource, Ignored, Repository};
use crate::error::Error;
use crate::parallel::lock_mutex;
use crate::paths::{self, entries_under, has_hidden_step, is_under};

const MOST_LINKS: usize = 16;
/// Few enough for a command line on Windows.
const PATHS_PER_FETCH: usize = 200;

#[derive(Debug)]
pub(crate) struct Commit {
    pub(crate) id: String,
    repository: Repository,
    /// The blob id of each file.
    files: BTreeMap<String, String>,
    /// For each symbolic link, the id of the blob that holds its target.
    links: BTreeMap<String, String>,
    submodules: Vec<String>,
    /// What git ignores in the work tree.
    ignored: OnceLock<Ignored>,
    lfs_objects: PathBuf,
    largest_file: u64,
    reader: Mutex<BlobReader>,
}

impl Commit {
    pub(crate) fn open(repository: &Repository, id: &str, largest_file: u64) -> Result<Self, Error> {
        let lfs_storage = repository.line(&["config", "--path", "lfs.storage"]).unwrap_or_else(|_| "lfs".into());
        let git_folder = repository.top.join(repository.line(&["rev-parse", "--git-common-dir"])?);
        let mut commit = Self {
            id: id.into(),
            repository: repository.clone(),
            files: BTreeMap::new(),
            links: BTreeMap::new(),
            submodules: Vec::new(),
            ignored: OnceLock::new(),
            lfs_objects: git_folder.join(lfs_storage).join("objects"),
            largest_file,
            reader: Mutex::new(BlobReader::start(repository)?),
        };
        // Sizes are not asked for, since a partial clone would fetch every blob to tell them.
        for line in repository.run(&["ls-tree", "-r", "-z", "--full-tree", id])?.split_terminator('\0') {
            // A line is "MODE TYPE ID\tPATH".
            let Some((about, path)) = line.split_once('\t') else { continue };
            let blob = about.rsplit(' ').next().unwrap_or_default().to_owned();
            let path = repository.to_project_path(path);
            if about.starts_with(PLAIN_FILE) {
                commit.files.insert(path, blob);
            } else if about.starts_with(SYMBOLIC_LINK) {
                commit.links.insert(path, blob);
            } else {
                commit.submodules.push(path);
            }
        }
        Ok(commit)
    }

    /// Has a partial clone fetch these files together. It would otherwise fetch each one as it is read.
    pub(crate) fn prefetch(&self, paths: &[&str]) {
        let repository = &self.repository;
        if repository.run(&["config", "--get-regexp", r"^remote\..*\.promisor$"]).is_err() {
            return;
        }
        let Ok(empty_tree) = repository.line(&["hash-object", "-t", "tree", "--stdin"]) else { return };
        for some in paths.chunks(PATHS_PER_FETCH) {
            // Git fetches all that a diff of contents needs in one request.
            let mut diff = repository.command(&["diff-tree", "-r", "--shortstat", &empty_tree, &self.id, "--"]);
            diff.args(some.iter().map(|path| repository.pathspec(path)));
            // If it fails, so does the read that follows, which reports it.
            _ = output_of(&mut diff);
        }
    }

    /// Follows the commit's symbolic links. `None` for a loop, or a link to an absolute path.
    fn real_path(&self, path: &str) -> Option<String> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            path = self.repository.to_project_path(&self.repository.to_repository_path(&path));
            let Some((link, blob)) = self.links.iter().find(|(link, _)| is_under(&path, link)) else {
                return Some(path);
            };
            let target = String::from_utf8(self.read_blob(blob, u64::MAX).ok()?).ok()?;
            if target.starts_with('/') {
                return None;
            }
            path = format!("{link}/../{target}{}", &path[link.len()..]);
        }
        None
    }

    fn blob_of(&self, path: &str) -> Option<&String> {
        self.files.get(path).or_else(|| self.files.get(&self.real_path(path)?))
    }

    fn read_blob(&self, id: &str, largest: u64) -> Result<Vec<u8>, FileError> {
        let result = lock_mutex(&self.reader).read(id, largest);
        result.unwrap_or_else(|error| Err(FileError::Unreadable(format!("git cannot give it: {}", error.kind()))))
    }

    /// `visiting` holds the real folders on the way here, which a link must not lead back to.
    fn list(&self, path: &str, visiting: &mut Vec<String>, found: &mut Vec<String>) {
        let Some(real) = self.real_path(path) else { return };
        if visiting.iter().any(|folder| is_under(folder, &real)) {
            return;
        }
        found.extend(visible_under(&self.files, &real).map(|inner| paths::join(path, inner)));
        visiting.push(real.clone());
        for link in visible_under(&self.links, &real) {
            self.list(&paths::join(path, link), visiting, found);
        }
        visiting.pop();
    }

    /// No commit has such a folder, and the config of any commit may still name it.
    fn is_ignored_folder(&self, path: &str) -> bool {
        self.repository.top.join(&self.repository.prefix).join(path).is_dir()
            && self.ignored.get_or_init(|| Ignored::of(Some(&self.repository))).ignores_all_in(path)
    }

    /// The content behind a Git LFS pointer, if it has been fetched.
    fn lfs_object(&self, pointer: &[u8]) -> Option<Vec<u8>> {
        let id = std::str::from_utf8(pointer).ok()?.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        if id.len() != 64 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let path = self.lfs_objects.join(&id[..2]).join(&id[2..4]).join(id);
        if path.metadata().ok()?.len() > self.largest_file {
            return None;
        }
        std::fs::read(&path).ok()
    }
}

/// The paths under a folder, each from that folder, unless it is hidden below it.
fn visible_under<'a>(table: &'a BTreeMap<String, String>, folder: &'a str) -> impl Iterator<Item = &'a str> {
    entries_under(table, folder).map(move |(path, _)| &path[folder.len()..]).filter(|inner| !has_hidden_step(inner))
}

impl Resolver for Commit {
    fn open(&self, path: &str) -> Result<File, FileError> {
        let blob = self.blob_of(path).ok_or(FileError::Missing)?;
        let bytes = self.read_blob(blob, self.largest_file)?;
        if model::is_lfs_pointer(&bytes)
            && let Some(content) = self.lfs_object(&bytes)
        {
            return Ok(File::new(path, content));
        }
        Ok(File::new(path, bytes))
    }
}

impl FileSource for Commit {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let blob = self.blob_of(path).ok_or("that commit does not have it")?;
        self.read_blob(blob, u64::MAX).map_err(|error| match error {
            FileError::Unreadable(cause) => cause,
            _ => "git cannot give it".into(),
        })
    }

    fn exists(&self, path: &str) -> bool {
        self.real_path(path).is_some_and(|real| entries_under(&self.files, &real).next().is_some())
            || self.why_incomplete(path).is_some()
    }

    fn files(&self, path: &str) -> Vec<String> {
        let mut found = Vec::new();
        self.list(path, &mut Vec::new(), &mut found);
        found.sort();
        found
    }

    fn why_incomplete(&self, path: &str) -> Option<String> {
        let real = self.real_path(path)?;
        for submodule in &self.submodules {
            if is_under(submodule, &real) || is_under(&real, submodule) {
                return Some(format!("{submodule} is a submodule, whose files are not in that commit"));
            }
        }
        if self.is_ignored_folder(&real) {
            return Some(format!("git ignores {real}, so it is not in that commit"));
        }
        None
    }
}

/// One `git cat-file --batch`, which gives every blob that the run needs.
#[derive(Debug)]
struct BlobReader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl BlobReader {
    fn start(repository: &Repository) -> Result<Self, Error> {
        let mut git = repository.command(&["cat-file", "--batch"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = git.spawn().map_err(|error| start_error(&error))?;
        let answers = BufReader::new(process.stdout.take().ok_or_else(|| Error::new("git has no output"))?);
        Ok(Self { process, answers })
    }

    /// The outer error is git's, and the inner one the blob's.
    fn read(&mut self, id: &str, largest: u64) -> io::Result<Result<Vec<u8>, FileError>> {
        let requests = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        // The answer is "ID blob SIZE\n", the content and "\n"; or else "ID missing\n".
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) else {
            return Ok(Err(FileError::Unreadable("git does not have its content".into())));
        };
        if size > largest {
            io::copy(&mut self.answers.by_ref().take(size + 1), &mut io::sink())?;
            return Ok(Err(FileError::TooLarge(size)));
        }
        let mut bytes = vec![0; size as usize + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Ok(bytes))
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        // This closes git's input, which ends it.
        _ = self.process.wait();
    }
}
