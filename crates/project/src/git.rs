//! What git knows. It is run as a program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use model::{File, FileError, Resolver};

use crate::config::Shelf;
use crate::config::values::{is_under, tidy};
use crate::disk::relative;
use crate::error::{Error, Mistake};
use crate::ignored::Ignored;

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
        self.run_with_index(None, arguments)
    }

    fn run_with_index(&self, index: Option<&Path>, arguments: &[&str]) -> Result<Vec<u8>, String> {
        let mut git = Command::new("git");
        git.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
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
        self.run(arguments).map(|output| self.listed(&output))
    }

    fn listed(&self, output: &[u8]) -> Vec<String> {
        String::from_utf8_lossy(output).split_terminator('\0').map(|path| self.under_root(path)).collect()
    }

    /// `git diff` writes the index even without optional locks, so it is given a copy.
    fn copy_index(&self) -> Option<tempfile::TempPath> {
        let index = self.top.join(self.line(&["rev-parse", "--git-path", "index"]).ok()?);
        let (mut index, mut copy) = (std::fs::File::open(index).ok()?, tempfile::NamedTempFile::new().ok()?);
        std::io::copy(&mut index, copy.as_file_mut()).ok()?;
        // By this date git knows which files were saved too late for their own dates to be trusted.
        copy.as_file().set_modified(index.metadata().ok()?.modified().ok()?).ok()?;
        Some(copy.into_temp_path())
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

    /// Asks about names that are not there, since `out/*` does not ignore the folder itself.
    pub(crate) fn ignores_any_name_in(&self, folder: &str) -> bool {
        let folder = tidy(&format!("{}/{folder}", self.prefix));
        let names = ["any", "any.glb", "any.gltf"].map(|name| format!("./{folder}/{name}"));
        let arguments = [["check-ignore", "--no-index", "--"], names.each_ref().map(String::as_str)].concat();
        self.line(&arguments).is_ok_and(|ignored| ignored.lines().count() == names.len())
    }

    /// If git fails, it may be.
    pub(crate) fn may_track(&self, path: &str) -> bool {
        let spec = format!(":(literal,icase){}", tidy(&format!("{}/{path}", self.prefix)));
        self.run(&["ls-files", "-z", "--", &spec]).map_or(true, |output| !output.is_empty())
    }

    /// The files whose content git follows, which leaves out symbolic links and submodules.
    pub(crate) fn tracked(&self) -> Result<BTreeSet<String>, Error> {
        let listing = self.run(&["ls-files", "-z", "--stage"]).map_err(Error::new)?;
        let plain = |line: &str| Some(self.under_root(line.strip_prefix("100")?.split_once('\t')?.1));
        Ok(String::from_utf8_lossy(&listing).split_terminator('\0').filter_map(plain).collect())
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
        // No setting of git's, which a change could bring with it, may hide a path.
        let plainly = ["--no-renames", "--no-relative", "--no-ext-diff", "--ignore-submodules=none"];
        let diff = ["-c", "core.splitIndex=false", "diff", "-z", "--name-only"];
        let changed =
            self.run_with_index(self.copy_index().as_deref(), &[&diff[..], &plainly, &[commit, "--"]].concat());
        let changed = changed.map(|output| self.listed(&output));
        let added = self.paths(&["ls-files", "-z", "--others", "--exclude-standard"]);
        Ok([changed.map_err(Error::new)?, added.map_err(Error::new)?].concat())
    }

    /// The old and new path of each file that git takes to be renamed since a commit.
    pub(crate) fn moved_since(&self, commit: &str) -> Result<Vec<(String, String)>, Error> {
        let listing =
            self.run(&["diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=R", commit, "--"]);
        let listing = String::from_utf8_lossy(&listing.map_err(Error::new)?).into_owned();
        let fields: Vec<&str> = listing.split('\0').collect();
        Ok(fields.as_chunks().0.iter().map(|[_, from, to]| (self.under_root(from), self.under_root(to))).collect())
    }

    pub(crate) fn snapshot(&self, commit: &str, largest: u64) -> Result<Snapshot, Error> {
        let listing = self.run(&["ls-tree", "-r", "-z", "-l", "--full-tree", commit]).map_err(Error::new)?;
        let (mut blobs, mut links, mut submodules) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (about, path) in String::from_utf8_lossy(&listing).split('\0').filter_map(|line| line.split_once('\t')) {
            let path = self.under_root(path);
            match about.split_whitespace().collect::<Vec<_>>()[..] {
                ["120000", _, id, _] => _ = links.insert(path, id.to_owned()),
                [_, "blob", id, size] => _ = blobs.insert(path, (id.to_owned(), size.parse().unwrap_or(0))),
                _ => submodules.push(path),
            }
        }
        let storage = self.line(&["config", "--path", "lfs.storage"]).unwrap_or_else(|_| "lfs".into());
        let git_folder = self.top.join(self.line(&["rev-parse", "--git-common-dir"]).map_err(Error::new)?);
        let lfs = git_folder.join(storage).join("objects");
        Ok(Snapshot { repository: self.clone(), blobs, links, submodules, ignored: OnceLock::new(), lfs, largest })
    }
}

/// The files of one commit.
#[derive(Debug)]
pub(crate) struct Snapshot {
    repository: Repository,
    /// The id and size of each.
    blobs: BTreeMap<String, (String, u64)>,
    /// The id of the blob that holds each one's target.
    links: BTreeMap<String, String>,
    submodules: Vec<String>,
    /// What git ignores in the work tree.
    ignored: OnceLock<Ignored>,
    lfs: PathBuf,
    largest: u64,
}

impl Snapshot {
    /// Through the commit's symbolic links, as a checkout of it would go.
    fn real(&self, path: &str) -> Option<String> {
        const MOST_LINKS: usize = 16;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            path = self.repository.under_root(&tidy(&format!("{}/{path}", self.repository.prefix)));
            let Some((link, id)) = self.links.iter().find(|(link, _)| is_under(&path, link)) else { return Some(path) };
            let target = self.repository.line(&["cat-file", "blob", id]).ok().filter(|to| !to.starts_with('/'))?;
            path = format!("{link}/../{target}{}", &path[link.len()..]);
        }
        None
    }

    fn blob(&self, path: &str) -> Option<&(String, u64)> {
        self.blobs.get(path).or_else(|| self.blobs.get(&self.real(path)?))
    }

    /// `above` are the real folders on the way here, which a link must not lead back to.
    fn list(&self, path: &str, above: &[&str], files: &mut Vec<String>) {
        let Some(real) = self.real(path).filter(|real| !above.iter().any(|folder| is_under(folder, real))) else {
            return;
        };
        let shown = |other: &String| {
            let rest = other.get(real.len()..).filter(|_| is_under(other, &real))?;
            (!rest.split('/').any(|step| step.starts_with('.'))).then(|| tidy(&format!("{path}/{rest}")))
        };
        files.extend(self.blobs.keys().filter_map(shown));
        for link in self.links.keys().filter_map(shown) {
            self.list(&link, &[above, &[real.as_str()]].concat(), files);
        }
    }

    /// No commit has such a folder, and the config of any commit may still name it.
    fn is_ignored_folder(&self, path: &str) -> bool {
        self.repository.top.join(&self.repository.prefix).join(path).is_dir()
            && self.ignored.get_or_init(|| Ignored::of(Some(&self.repository))).covers_all_in(path)
    }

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
        let &(_, size) = self.blob(path).ok_or(FileError::Missing)?;
        if size > self.largest {
            return Err(FileError::TooLarge(size));
        }
        let bytes = self.read(path).map_err(FileError::Unreadable)?;
        Ok(File::new(path, model::is_lfs_pointer(&bytes).then(|| self.lfs_object(&bytes)).flatten().unwrap_or(bytes)))
    }
}

impl Shelf for Snapshot {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let (id, _) = self.blob(path).ok_or("that commit does not have it")?;
        self.repository.run(&["cat-file", "blob", id])
    }

    fn exists(&self, path: &str) -> bool {
        let holds = |path: String| {
            let mut alike = self.blobs.range(path.clone()..).take_while(|(other, _)| other.starts_with(&path));
            alike.any(|(other, _)| is_under(other, &path))
        };
        self.real(path).is_some_and(holds) || self.gap(path).is_some()
    }

    fn files(&self, path: &str) -> Vec<String> {
        let mut files = Vec::new();
        self.list(path, &[], &mut files);
        files.sort();
        files
    }

    fn gap(&self, path: &str) -> Option<String> {
        let real = self.real(path)?;
        match self.submodules.iter().find(|module| is_under(module, &real) || is_under(&real, module)) {
            Some(module) => Some(format!("{module} is a submodule, whose files are not in that commit")),
            None => self.is_ignored_folder(&real).then(|| format!("git ignores {real}, so it is not in that commit")),
        }
    }
}
