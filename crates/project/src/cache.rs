//! The facts of earlier runs, in a few packed files. Whatever goes wrong with them is only a miss.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use model::Resolver;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Project;
use crate::disk::{self, Disk, STATE, guard};
use crate::examine::Facts;

const PACKS: usize = 16;
const LARGEST_PACK: usize = 16 << 20;
/// Enough for a model to be warm on a few branches or profiles at once.
const RECORDS_A_PATH: usize = 4;

type Hash = [u8; 32];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    /// Over the model's own bytes, its options and its host's path.
    key: Hash,
    /// The other files that were read for it.
    files: Vec<(String, Hash)>,
    /// [`Facts`], left packed until they are wanted.
    facts: Vec<u8>,
}

/// For each path, its records with the newest first.
type Pack = BTreeMap<String, Vec<Record>>;

pub(crate) struct Cache<'a> {
    project: &'a Project,
    disk: &'a Disk,
    /// The program's own hash, which keys each pack's checksum.
    program: Hash,
    packs: [OnceLock<Pack>; PACKS],
    added: Mutex<Vec<(String, Record)>>,
    hashes: Mutex<HashMap<String, Option<Hash>>>,
}

fn pack_of(path: &str) -> usize {
    path.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) as usize % PACKS
}

impl<'a> Cache<'a> {
    /// A cache that git tracks came with a commit, and could hold any verdict that its author liked.
    pub(crate) fn open(project: &'a Project, disk: &'a Disk) -> Option<Self> {
        static PROGRAM: OnceLock<Option<Hash>> = OnceLock::new();
        let folder = project.root.join(STATE);
        let is_suspect = || {
            folder.is_symlink()
                || (folder.exists() && project.repository.as_ref().is_some_and(|git| git.may_track(STATE)))
        };
        let hash_program = || {
            Some(
                blake3::Hasher::new()
                    .update_reader(std::fs::File::open(std::env::current_exe().ok()?).ok()?)
                    .ok()?
                    .finalize()
                    .into(),
            )
        };
        project.name.as_ref()?;
        let (is_suspect, program) = rayon::join(is_suspect, || *PROGRAM.get_or_init(hash_program));
        Some(Self {
            project,
            disk,
            program: program.filter(|_| !is_suspect)?,
            packs: Default::default(),
            added: Mutex::default(),
            hashes: Mutex::default(),
        })
    }

    fn file(&self, pack: usize) -> PathBuf {
        self.project.root.join(STATE).join(format!("facts-{pack:x}"))
    }

    fn load(&self, pack: usize) -> Option<Pack> {
        let file = self.file(pack);
        file.symlink_metadata().ok().filter(|about| about.is_file() && about.len() <= 2 * LARGEST_PACK as u64)?;
        let bytes = std::fs::read(file).ok()?;
        let (checksum, body) = bytes.split_first_chunk::<32>()?;
        postcard::from_bytes(Some(body).filter(|body| blake3::keyed_hash(&self.program, body) == *checksum)?).ok()
    }

    fn pack(&self, pack: usize) -> &Pack {
        self.packs[pack].get_or_init(|| self.load(pack).unwrap_or_default())
    }

    fn hash_of(&self, path: &str) -> Option<Hash> {
        let known = guard(&self.hashes).get(path).copied();
        known.unwrap_or_else(|| {
            let hash = self.disk.open(path).ok().map(|file| file.hash.into());
            guard(&self.hashes).insert(path.into(), hash);
            hash
        })
    }

    pub(crate) fn get(&self, path: &str, key: blake3::Hash) -> Option<Facts> {
        let is_current = |record: &&Record| {
            key == record.key && record.files.iter().all(|(path, hash)| self.hash_of(path) == Some(*hash))
        };
        postcard::from_bytes(&self.pack(pack_of(path)).get(path)?.iter().find(is_current)?.facts).ok()
    }

    pub(crate) fn put<'f>(
        &self,
        path: &str,
        key: blake3::Hash,
        files: impl Iterator<Item = &'f (String, blake3::Hash)>,
        facts: &Facts,
    ) {
        let Ok(facts) = postcard::to_stdvec(facts) else { return };
        let record = Record {
            key: key.into(),
            files: files.map(|(path, hash)| (path.clone(), (*hash).into())).collect(),
            facts,
        };
        guard(&self.added).push((path.into(), record));
    }

    /// Each pack is replaced whole, so of two runs at once the later wins, and the other's records are only misses.
    pub(crate) fn save(self, is_model: impl Fn(&str) -> bool + Sync) {
        let mut added: BTreeMap<usize, Vec<(String, Record)>> = BTreeMap::new();
        guard(&self.added)
            .drain(..)
            .for_each(|(path, record)| added.entry(pack_of(&path)).or_default().push((path, record)));
        if added.is_empty() || disk::state_folder(&self.project.root).is_err() {
            return;
        }
        added.into_par_iter().for_each(|(index, added)| {
            let mut pack = self.load(index).unwrap_or_default();
            for (path, record) in added {
                let records = pack.entry(path).or_default();
                records.retain(|old| (old.key, &old.files) != (record.key, &record.files));
                records.insert(0, record);
                records.truncate(RECORDS_A_PATH);
            }
            let mut room = LARGEST_PACK;
            pack.retain(|path, records| {
                let size = |record: &Record| {
                    64 + record.facts.len() + record.files.iter().map(|(path, _)| path.len() + 40).sum::<usize>()
                };
                let left =
                    room.checked_sub(path.len() + records.iter().map(size).sum::<usize>()).filter(|_| is_model(path));
                left.map(|left| room = left).is_some()
            });
            if let Ok(body) = postcard::to_stdvec(&pack) {
                // A read-only or full disk costs the next run its head start, and nothing more.
                _ = disk::replace(
                    &self.file(index),
                    &[blake3::keyed_hash(&self.program, &body).as_bytes(), body.as_slice()].concat(),
                    false,
                );
            }
        });
    }
}
