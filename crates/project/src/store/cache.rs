//! The facts of earlier runs, in a few packed files. Whatever goes wrong with them is only a miss.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::program::{program_hash, remember_program_hash};
use super::{Facts, FileHash};
use crate::fs::state::{STATE_FOLDER, make_state_folder};
use crate::fs::write::write_disposable;
use crate::fs::{FileSource, Repository};
use crate::parallel::lock_mutex;

const PACK_COUNT: usize = 16;
const LARGEST_PACK: usize = 16 << 20;
/// Enough for a model to be warm on a few branches or profiles at once.
const RECORDS_PER_PATH: usize = 4;
/// More than a hash and its lengths take in a pack.
const BYTES_PER_HASH: usize = 48;

type Hash = [u8; 32];

/// For each path, its records with the newest first.
type Pack = BTreeMap<String, Vec<Record>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    /// The hash of the model's own bytes and of its options.
    key: Hash,
    /// The other files that were read for it.
    files: Vec<FileHash>,
    /// [`Facts`], left packed until they are wanted.
    #[serde(with = "serde_bytes")]
    facts: Vec<u8>,
}

impl Record {
    fn size(&self) -> usize {
        let files: usize = self.files.iter().map(|file| file.path.len() + BYTES_PER_HASH).sum();
        BYTES_PER_HASH + self.facts.len() + files
    }
}

pub(crate) struct Cache<'a> {
    root: &'a Path,
    files: &'a dyn FileSource,
    /// It keys each pack's checksum, so another program finds every pack damaged.
    program_hash: Hash,
    packs: [OnceLock<Pack>; PACK_COUNT],
    new_records: [Mutex<Vec<(String, Record)>>; PACK_COUNT],
    file_hashes: Mutex<HashMap<String, Option<Hash>>>,
}

impl<'a> Cache<'a> {
    /// `None` where the cache cannot be trusted.
    pub(crate) fn open(root: &'a Path, repository: Option<&Repository>, files: &'a dyn FileSource) -> Option<Self> {
        let (is_suspect, program_hash) = rayon::join(|| is_suspect(root, repository), || program_hash(root));
        if is_suspect {
            return None;
        }
        Some(Self {
            root,
            files,
            program_hash: program_hash?,
            packs: Default::default(),
            new_records: Default::default(),
            file_hashes: Mutex::default(),
        })
    }

    /// Each pack is otherwise read when it is first needed.
    pub(crate) fn read_ahead(&self) {
        (0..PACK_COUNT).into_par_iter().for_each(|index| _ = self.pack(index));
    }

    fn pack(&self, index: usize) -> &Pack {
        self.packs[index].get_or_init(|| self.read_pack(index).unwrap_or_default())
    }

    /// The facts stored under this key, if every other file that was read for them is unchanged.
    pub(crate) fn get(&self, path: &str, key: blake3::Hash) -> Option<Facts> {
        for record in self.pack(pack_index(path)).get(path)? {
            if key == record.key && record.files.iter().all(|file| self.hash_of(&file.path) == file.hash) {
                return postcard::from_bytes(&record.facts).ok();
            }
        }
        None
    }

    pub(crate) fn put(&self, path: &str, key: blake3::Hash, files: Vec<FileHash>, facts: &Facts) {
        let Ok(facts) = postcard::to_stdvec(facts) else { return };
        let record = Record { key: key.into(), files, facts };
        lock_mutex(&self.new_records[pack_index(path)]).push((path.into(), record));
    }

    /// Each pack is replaced whole. Of two runs at once the later wins, and the other's records are only misses.
    pub(crate) fn save(self, is_model: impl Fn(&str) -> bool + Sync) {
        let changed: Vec<usize> =
            (0..PACK_COUNT).filter(|&index| !lock_mutex(&self.new_records[index]).is_empty()).collect();
        if changed.is_empty() || make_state_folder(self.root).is_err() {
            return;
        }
        remember_program_hash(self.root);
        changed.into_par_iter().for_each(|index| {
            let mut pack = self.read_pack(index).unwrap_or_default();
            for (path, record) in lock_mutex(&self.new_records[index]).drain(..) {
                let records = pack.entry(path).or_default();
                records.retain(|old| old.key != record.key || old.files != record.files);
                records.insert(0, record);
                records.truncate(RECORDS_PER_PATH);
            }
            pack.retain(|path, _| is_model(path));
            shrink_to_limit(&mut pack);
            self.write_pack(index, &pack);
        });
    }

    fn hash_of(&self, path: &str) -> Option<Hash> {
        if let Some(known) = lock_mutex(&self.file_hashes).get(path) {
            return *known;
        }
        let hash = self.files.open(path).ok().map(|file| file.hash.into());
        lock_mutex(&self.file_hashes).insert(path.into(), hash);
        hash
    }

    fn pack_file(&self, index: usize) -> PathBuf {
        self.root.join(STATE_FOLDER).join(format!("facts-{index:x}"))
    }

    fn read_pack(&self, index: usize) -> Option<Pack> {
        let file = self.pack_file(index);
        let metadata = file.symlink_metadata().ok()?;
        if !metadata.is_file() || metadata.len() > 2 * LARGEST_PACK as u64 {
            return None;
        }
        let bytes = std::fs::read(file).ok()?;
        let (checksum, body) = bytes.split_first_chunk::<32>()?;
        if blake3::keyed_hash(&self.program_hash, body) != *checksum {
            return None;
        }
        postcard::from_bytes(body).ok()
    }

    fn write_pack(&self, index: usize, pack: &Pack) {
        let Ok(body) = postcard::to_stdvec(pack) else { return };
        let checksum = blake3::keyed_hash(&self.program_hash, &body);
        // A read-only or full disk costs the next run its head start, and nothing more.
        _ = write_disposable(&self.pack_file(index), &[checksum.as_bytes(), body.as_slice()].concat());
    }
}

/// A cache that git tracks came with a commit, and could hold any verdict that its author liked.
pub(super) fn is_suspect(root: &Path, repository: Option<&Repository>) -> bool {
    let folder = root.join(STATE_FOLDER);
    folder.is_symlink() || (folder.exists() && repository.is_some_and(|git| git.may_track(STATE_FOLDER)))
}

fn pack_index(path: &str) -> usize {
    usize::from(blake3::hash(path.as_bytes()).as_bytes()[0]) % PACK_COUNT
}

fn shrink_to_limit(pack: &mut Pack) {
    let mut total = 0;
    pack.retain(|path, records| {
        let size = path.len() + records.iter().map(Record::size).sum::<usize>();
        let fits = total + size <= LARGEST_PACK;
        if fits {
            total += size;
        }
        fits
    });
}
