//! The files of the work tree. Nothing outside the project root is opened for a model.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use model::{File, FileError, Resolver};

use super::{FileSource, Ignored, Repository};
use crate::parallel::lock_mutex;
use crate::paths::{self, file_name, relative};

/// Files that several models share are kept in memory up to this much.
const MOST_KEPT_BYTES: usize = 128 << 20;
const LARGEST_SETTINGS_FILE: u64 = 64 << 20;

/// The entries of a folder, by name.
type Listing = Arc<BTreeMap<String, Option<fs::FileType>>>;

/// One run's view of the files. It remembers what it has seen, so a run that writes takes a new one afterwards.
#[derive(Debug)]
pub(crate) struct Disk {
    root: PathBuf,
    repository: Option<Repository>,
    largest_file: u64,
    /// Files from elsewhere that are read in place of these paths.
    stand_ins: BTreeMap<String, PathBuf>,
    listings: Mutex<HashMap<String, Listing>>,
    ignored: OnceLock<Ignored>,
    shared: Mutex<SharedFiles>,
    lfs_pointers: Mutex<BTreeSet<String>>,
}

/// A file is kept in memory from the second time that it is opened.
#[derive(Debug, Default)]
struct SharedFiles {
    opened: HashSet<String>,
    kept: HashMap<String, File>,
    kept_bytes: usize,
}

impl Disk {
    pub(crate) fn new(root: &Path, repository: Option<&Repository>, largest_file: u64) -> Self {
        Self {
            root: root.into(),
            repository: repository.cloned(),
            largest_file,
            stand_ins: BTreeMap::new(),
            listings: Mutex::default(),
            ignored: OnceLock::new(),
            shared: Mutex::default(),
            lfs_pointers: Mutex::default(),
        }
    }

    /// Reads `file` in place of the model at `path`, and the side files that lie beside it in place of the model's.
    pub(crate) fn add_stand_in(&mut self, path: &str, file: &Path, limits: &model::Limits) {
        self.stand_ins.insert(path.into(), file.into());
        let folder = paths::parent(path);
        for side_file in self.files_named_by(path, limits) {
            if paths::is_under(&side_file, folder) {
                let beside = file.with_file_name(side_file[folder.len()..].trim_start_matches('/'));
                if beside.is_file() {
                    self.stand_ins.insert(side_file, beside);
                }
            }
        }
        self.shared = Mutex::default();
    }

    fn stand_in(&self, path: &str) -> Option<&Path> {
        self.stand_ins.get(path).map(PathBuf::as_path)
    }

    /// The buffers and textures that a model names. A model that cannot be opened names none.
    pub(crate) fn files_named_by(&self, model: &str, limits: &model::Limits) -> Vec<String> {
        match self.open(model) {
            Ok(file) => model::named_files_with(&file, self, limits),
            Err(_) => Vec::new(),
        }
    }

    pub(crate) fn note_lfs_pointer(&self, path: &str) {
        lock_mutex(&self.lfs_pointers).insert(path.into());
    }

    /// The files that were opened so far, and were Git LFS pointers.
    pub(crate) fn lfs_pointers(&self) -> BTreeSet<String> {
        lock_mutex(&self.lfs_pointers).clone()
    }

    pub(crate) fn ignored(&self) -> &Ignored {
        self.ignored.get_or_init(|| Ignored::of(self.repository.as_ref()))
    }

    /// The real place of a path that the config names. It must exist, and must not leave the repository.
    pub(crate) fn real_path(&self, path: &str) -> Result<PathBuf, String> {
        let real = match self.root.join(path).canonicalize() {
            Ok(real) => real,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err("it does not exist".into()),
            Err(error) => return Err(error.kind().to_string()),
        };
        if self.repository.as_ref().is_some_and(|repository| !real.starts_with(&repository.top)) {
            return Err("it is outside the repository".into());
        }
        Ok(real)
    }

    fn listing(&self, folder: &str) -> Listing {
        let mut listings = lock_mutex(&self.listings);
        let listing = listings.entry(folder.into()).or_insert_with(|| {
            let mut names = BTreeMap::new();
            for entry in fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten() {
                names.insert(entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok());
            }
            Arc::new(names)
        });
        Arc::clone(listing)
    }

    /// Refuses a path in the wrong letter case, on every file system, and a link out of the project.
    fn check_path(&self, path: &str) -> Result<(), FileError> {
        let mut real = String::new();
        for step in path.split('/') {
            let listing = self.listing(&real);
            let listed = listing.get_key_value(step).or_else(|| {
                let lowercase = step.to_lowercase();
                listing.iter().find(|(name, _)| name.to_lowercase() == lowercase)
            });
            if !real.is_empty() {
                real.push('/');
            }
            // A name that is not listed may still open, where the file system composes accents in its own way.
            real.push_str(listed.map_or(step, |(name, _)| name));
            let may_be_link = listed.is_none_or(|(_, kind)| kind.is_none_or(|kind| kind.is_symlink()));
            if may_be_link {
                let target = self.root.join(&real).canonicalize().map_err(|_| FileError::Missing)?;
                if !target.starts_with(&self.root) {
                    return Err(FileError::Outside);
                }
            }
        }
        if real == path { Ok(()) } else { Err(FileError::WrongCase(real)) }
    }
}

impl Resolver for Disk {
    fn open(&self, path: &str) -> Result<File, FileError> {
        if let Some(file) = lock_mutex(&self.shared).kept.get(path) {
            return Ok(file.clone());
        }
        if self.stand_in(path).is_none() {
            self.check_path(path)?;
        }
        let file = self.open_walked(path)?;
        let mut shared = lock_mutex(&self.shared);
        let is_first_time = shared.opened.insert(path.into());
        if !is_first_time && shared.kept_bytes + file.bytes.len() <= MOST_KEPT_BYTES {
            shared.kept_bytes += file.bytes.len();
            shared.kept.insert(path.into(), file.clone());
        }
        Ok(file)
    }
}

impl FileSource for Disk {
    fn open_walked(&self, path: &str) -> Result<File, FileError> {
        let bytes = match self.stand_in(path) {
            Some(file) => read_up_to(file, self.largest_file)?,
            None => read_up_to(&self.root.join(path), self.largest_file)?,
        };
        if model::is_lfs_pointer(&bytes) {
            self.note_lfs_pointer(path);
        }
        Ok(File::new(path, bytes))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        read_up_to(&self.real_path(path)?, LARGEST_SETTINGS_FILE).map_err(|error| match error {
            FileError::Unreadable(cause) => cause,
            FileError::TooLarge(_) => "it is over 64 MiB".into(),
            _ => "it does not exist".into(),
        })
    }

    fn exists(&self, path: &str) -> bool {
        self.stand_in(path).is_some() || self.root.join(path).symlink_metadata().is_ok()
    }

    /// A folder that cannot be entered is listed as a file, so that reading it says why.
    fn files(&self, path: &str) -> Vec<String> {
        let start = self.root.join(path);
        let mut files = Vec::new();
        let mut entries = walkdir::WalkDir::new(&start).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let full = match &entry {
                Ok(entry) => Some(entry.path()),
                Err(error) if error.loop_ancestor().is_some() => None,
                Err(error) => error.path().filter(|full| full.symlink_metadata().is_ok()),
            };
            let Some(inner) = full.and_then(|full| relative(full, &start)) else { continue };
            let is_hidden = file_name(&inner).starts_with('.');
            let name = paths::join(path, &inner);
            if entry.is_ok_and(|entry| entry.file_type().is_dir()) {
                if !is_hidden && self.real_path(&name).is_ok() {
                    continue;
                }
                entries.skip_current_dir();
            }
            if !is_hidden {
                files.push(name);
            }
        }
        files.sort();
        files
    }

    fn why_incomplete(&self, path: &str) -> Option<String> {
        let closed = self.files(path).into_iter().find(|name| self.root.join(name).is_dir())?;
        Some(format!("{closed} is unreadable, or outside the repository"))
    }
}

fn read_up_to(path: &Path, largest: u64) -> Result<Vec<u8>, FileError> {
    let not_a_file = || FileError::Unreadable("it is not a file".into());
    let file = match open_without_waiting(path) {
        Ok(file) => file,
        Err(_) if path.exists() && !path.is_file() => return Err(not_a_file()),
        Err(error) => return Err(file_error(error)),
    };
    let metadata = file.metadata().map_err(file_error)?;
    if !metadata.is_file() {
        return Err(not_a_file());
    }
    if metadata.len() > largest {
        return Err(FileError::TooLarge(metadata.len()));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes).map_err(file_error)?;
    Ok(bytes)
}

/// Opening a pipe would otherwise wait for ever.
fn open_without_waiting(path: &Path) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path)
}

fn file_error(error: io::Error) -> FileError {
    match error.kind() {
        io::ErrorKind::NotFound => FileError::Missing,
        kind => FileError::Unreadable(kind.to_string()),
    }
}
