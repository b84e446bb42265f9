//! Replaces files so that a reader, or a crash, sees all of the old content or all of the new.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::error::Error;
use crate::parallel::lock_mutex;
use crate::paths::resolve_links;

const TEMPORARY_PREFIX: &str = ".pipeline-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// A writer locks its temporary file before the first byte. An empty one that is younger than this may be in use.
const LOCKING_TIME: Duration = Duration::from_secs(60);

/// New content that is whole on the disk, and has not yet taken the old file's place.
#[derive(Debug)]
pub(crate) struct StagedFile {
    temporary: NamedTempFile,
    /// With its links followed, so that a link stays a link.
    target: PathBuf,
    name: String,
}

impl StagedFile {
    /// `name` is what an error calls the file.
    pub(crate) fn new(path: &Path, name: &str, bytes: &[u8]) -> Result<Self, Error> {
        refuse_read_only(path, name)?;
        let target = resolve_links(path);
        let temporary = write_temporary(&target, bytes).map_err(|error| write_error(name, &error))?;
        temporary.as_file().sync_all().map_err(|error| write_error(name, &error))?;
        Ok(Self { temporary, target, name: name.into() })
    }

    pub(crate) fn replace(self) -> Result<(), Error> {
        match self.temporary.persist(&self.target) {
            Ok(_) => Ok(()),
            Err(failure) => Err(write_error(&self.name, &failure.error)),
        }
    }

    /// Fails if the file is there already.
    pub(crate) fn create(self) -> Result<(), Error> {
        match self.temporary.persist_noclobber(&self.target) {
            Ok(_) => Ok(()),
            Err(failure) => Err(write_error(&self.name, &failure.error)),
        }
    }
}

/// Keeps the file's mode, and writes through a symbolic link. A file that already has these bytes is left alone.
pub(crate) fn write_atomically(path: &Path, name: &str, bytes: &[u8]) -> Result<(), Error> {
    if has_content(path, bytes) {
        remove_stale_temporaries(&resolve_links(path));
        return Ok(());
    }
    StagedFile::new(path, name, bytes)?.replace()
}

pub(crate) fn has_content(path: &Path, bytes: &[u8]) -> bool {
    let is_same_size = path.metadata().is_ok_and(|old| old.is_file() && old.len() == bytes.len() as u64);
    is_same_size && fs::read(path).is_ok_and(|old| old == bytes)
}

/// For a file that the user named, which may be a device or a pipe such as `/dev/stdout`.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let name = path.display().to_string();
    if is_stream(path) {
        return fs::write(path, bytes).map_err(|error| write_error(&name, &error));
    }
    StagedFile::new(path, &name, bytes)?.replace()
}

pub(crate) fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|device| path.starts_with(device));
    is_descriptor || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// For the cache and other files that can be made again. It follows no link, and does not wait for the disk.
pub(crate) fn write_disposable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_temporary(path, bytes)?.persist(path)?;
    Ok(())
}

/// A rename would replace a read-only file without complaint, and Perforce would never see the change.
pub(crate) fn refuse_read_only(path: &Path, name: &str) -> Result<(), Error> {
    if path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().readonly()) {
        return Err(Error::with_help(
            format!("{name} is read-only, so it was left as it is"),
            "check it out or lock it in your version control, as with `p4 edit` or `git lfs lock`",
        ));
    }
    Ok(())
}

fn write_error(name: &str, error: &io::Error) -> Error {
    Error::new(format!("{name} cannot be written: {}", error.kind()))
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

fn write_temporary(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = folder_of(target);
    fs::create_dir_all(folder)?;
    remove_stale_temporaries(target);
    // `create_new` gives a new file the usual permissions, where `tempfile` would make it private.
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(folder, |path| fs::File::create_new(path))?;
    // Where the file system has no locks, `remove_stale_temporaries` gets none either, and removes nothing.
    _ = temporary.as_file().try_lock();
    if let Ok(old) = target.symlink_metadata()
        && old.is_file()
    {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.write_all(bytes)?;
    Ok(temporary)
}

/// Removes what killed runs left beside a file. Each folder is looked at once in a process.
pub(crate) fn remove_stale_temporaries(beside: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let folder = folder_of(beside);
    if !lock_mutex(&SWEPT).insert(folder.into()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_stale_temporary(&entry) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_stale_temporary(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let name = name.to_string_lossy();
    if !name.starts_with(TEMPORARY_PREFIX) || !name.ends_with(TEMPORARY_SUFFIX) {
        return false;
    }
    let Ok(metadata) = entry.metadata() else { return false };
    let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LOCKING_TIME));
    metadata.is_file()
        && (metadata.len() > 0 || is_old)
        && fs::File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
}
