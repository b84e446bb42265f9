//! What git knows. It is run as a program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use model::{File, FileError, Resolver};

use crate::config::Shelf;
use crate::config::values::{is_under, tidy};
use crate::disk::relative;
use crate::error::{Error, Mistake};

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    pub(crate) top: PathBuf,
    /// The project root, from the top.
    pub(crate) prefix: String,
}

impl Repository {
    pub(crate) fn around(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { top: top.into(), prefix: relative(root, top)? })
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, String> {
        let mut git = Command::new("git");
        // A check changes no file, not even git's index.
        git.args(arguments).current_dir(&self.top).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        let done = git.output().map_err(|error| format!("git cannot be run: {}", error.kind()))?;
        if done.status.success() { Ok(done.stdout) } else { Err(String::from_utf8_lossy(&done.stderr).trim().into()) }
    }

    fn line(&self, arguments: &[&str]) -> Result<String, String> {
        self.run(arguments).map(|output| String::from_utf8_lossy(&output).trim().into())
    }

    /// The paths that a command lists with `-z`, from the project root.
    fn paths(&self, arguments: &[&str]) -> Result<Vec<String>, String> {
        let output = self.run(arguments)?;
        Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(|path| self.under_root(path)).collect())
    }

    fn under_root(&self, path: &str) -> String {
        let (mut folder, mut up) = (self.prefix.as_str(), String::new());
        while !is_under(path.trim_end_matches('/'), folder) {
            (folder, up) = (folder.rsplit_once('/').map_or("", |(above, _)| above), up + "../");
        }
        (up + path[folder.len()..].trim_start_matches('/')).trim_end_matches('/').into()
    }

    fn root_spec(&self) -> String {
        format!(":(literal){}", if self.prefix.is_empty() { "." } else { &self.prefix })
    }

    /// Untracked files and folders that git ignores. If git fails, there are none, and more is checked.
    pub(crate) fn ignored(&self) -> Vec<String> {
        self.paths(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
            "--",
            &self.root_spec(),
        ])
        .unwrap_or_default()
    }

    /// If git fails, it may be.
    pub(crate) fn may_track(&self, path: &str) -> bool {
        let spec = format!(":(literal,icase){}", tidy(&format!("{}/{path}", self.prefix)));
        self.run(&["ls-files", "-z", "--", &spec]).map_or(true, |output| !output.is_empty())
    }

    pub(crate) fn tracked(&self) -> Result<Vec<String>, Error> {
        self.paths(&["ls-files", "-z", "--", &self.root_spec()]).map_err(Error::new)
    }

    fn fetch_help(&self, name: &str) -> String {
        if self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true") {
            "this is a shallow clone: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or check out with fetch-depth: 0 on GitHub or GIT_DEPTH: 0 on GitLab".into()
        } else {
            format!("check the name, or fetch it with `git fetch origin {}`", name.trim_start_matches("origin/"))
        }
    }

    pub(crate) fn commit(&self, name: &str) -> Result<String, Error> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).map_err(
            |cause| {
                let cause = if cause.is_empty() { format!("git has no commit `{name}`") } else { cause };
                Mistake::new(cause).helping(self.fetch_help(name)).into()
            },
        )
    }

    pub(crate) fn merge_base(&self, name: &str) -> Result<String, Error> {
        let base = self.line(&["merge-base", "HEAD", &self.commit(name)?]);
        base.map_err(|_| {
            Mistake::new(format!("HEAD and `{name}` have no commit in common here"))
                .helping(self.fetch_help(name))
                .into()
        })
    }

    /// What the work tree has changed, added or lost since a commit.
    pub(crate) fn changed_since(&self, commit: &str) -> Result<Vec<String>, Error> {
        let changed =
            self.paths(&["diff", "-z", "--name-only", "--no-renames", "--no-relative", "--no-ext-diff", commit, "--"]);
        let added = self.paths(&["ls-files", "-z", "--others", "--exclude-standard"]);
        Ok([changed.map_err(Error::new)?, added.map_err(Error::new)?].concat())
    }

    pub(crate) fn snapshot(&self, commit: &str, largest: u64) -> Result<Snapshot, Error> {
        let listing = self.run(&["ls-tree", "-r", "-z", "-l", "--full-tree", commit]).map_err(Error::new)?;
        let blob = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let ["100644" | "100755", "blob", id, size] = about.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            Some((self.under_root(path), (id.to_owned(), size.parse().ok()?)))
        };
        let blobs = String::from_utf8_lossy(&listing).split_terminator('\0').filter_map(blob).collect();
        let lfs = self.top.join(self.line(&["rev-parse", "--git-common-dir"]).map_err(Error::new)?).join("lfs/objects");
        Ok(Snapshot { repository: self.clone(), blobs, lfs, largest })
    }
}

/// The plain files of one commit.
#[derive(Debug)]
pub(crate) struct Snapshot {
    repository: Repository,
    /// The id and size of each.
    blobs: BTreeMap<String, (String, u64)>,
    lfs: PathBuf,
    largest: u64,
}

impl Snapshot {
    /// The content behind a Git LFS pointer, if it has been fetched.
    fn lfs_object(&self, pointer: &[u8]) -> Option<Vec<u8>> {
        let id = std::str::from_utf8(pointer).ok()?.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        let path = (id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then(|| self.lfs.join(&id[..2]).join(&id[2..4]).join(id))?;
        std::fs::read(&path).ok().filter(|_| path.metadata().is_ok_and(|about| about.len() <= self.largest))
    }
}

impl Resolver for Snapshot {
    fn open(&self, path: &str) -> Result<File, FileError> {
        let &(_, size) = self.blobs.get(path).ok_or(FileError::Missing)?;
        if size > self.largest {
            return Err(FileError::TooLarge(size));
        }
        let bytes = self.read(path).map_err(FileError::Unreadable)?;
        Ok(File::new(path, model::is_lfs_pointer(&bytes).then(|| self.lfs_object(&bytes)).flatten().unwrap_or(bytes)))
    }
}

impl Shelf for Snapshot {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let (id, _) = self.blobs.get(path).ok_or("that commit does not have it")?;
        self.repository.run(&["cat-file", "blob", id])
    }

    fn exists(&self, path: &str) -> bool {
        self.blobs
            .range(path.to_owned()..)
            .take_while(|(other, _)| other.starts_with(path))
            .any(|(other, _)| is_under(other, path))
    }

    fn files(&self, path: &str) -> Vec<String> {
        let is_shown = |other: &&String| {
            is_under(other, path) && !other[path.len()..].split('/').any(|step| step.starts_with('.'))
        };
        self.blobs.keys().filter(is_shown).cloned().collect()
    }
}
