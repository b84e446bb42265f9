//! `pipeline lock`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::LeftOut;
use crate::engine::build::{file_hash, step_hash};
use crate::engine::inventory::Inventory;
use crate::engine::load::Loader;
use crate::engine::protect::{ProjectFiles, Role, write_project_file};
use crate::engine::select;
use crate::error::Error;
use crate::fs::state::lock_project;
use crate::fs::{Disk, FileSource};
use crate::parallel::on_threads;
use crate::project::Project;
use crate::store::{Locked, read_through_conflicts};

#[derive(Debug, Default)]
pub struct LockUpdate {
    pub changed: Vec<String>,
    pub unchanged: usize,
    pub dropped: Vec<String>,
    /// The files that could not be hashed. Their old entries are kept.
    pub refused: Vec<LeftOut>,
}

pub fn lock(project: &Project, paths: &[PathBuf], jobs: Option<usize>) -> Result<LockUpdate, Error> {
    let _project_lock = lock_project(&project.root)?;
    on_threads(jobs, || update_lock(project, paths))
}

fn update_lock(project: &Project, paths: &[PathBuf]) -> Result<LockUpdate, Error> {
    let config = &project.config;
    ProjectFiles::new(project).check_own_file(&config.lock, &Role::Lock)?;
    let disk = project.disk();
    let loader = Loader::new(config, &disk);
    let inventory = Inventory::take(project, &disk, paths)?;
    let merged = read_through_conflicts(&disk, &config.lock)?;
    let selected = select::by_paths(project, &disk, &inventory)?;

    let mut lock = merged.agreed;
    let mut wanted: BTreeSet<String> = selected.iter().map(|&index| inventory.entries[index].path.clone()).collect();
    for (path, versions) in merged.disputed {
        if let Some(locked) = best_version(&loader, &disk, &path, versions) {
            lock.entries.insert(path.clone(), locked);
        }
        wanted.insert(path);
    }

    let mut update = LockUpdate::default();
    let not_checked_out = project.repository.as_ref().and_then(|git| git.not_checked_out().ok()).unwrap_or_default();
    for path in lock.entries.keys() {
        let is_asked = inventory.is_named(path) || wanted.contains(path);
        if is_asked && !disk.exists(path) && !not_checked_out.contains(path) {
            update.dropped.push(path.clone());
        }
    }
    for path in &update.dropped {
        lock.entries.remove(path);
        wanted.remove(path);
    }

    let hashed: Vec<_> = wanted.par_iter().map(|path| (path, entry_of(&loader, &disk, &inventory, path))).collect();
    for (path, result) in hashed {
        let mut new = match result {
            Ok(new) => new,
            Err(reason) => {
                update.refused.push(LeftOut { path: path.clone(), reason });
                continue;
            }
        };
        let old = lock.entries.get(path);
        // Only `build` writes the record of a step.
        if let Some(old) = old
            && config.job(path).is_some()
        {
            new.step = old.step.clone();
            new.wrote = old.wrote.clone();
        }
        if old == Some(&new) {
            update.unchanged += 1;
        } else {
            lock.entries.insert(path.clone(), new);
            update.changed.push(path.clone());
        }
    }
    write_project_file(project, &config.lock, lock.to_toml().as_bytes())?;
    Ok(update)
}

/// Of the entries that a merge disputes, one whose build record fits the inputs as the merge has left them.
fn best_version(loader: &Loader, disk: &Disk, path: &str, versions: Vec<Locked>) -> Option<Locked> {
    let step = loader.config.job(path).and_then(|job| step_hash(loader, disk, job).ok());
    versions.into_iter().max_by_key(|locked| (locked.step.is_some(), locked.step == step))
}

fn entry_of(loader: &Loader, disk: &Disk, inventory: &Inventory, path: &str) -> Result<Locked, String> {
    if inventory.index(path).is_some() || loader.config.is_model_output(path) {
        return loader.lock_entry(path, &loader.load(path));
    }
    Ok(Locked { blake3: file_hash(disk, path)?, ..Locked::default() })
}
