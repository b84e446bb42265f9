//! The hidden folder that holds the cache, and the lock that writers take.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::write::write_disposable;
use crate::error::Error;

pub(crate) const STATE_FOLDER: &str = ".pipeline-cache";

/// Makes the folder if need be. It tells git to ignore all that is in it.
pub(crate) fn make_state_folder(root: &Path) -> io::Result<PathBuf> {
    let folder = root.join(STATE_FOLDER);
    if folder.is_symlink() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    let ignore_file = folder.join(".gitignore");
    if !ignore_file.exists() {
        write_disposable(&ignore_file, b"*\n")?;
    }
    Ok(folder)
}

/// Waits until no other run is writing the project's files. The lock is held until the result is dropped.
pub(crate) fn lock_project(root: &Path) -> Result<fs::File, Error> {
    open_and_lock(root).map_err(|error| Error::new(format!("{STATE_FOLDER} cannot be written: {}", error.kind())))
}

fn open_and_lock(root: &Path) -> io::Result<fs::File> {
    let path = make_state_folder(root)?.join("turn");
    let file = fs::File::create_new(&path).or_else(|_| fs::File::open(&path))?;
    file.lock()?;
    Ok(file)
}
