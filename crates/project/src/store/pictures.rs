//! The pictures of earlier reports, a file for each. Whatever goes wrong with them is only a miss.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::cache::is_suspect;
use super::program::program_hash;
use crate::fs::Repository;
use crate::fs::state::make_state_folder;
use crate::fs::write::write_disposable;
use crate::parallel::lock_mutex;

/// Past this many, those that the last report did not show are removed.
const MOST_KEPT: usize = 1000;

pub struct PictureCache {
    folder: PathBuf,
    program_hash: [u8; 32],
    shown: Mutex<BTreeSet<PathBuf>>,
}

impl PictureCache {
    /// `None` where the cache cannot be trusted or written.
    pub(crate) fn open(root: &Path, repository: Option<&Repository>) -> Option<Self> {
        if is_suspect(root, repository) {
            return None;
        }
        let folder = make_state_folder(root).ok()?.join("pictures");
        (!folder.is_symlink()).then_some(Self { folder, program_hash: program_hash(root)?, shown: Mutex::default() })
    }

    /// `key` holds all that the picture depends on, apart from this program.
    pub fn get_or_draw(&self, key: &str, draw: impl FnOnce() -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        let name = blake3::keyed_hash(&self.program_hash, key.as_bytes());
        let file = self.folder.join(name.to_hex().as_str());
        lock_mutex(&self.shown).insert(file.clone());
        let checksum = |picture: &[u8]| blake3::keyed_hash(name.as_bytes(), picture);
        if file.is_file()
            && let Ok(bytes) = std::fs::read(&file)
            && let Some((stored, picture)) = bytes.split_first_chunk::<32>()
            && checksum(picture) == *stored
        {
            return Some(picture.into());
        }
        let picture = draw()?;
        _ = write_disposable(&file, &[checksum(&picture).as_bytes(), picture.as_slice()].concat());
        Some(picture)
    }

    pub fn trim(self) {
        let files: Vec<PathBuf> =
            std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        if files.len() > MOST_KEPT {
            let shown = lock_mutex(&self.shown);
            for file in files.iter().filter(|file| !shown.contains(*file)) {
                _ = std::fs::remove_file(file);
            }
        }
    }
}
