//! What git knows of the work tree and its history. Git is run as a program.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::Error;
use crate::paths::{self, is_under, relative};

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    pub(crate) top: PathBuf,
    /// The project root, from the top.
    pub(crate) prefix: String,
}

/// What git tracks and the work tree lacks on purpose.
#[derive(Clone, Debug, Default)]
pub(crate) struct NotCheckedOut {
    /// Left out by a sparse checkout.
    pub(crate) files: BTreeSet<String>,
    /// Submodules that are empty.
    pub(crate) submodules: BTreeSet<String>,
}

impl NotCheckedOut {
    pub(crate) fn contains(&self, path: &str) -> bool {
        self.files.contains(path) || self.submodules.iter().any(|submodule| is_under(path, submodule))
    }
}

#[derive(Debug)]
pub(crate) struct Rename {
    pub(crate) from: String,
    pub(crate) to: String,
}

/// The first digits of an entry's mode in git's index and trees.
pub(super) const PLAIN_FILE: &str = "100";
pub(super) const SYMBOLIC_LINK: &str = "120";
const SUBMODULE: &str = "160";

/// Runs a git command to its end, and gives its standard output.
pub(super) fn output_of(git: &mut Command) -> Result<String, Error> {
    let output = git.output().map_err(|error| start_error(&error))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    // The name of the setting is the same in every language that git speaks.
    if said.contains("safe.directory") {
        return Err(Error::with_help(
            "git refuses this repository, because another user owns its folder",
            "if you trust it, run `git config --global --add safe.directory \"$PWD\"` at the top of the repository",
        ));
    }
    Err(Error::new(format!("git failed: {}", said.trim())))
}

pub(super) fn start_error(error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::with_help("git is not installed, or not on the PATH", "install git"),
        kind => Error::new(format!("git cannot be run: {kind}")),
    }
}

impl Repository {
    pub(crate) fn around(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { top: top.into(), prefix: relative(root, top)? })
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        // A check changes no file, not even git's index.
        git.args(arguments).current_dir(&self.top).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        git
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<String, Error> {
        output_of(&mut self.command(arguments))
    }

    pub(super) fn line(&self, arguments: &[&str]) -> Result<String, Error> {
        Ok(self.run(arguments)?.trim().into())
    }

    /// The paths of a listing that was made with `-z`, from the project root.
    fn listed_paths(&self, listing: &str) -> Vec<String> {
        listing.split_terminator('\0').map(|path| self.to_project_path(path)).collect()
    }

    /// From a path that starts at the top of the repository.
    pub(super) fn to_project_path(&self, path: &str) -> String {
        let path = path.trim_end_matches('/');
        let mut common = self.prefix.as_str();
        let mut result = String::new();
        while !is_under(path, common) {
            common = paths::parent(common);
            result.push_str("../");
        }
        result.push_str(path[common.len()..].trim_start_matches('/'));
        result.trim_end_matches('/').into()
    }

    pub(crate) fn to_repository_path(&self, path: &str) -> String {
        paths::join(&self.prefix, path)
    }

    /// A pathspec that takes just this file or folder of the project.
    pub(super) fn pathspec(&self, path: &str) -> String {
        let path = self.to_repository_path(path);
        format!(":(literal){}", if path.is_empty() { "." } else { &path })
    }

    /// The untracked files and folders that git ignores.
    pub(super) fn ignored_paths(&self) -> Result<Vec<String>, Error> {
        let root = self.pathspec("");
        let arguments = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", &root];
        Ok(self.listed_paths(&self.run(&arguments)?))
    }

    /// Asks about names that are not there, since `out/*` does not ignore the folder itself.
    pub(super) fn ignores_any_name_in(&self, folder: &str) -> bool {
        let folder = self.to_repository_path(folder);
        let names = ["any", "any.glb", "any.gltf"].map(|name| format!("./{folder}/{name}"));
        let ignored = output_of(self.command(&["check-ignore", "--no-index", "--"]).args(&names));
        ignored.is_ok_and(|ignored| ignored.lines().count() == names.len())
    }

    /// Whether git tracks the path in any letter case. If git fails, it may.
    pub(crate) fn may_track(&self, path: &str) -> bool {
        let pathspec = format!(":(literal,icase){}", self.to_repository_path(path));
        !self.run(&["ls-files", "-z", "--", &pathspec]).is_ok_and(|listing| listing.is_empty())
    }

    /// The files whose content git follows, which leaves out symbolic links and submodules.
    pub(crate) fn tracked_files(&self) -> Result<BTreeSet<String>, Error> {
        let mut files = BTreeSet::new();
        for line in self.run(&["ls-files", "-z", "--stage"])?.split_terminator('\0') {
            if let Some((about, path)) = line.split_once('\t')
                && about.starts_with(PLAIN_FILE)
            {
                files.insert(self.to_project_path(path));
            }
        }
        Ok(files)
    }

    /// Those of the files whose present bytes git has. It hashes them, since dates can be kept or set.
    pub(crate) fn unchanged_files(&self, paths: &[&str]) -> Result<BTreeSet<String>, Error> {
        let mut unchanged = BTreeSet::new();
        if paths.is_empty() {
            return Ok(unchanged);
        }
        let pathspecs = paths.iter().map(|path| self.pathspec(path));
        let index = output_of(self.command(&["ls-files", "-z", "--stage", "--"]).args(pathspecs))?;
        // A line is "MODE ID STAGE\tPATH".
        let lines = index.split_terminator('\0').filter_map(|line| line.split_once('\t'));
        let tracked: Vec<(&str, &str)> = lines.filter(|(about, _)| about.starts_with(PLAIN_FILE)).collect();
        if tracked.is_empty() {
            return Ok(unchanged);
        }
        let ids = output_of(self.command(&["hash-object", "--"]).args(tracked.iter().map(|(_, path)| path)))?;
        for ((about, path), id) in tracked.into_iter().zip(ids.lines()) {
            if about.split(' ').nth(1) == Some(id) {
                unchanged.insert(self.to_project_path(path));
            }
        }
        Ok(unchanged)
    }

    pub(crate) fn not_checked_out(&self) -> Result<NotCheckedOut, Error> {
        let mut absent = NotCheckedOut::default();
        for line in self.run(&["ls-files", "-z", "-t", "--stage", "--", &self.pathspec("")])?.split_terminator('\0') {
            // A line is "TAG MODE ID STAGE\tPATH", and the tag S marks what a sparse checkout skips.
            let Some((about, path)) = line.split_once('\t') else { continue };
            let Some((tag, mode)) = about.split_once(' ') else { continue };
            if mode.starts_with(SUBMODULE) {
                let has_files = std::fs::read_dir(self.top.join(path)).is_ok_and(|mut files| files.next().is_some());
                if !has_files {
                    absent.submodules.insert(self.to_project_path(path));
                }
            } else if tag == "S" && self.top.join(path).symlink_metadata().is_err() {
                absent.files.insert(self.to_project_path(path));
            }
        }
        Ok(absent)
    }

    /// The id of the commit that a name stands for.
    pub(crate) fn commit_id(&self, name: &str) -> Result<String, Error> {
        match self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]) {
            Ok(id) => Ok(id),
            Err(_) => Err(Error::with_help(format!("git has no commit `{name}`"), self.fetch_help(name)?)),
        }
    }

    pub(crate) fn merge_base(&self, name: &str) -> Result<String, Error> {
        match self.line(&["merge-base", "HEAD", &self.commit_id(name)?]) {
            Ok(id) => Ok(id),
            Err(_) => {
                let message = format!("HEAD and `{name}` have no commit in common here");
                Err(Error::with_help(message, self.fetch_help(name)?))
            }
        }
    }

    /// Fails if git itself does not work here, since fetching would then not help.
    fn fetch_help(&self, name: &str) -> Result<String, Error> {
        if self.line(&["rev-parse", "--is-shallow-repository"])? == "true" {
            return Ok("this is a shallow clone: run `git fetch --unshallow origin \
                '+refs/heads/*:refs/remotes/origin/*'`, or check out with fetch-depth: 0 on GitHub or GIT_DEPTH: 0 on \
                GitLab"
                .into());
        }
        Ok(format!("check the name, or fetch it with `git fetch origin {}`", name.trim_start_matches("origin/")))
    }

    /// What the work tree has changed, added or lost since a commit.
    pub(crate) fn changed_since(&self, commit: &str) -> Result<BTreeSet<String>, Error> {
        let changed = self.diff_work_tree(commit, &["--name-only", "--no-renames"])?;
        let added = self.run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok(self.listed_paths(&changed).into_iter().chain(self.listed_paths(&added)).collect())
    }

    /// The files that git takes to be renamed since a commit.
    pub(crate) fn renamed_since(&self, commit: &str) -> Result<Vec<Rename>, Error> {
        let listing = self.diff_work_tree(commit, &["--name-status", "--find-renames", "--diff-filter=R"])?;
        let fields: Vec<&str> = listing.split('\0').collect();
        let mut renames = Vec::new();
        for [_status, from, to] in fields.as_chunks().0 {
            renames.push(Rename { from: self.to_project_path(from), to: self.to_project_path(to) });
        }
        Ok(renames)
    }

    /// `git diff` refreshes the index, and Git LFS stores each file that it looks at. Both get a scratch folder.
    fn diff_work_tree(&self, commit: &str, options: &[&str]) -> Result<String, Error> {
        let scratch = tempfile::tempdir()
            .map_err(|error| Error::new(format!("a temporary folder cannot be made: {}", error.kind())))?;
        let lfs_storage = format!("lfs.storage={}", scratch.path().join("lfs").display());
        let mut git = self.command(&["-c", &lfs_storage, "-c", "core.splitIndex=false", "diff", "-z"]);
        // No setting of git's, which a change could bring with it, may hide a path.
        git.args(["--no-relative", "--no-ext-diff", "--ignore-submodules=none"]).args(options).args([commit, "--"]);

        let index = self.top.join(self.line(&["rev-parse", "--git-path", "index"])?);
        let index_copy = scratch.path().join("index");
        if copy_with_date(&index, &index_copy).is_ok() {
            git.env("GIT_INDEX_FILE", &index_copy);
        }
        output_of(&mut git)
    }
}

/// By the date of its index, git knows which files were saved too late for their own dates to be trusted.
fn copy_with_date(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = std::fs::File::open(from)?;
    let mut copy = std::fs::File::create_new(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
