//! `pipeline build`: runs the steps that are out of date, and locks their outputs.

mod audit;
mod hashes;
mod order;
mod run;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use model::Resolver;
use rayon::prelude::*;

pub(crate) use self::audit::audit;
pub(crate) use self::hashes::{file_hash, step_hash};
use self::order::Task;
use self::run::Product;
pub use self::run::run_recipe;
use crate::check::on_threads;
use crate::config::values::tidy;
use crate::config::{Job, Shelf};
use crate::disk::{self, Disk};
use crate::error::Error;
use crate::examine::Examiner;
use crate::lock::{self, Lock, Locked};
use crate::{Project, walk};

#[derive(Debug, Default)]
pub struct BuildOptions {
    pub paths: Vec<PathBuf>,
    pub force: bool,
    pub jobs: Option<usize>,
}

/// What became of one output.
#[derive(Debug)]
pub enum BuildEvent {
    Built,
    UpToDate,
    Failed(String),
}

/// The path of a file that a job writes, from its name in the output's folder.
fn beside(job: &Job, name: &str) -> String {
    tidy(&format!("{}/../{name}", job.output))
}

fn is_current(examiner: &Examiner, disk: &Disk, job: &Job, locked: Option<&Locked>) -> bool {
    // A model's hash also covers a picture that the step did not write.
    let is_same_model = |locked: &Locked| {
        examiner.load(&job.output, disk.open(&job.output)).whole_hash().is_ok_and(|hash| hash == locked.blake3)
    };
    locked.is_some_and(|locked| {
        locked.step.is_some()
            && locked.step == step_hash(examiner, disk, job).ok()
            && locked.wrote.iter().all(|(name, hash)| file_hash(disk, &beside(job, name)).as_ref() == Ok(hash))
            && (!walk::is_model(&job.output) || is_same_model(locked))
    })
}

/// Tells `on_event` of each output, in an order that does not depend on the threads.
pub fn build(
    project: &Project,
    options: &BuildOptions,
    on_event: &(dyn Fn(&str, BuildEvent) + Sync),
) -> Result<(), Error> {
    let named = options.paths.iter().map(|path| project.locate(path)).collect::<Result<Vec<_>, _>>()?;
    if project.config.jobs.is_empty() {
        return Err(Error::new("the config has no [[build]] step"));
    }
    let _turn = disk::take_turn(&project.root)?;
    let mut lock = Lock::read(&project.disk(), &project.config.lock)?;
    on_threads(options.jobs, || {
        let mut jobs = order::chosen(project, &lock, &named)?;
        let mut failed: Vec<Task> = Vec::new();
        // The outputs that this run has yet to make again, whose old side files bind nobody.
        let mut pending: BTreeSet<&str> =
            jobs.iter().filter(|_| options.force).map(|job| job.output.as_str()).collect();
        while !jobs.is_empty() {
            let disk = project.disk();
            let examiner = Examiner::new(&project.config, &disk);
            let wave;
            (wave, jobs) = order::next_wave(Task::all(project, &disk, &lock, &jobs));
            let make = |task: &Task| {
                let job = task.job;
                if let Some(need) = failed.iter().find_map(|other| task.need_of(other)) {
                    return Err(format!("its input {need} was not built"));
                }
                if !options.force && is_current(&examiner, &disk, job, lock.entries.get(&job.output)) {
                    return Ok(None);
                }
                let step = step_hash(&examiner, &disk, job)?;
                let product = run::run(project, &examiner, job, None)?;
                Ok(Some((Locked { step: Some(step), ..entry(&examiner, job, &product)? }, product)))
            };
            let made: Vec<_> = wave.par_iter().map(make).collect();
            pending.extend(
                wave.iter()
                    .zip(&made)
                    .filter(|(_, made)| !matches!(made, Ok(None)))
                    .map(|(task, _)| task.job.output.as_str()),
            );
            let mut has_built = false;
            for (task, made) in wave.into_iter().zip(made) {
                let job = task.job;
                let event = match made {
                    Ok(None) => Ok(BuildEvent::UpToDate),
                    Ok(Some((locked, product))) => check_side_files(&examiner, &disk, job, &locked, &lock, &pending)
                        .and_then(|()| {
                            install(project, job, &product).map_err(|error| error.to_string())?;
                            lock.entries.insert(job.output.clone(), locked);
                            pending.remove(job.output.as_str());
                            has_built = true;
                            Ok(BuildEvent::Built)
                        }),
                    Err(cause) => Err(cause),
                };
                failed.extend(event.is_err().then_some(task));
                on_event(&job.output, event.unwrap_or_else(BuildEvent::Failed));
            }
            if has_built {
                lock.write(project)?;
            }
        }
        Ok(())
    })
}

/// Fails for a model that cannot be read, before it has replaced one that can.
fn entry(examiner: &Examiner, job: &Job, product: &Product) -> Result<Locked, String> {
    let wrote: BTreeMap<String, String> =
        product.files.iter().map(|(name, bytes)| (name.clone(), hashes::of_bytes(bytes))).collect();
    let locked = match walk::is_model(&job.output) {
        true => lock::entry_of(examiner, &job.output, &product.load(examiner, job))
            .map_err(|cause| format!("what it wrote cannot be locked: {cause}"))?,
        false => Locked { blake3: wrote[run::file_name(job)].clone(), ..Locked::default() },
    };
    Ok(Locked { wrote, ..locked })
}

/// Another step's record binds if that step is as it was when it wrote the file.
fn check_side_files(
    examiner: &Examiner,
    disk: &Disk,
    job: &Job,
    new: &Locked,
    lock: &Lock,
    pending: &BTreeSet<&str>,
) -> Result<(), String> {
    for (path, hash) in
        new.wrote.iter().map(|(name, hash)| (beside(job, name), hash)).filter(|(path, _)| *path != job.output)
    {
        if job.needs(&path) && file_hash(disk, &path).is_ok_and(|old| old != *hash) {
            return Err(format!("it would overwrite its own input {path}: give the output a folder of its own"));
        }
        for other in examiner.config.jobs.iter().filter(|other| other.output != job.output) {
            let locked = lock.entries.get(&other.output).filter(|_| !pending.contains(other.output.as_str()));
            let disagrees = |locked: &&Locked| {
                locked.wrote.iter().any(|(name, theirs)| theirs != hash && beside(other, name) == path)
            };
            if other.output == path
                || locked.filter(disagrees).is_some_and(|locked| locked.step == step_hash(examiner, disk, other).ok())
            {
                return Err(format!("it writes {path}, and so does the step for {}, with other bytes", other.output));
            }
        }
    }
    Ok(())
}

/// The output goes last, so that it never names a side file that is not there yet.
fn install(project: &Project, job: &Job, product: &Product) -> Result<(), Error> {
    let mut files: Vec<(String, &Vec<u8>)> =
        product.files.iter().map(|(name, bytes)| (beside(job, name), bytes)).collect();
    files.sort_by_key(|(path, _)| *path == job.output);
    let disk = project.disk();
    for (path, bytes) in files.into_iter().filter(|(path, bytes)| disk.read(path).as_ref() != Ok(bytes)) {
        disk::write_atomically(&disk::writable(&project.root, &path)?, bytes)?;
    }
    Ok(())
}
