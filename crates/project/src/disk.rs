//! The project's files. Nothing outside its root is opened for a model.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use model::{File, FileError, Limits, Resolver};

use crate::Error;
use crate::config::Shelf;
use crate::config::values::tidy;
use crate::git::Repository;
use crate::ignored::Ignored;

/// The folder of the cache and of the lock that writers take.
pub(crate) const STATE: &str = ".pipeline-cache";
/// Files that several models share are kept in memory up to this much.
const MOST_KEPT_BYTES: usize = 128 << 20;
const LARGEST_SETTINGS_FILE: u64 = 64 << 20;

pub(crate) fn guard<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The names in a folder, and whether each is a symbolic link.
type Listing = Arc<BTreeMap<String, bool>>;

/// One run's view of the files. It remembers what it has seen, so a run that writes takes a new one afterwards.
#[derive(Debug)]
pub(crate) struct Disk {
    root: PathBuf,
    /// The top of the repository, which settings may not leave.
    boundary: Option<PathBuf>,
    largest: u64,
    listings: Mutex<HashMap<String, Listing>>,
    ignored: OnceLock<Ignored>,
    /// Each file that has been asked for, with its content if it was asked for again; and the size of those.
    kept: Mutex<(HashMap<String, Option<File>>, usize)>,
}

impl Disk {
    pub(crate) fn new(root: &Path, boundary: Option<&Path>, largest: u64) -> Self {
        Self {
            root: root.into(),
            boundary: boundary.map(Into::into),
            largest,
            listings: Mutex::default(),
            ignored: OnceLock::new(),
            kept: Mutex::default(),
        }
    }

    /// For a path that the walk has found to be a plain file.
    pub(crate) fn open_walked(&self, path: &str) -> Result<File, FileError> {
        read_up_to(&self.root.join(path), self.largest).map(|bytes| File::new(path, bytes))
    }

    /// The buffers and pictures that a model names. One that cannot be opened names none.
    pub(crate) fn files_named_by(&self, model: &str, limits: &Limits) -> Vec<String> {
        self.open(model).map(|file| model::named_files(&file, limits)).unwrap_or_default()
    }

    /// Whether git ignores a path, but not the whole of a folder that it is in.
    pub(crate) fn is_ignored_within(&self, folder: &str, path: &str) -> bool {
        let ignored = self.ignored.get_or_init(|| Ignored::of(Repository::around(&self.root).as_ref()));
        ignored.covers(path) && !ignored.covers_all_in(folder)
    }

    fn listing(&self, folder: &str) -> Listing {
        let read = || {
            let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            let entry = |entry: fs::DirEntry| {
                (
                    entry.file_name().to_string_lossy().into_owned(),
                    entry.file_type().is_ok_and(|kind| kind.is_symlink()),
                )
            };
            Arc::new(entries.map(entry).collect())
        };
        Arc::clone(guard(&self.listings).entry(folder.into()).or_insert_with(read))
    }

    /// Goes by the listings, so that letter case counts on every file system.
    fn vet(&self, path: &str) -> Result<(), FileError> {
        let mut real = String::new();
        for step in path.split('/') {
            let listing = self.listing(&real);
            let alike = || listing.iter().find(|(name, _)| name.to_lowercase() == step.to_lowercase());
            // A name that is not listed may still open, where the file system composes accents in its own way.
            let (name, is_link) =
                listing.get_key_value(step).or_else(alike).map_or((step, true), |(name, &is_link)| (name, is_link));
            real = if real.is_empty() { name.into() } else { format!("{real}/{name}") };
            if is_link && !self.root.join(&real).canonicalize().map_err(|_| FileError::Missing)?.starts_with(&self.root)
            {
                return Err(FileError::Outside);
            }
        }
        if real == path { Ok(()) } else { Err(FileError::WrongCase(real)) }
    }
}

impl Resolver for Disk {
    fn open(&self, path: &str) -> Result<File, FileError> {
        let earlier = guard(&self.kept).0.get(path).cloned();
        if let Some(Some(file)) = earlier {
            return Ok(file);
        }
        self.vet(path)?;
        let file = self.open_walked(path)?;
        let mut kept = guard(&self.kept);
        let keep = earlier.is_some() && kept.1 + file.bytes.len() <= MOST_KEPT_BYTES;
        kept.1 += if keep { file.bytes.len() } else { 0 };
        kept.0.insert(path.into(), keep.then(|| file.clone()));
        Ok(file)
    }
}

fn read_up_to(path: &Path, largest: u64) -> Result<Vec<u8>, FileError> {
    let failed = |error: io::Error| {
        if error.kind() == io::ErrorKind::NotFound {
            FileError::Missing
        } else {
            FileError::Unreadable(error.kind().to_string())
        }
    };
    // Asked before opening, since opening a pipe would wait for ever.
    let about = fs::metadata(path).map_err(failed)?;
    if !about.is_file() {
        return Err(FileError::Unreadable("it is not a file".into()));
    }
    if about.len() > largest {
        return Err(FileError::TooLarge(about.len()));
    }
    let mut bytes = Vec::with_capacity(about.len() as usize);
    fs::File::open(path).and_then(|file| file.take(about.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

impl Disk {
    /// A path that the config names, once it is known not to leave the repository.
    pub(crate) fn confined(&self, path: &str) -> Result<PathBuf, String> {
        let real = self
            .root
            .join(path)
            .canonicalize()
            .map_err(|error| error.kind().to_string().replace("entity not found", "it does not exist"))?;
        if self.boundary.as_ref().is_some_and(|top| !real.starts_with(top)) {
            Err("it is outside the repository".into())
        } else {
            Ok(real)
        }
    }
}

impl Shelf for Disk {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        read_up_to(&self.confined(path)?, LARGEST_SETTINGS_FILE).map_err(|error| match error {
            FileError::Unreadable(cause) => cause,
            FileError::TooLarge(_) => "it is over 64 MiB".into(),
            _ => "it does not exist".into(),
        })
    }

    fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    fn files(&self, path: &str) -> Vec<String> {
        let start = self.root.join(path);
        let name = |full: &Path| Some(tidy(&format!("{path}/{}", relative(full, &start)?)));
        let is_hidden =
            |name: &str| name != tidy(path) && name.rsplit('/').next().is_some_and(|last| last.starts_with('.'));
        let mut files = Vec::new();
        let mut entries = walkdir::WalkDir::new(&start).follow_links(true).into_iter();
        // What cannot be entered is listed as a file, so that reading it says why, and it is not passed over.
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    let Some(name) = name(entry.path()) else { continue };
                    if is_hidden(&name) || self.confined(&name).is_err() {
                        entries.skip_current_dir();
                        files.push(name);
                    }
                }
                Ok(entry) => files.extend(name(entry.path())),
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => files.extend(error.path().filter(|full| full.symlink_metadata().is_ok()).and_then(name)),
            }
        }
        files.retain(|name| !is_hidden(name));
        files.sort();
        files
    }

    fn gap(&self, path: &str) -> Option<String> {
        let is_shut = |name: &String| self.root.join(name).is_dir();
        self.files(path)
            .into_iter()
            .find(is_shut)
            .map(|name| format!("{name} is unreadable, or outside the repository"))
    }
}

/// A path under a folder, with `/`.
pub(crate) fn relative(path: &Path, folder: &Path) -> Option<String> {
    // The walk asks for every file, and parsing a path into steps is slow.
    let plainly = || path.to_str()?.strip_prefix(folder.to_str()?)?.strip_prefix('/');
    if let Some(rest) = plainly().filter(|rest| cfg!(unix) && !rest.split('/').any(|step| ["", "."].contains(&step))) {
        return Some(rest.into());
    }
    let steps: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|step| step.to_string_lossy()).collect();
    Some(steps.join("/"))
}

/// Replaces a file so that a reader, or a crash, sees all of the old content or all of the new.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes, true)
        .map_err(|error| Error::new(format!("{} cannot be written: {}", path.display(), error.kind())))
}

/// For a file that the user named, which may be a device or a pipe such as `/dev/stdout`.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if path.starts_with("/dev") || path.metadata().is_ok_and(|about| !about.is_file()) {
        return fs::write(path, bytes)
            .map_err(|error| Error::new(format!("{} cannot be written: {}", path.display(), error.kind())));
    }
    write_atomically(path, bytes)
}

pub(crate) fn replace(path: &Path, bytes: &[u8], must_last: bool) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A plain `create`, so that the file gets the permissions of any other.
    let mut new = tempfile::Builder::new().prefix(".pipeline-").make_in(folder, |path| fs::File::create_new(path))?;
    new.write_all(bytes)?;
    if must_last {
        new.as_file().sync_all()?;
    }
    new.persist(path).map(drop).map_err(|error| error.error)
}

/// The place of a file that the project writes, once no symbolic link is known to lead it out of the root.
pub(crate) fn writable(root: &Path, path: &str) -> Result<PathBuf, Error> {
    let full = root.join(path);
    let is_inside = full
        .ancestors()
        .skip(1)
        .find_map(|folder| folder.canonicalize().ok())
        .is_some_and(|real| real.starts_with(root));
    if is_inside { Ok(full) } else { Err(Error::new(format!("{path} is behind a symbolic link out of the project"))) }
}

/// Makes the state folder, which ignores itself in git.
pub(crate) fn state_folder(root: &Path) -> io::Result<PathBuf> {
    let folder = root.join(STATE);
    if folder.is_symlink() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    if !folder.join(".gitignore").exists() {
        replace(&folder.join(".gitignore"), b"*\n", false)?;
    }
    Ok(folder)
}

/// Waits until no other run is writing the project's files. The turn ends when the result is dropped.
pub(crate) fn take_turn(root: &Path) -> Result<fs::File, Error> {
    let take = || {
        let path = state_folder(root)?.join("turn");
        let file = fs::File::create_new(&path).or_else(|_| fs::File::open(&path))?;
        file.lock().map(|()| file)
    };
    take().map_err(|error| Error::new(format!("{STATE} cannot be written: {}", error.kind())))
}
