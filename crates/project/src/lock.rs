//! The lock: the hash of each model, of its host, and of the step that built it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use model::Resolver;
use rayon::prelude::*;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::check::on_threads;
use crate::config::Shelf;
use crate::config::tree::quoted;
use crate::examine::{Examiner, Loaded};
use crate::plan::Inventory;
use crate::{Error, Project, build, disk, stored, walk};

const REMEDY: &str = "pipeline lock";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Locked {
    pub(crate) blake3: String,
    pub(crate) host: Option<String>,
    pub(crate) host_blake3: Option<String>,
    /// Over the options, recipe revision and inputs of its build step, when that last ran.
    pub(crate) step: Option<String>,
    /// Each file that the step then wrote, by name in the output's folder.
    #[serde(default)]
    pub(crate) wrote: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lock {
    #[serde(default, rename = "version")]
    _version: u32,
    #[serde(default, rename = "file")]
    pub(crate) entries: BTreeMap<String, Locked>,
}

impl Lock {
    pub(crate) fn read(shelf: &dyn Shelf, path: &str) -> Result<Self, Error> {
        stored::source(shelf, path)?.map_or(Ok(Self::default()), |source| stored::parse(&source, REMEDY))
    }

    /// The entry may come from a machine that spells the path's accents the other way.
    pub(crate) fn entry(&self, path: &str) -> Option<&Locked> {
        let respelt =
            || [path.nfc().collect::<String>(), path.nfd().collect()].iter().find_map(|path| self.entries.get(path));
        self.entries.get(path).or_else(|| (!path.is_ascii()).then(respelt).flatten())
    }

    /// Keeps the entries on which both sides of a merge agree, and gives each side's version of the rest.
    fn read_through_conflicts(shelf: &dyn Shelf, path: &str) -> Result<(Self, BTreeMap<String, Vec<Locked>>), Error> {
        let Some(source) = stored::source(shelf, path)?.filter(|source| stored::has_conflict(source)) else {
            return Ok((Self::read(shelf, path)?, BTreeMap::new()));
        };
        let (mut sides, mut writes_to) = ([String::new(), String::new()], [true, true]);
        for line in source.text.split_inclusive('\n') {
            match line.get(..7) {
                Some("<<<<<<<") => writes_to = [true, false],
                Some("|||||||") => writes_to = [false, false],
                Some("=======") => writes_to = [false, true],
                Some(">>>>>>>") => writes_to = [true, true],
                _ => sides
                    .iter_mut()
                    .zip(writes_to)
                    .filter(|(_, writes)| *writes)
                    .for_each(|(side, _)| side.push_str(line)),
            }
        }
        let mut versions: BTreeMap<String, Vec<Locked>> = BTreeMap::new();
        for side in &sides {
            // Entry by entry, since a merge can leave one torn or doubled.
            let mut blocks = side.split("\n[");
            let head = crate::config::tree::decode(path, blocks.next().unwrap_or_default().as_bytes())?;
            stored::parse::<Self>(&head, REMEDY)?;
            for block in blocks {
                let header = format!("[{}\nblake3 = \"\"", block.lines().next().unwrap_or_default());
                let parsed = toml::from_str::<Self>(&format!("[{block}"))
                    .or_else(|_| toml::from_str(&header))
                    .unwrap_or_default();
                parsed.entries.into_iter().for_each(|(path, locked)| versions.entry(path).or_default().push(locked));
            }
        }
        let is_agreed = |all: &Vec<Locked>| all.len() == 2 && all[0] == all[1] && !all[0].blake3.is_empty();
        let (agreed, disputed): (BTreeMap<_, _>, _) = versions.into_iter().partition(|(_, all)| is_agreed(all));
        Ok((
            Self { entries: agreed.into_iter().map(|(path, all)| (path, all[0].clone())).collect(), ..Self::default() },
            disputed,
        ))
    }

    pub(crate) fn write(&self, project: &Project) -> Result<(), Error> {
        let entry = |(path, locked): (&String, &Locked)| {
            let keys = [
                ("blake3", Some(&locked.blake3)),
                ("host", locked.host.as_ref()),
                ("host_blake3", locked.host_blake3.as_ref()),
                ("step", locked.step.as_ref()),
            ];
            let keys = keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", quoted(value?))));
            let wrote = locked.wrote.iter().map(|(name, hash)| format!("wrote.{} = {}\n", quoted(name), quoted(hash)));
            format!("[file.{}]\n{}", quoted(path), keys.chain(wrote).collect::<String>())
        };
        disk::write_atomically(
            &disk::writable(&project.root, &project.config.lock)?,
            stored::spell(REMEDY, self.entries.iter().map(entry)).as_bytes(),
        )
    }
}

/// The entry for a model as it is now, without a build record.
pub(crate) fn entry_of(examiner: &Examiner, path: &str, own: &Loaded) -> Result<Locked, String> {
    let (blake3, placement) = (own.whole_hash()?.to_owned(), examiner.config.place(path));
    let host_hash = |host: std::sync::Arc<Loaded>| {
        host.whole_hash().map(String::from).map_err(|cause| format!("its host cannot be read: {cause}"))
    };
    let host_blake3 = examiner.host(&placement).map(host_hash).transpose()?;
    Ok(Locked { blake3, host: placement.host.filter(|_| host_blake3.is_some()), host_blake3, ..Locked::default() })
}

#[derive(Debug, Default)]
pub struct LockUpdate {
    pub changed: Vec<String>,
    pub unchanged: usize,
    pub dropped: Vec<String>,
    /// Each with its cause. Its old entry is kept.
    pub refused: Vec<(String, String)>,
}

pub fn lock(project: &Project, paths: &[PathBuf], jobs: Option<usize>) -> Result<LockUpdate, Error> {
    let _turn = disk::take_turn(&project.root)?;
    on_threads(jobs, || {
        let (disk, inventory) = (project.disk(), Inventory::take(project, paths)?);
        let (mut lock, disputed) = Lock::read_through_conflicts(&disk, &project.config.lock)?;
        let selected = inventory.select(project, &disk)?;
        let mut wanted: BTreeSet<String> =
            selected.into_iter().map(|index| inventory.entries[index].path.clone()).collect();
        let examiner = Examiner::new(&project.config, &disk);
        for (path, versions) in disputed {
            // Of two build records, keep one that fits the inputs as the merge has left them.
            let step = project.config.job(&path).and_then(|job| build::step_hash(&examiner, &disk, job).ok());
            let fitting = versions.into_iter().max_by_key(|locked| (locked.step.is_some(), locked.step == step));
            lock.entries.extend(fitting.map(|locked| (path.clone(), locked)));
            wanted.insert(path);
        }

        let mut update = LockUpdate::default();
        let is_gone = |path: &&String| (inventory.is_named(path) || wanted.contains(*path)) && !disk.exists(path);
        update.dropped = lock.entries.keys().filter(is_gone).cloned().collect();
        update.dropped.iter().for_each(|path| drop((lock.entries.remove(path), wanted.remove(path))));

        let entry = |path: String| {
            let entry = match walk::is_model(&path) {
                true => entry_of(&examiner, &path, &examiner.load(&path, disk.open(&path))),
                false => build::file_hash(&disk, &path).map(|blake3| Locked { blake3, ..Locked::default() }),
            };
            (path, entry)
        };
        for (path, entry) in wanted.into_par_iter().map(entry).collect::<Vec<_>>() {
            let old = lock.entries.get(&path);
            let record = old.filter(|_| project.config.job(&path).is_some()).cloned().unwrap_or_default();
            match entry.map(|new| Locked { step: record.step, wrote: record.wrote, ..new }) {
                Ok(new) if old == Some(&new) => update.unchanged += 1,
                Ok(new) => {
                    lock.entries.insert(path.clone(), new);
                    update.changed.push(path);
                }
                Err(cause) => update.refused.push((path, cause)),
            }
        }
        lock.write(project).map(|()| update)
    })
}
