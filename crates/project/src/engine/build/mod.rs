//! Build steps: runs those that are out of date, and tells `check` what it needs to know of them.

mod audit;
mod hashes;
mod install;
mod order;
mod run;
mod scratch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub(super) use self::audit::{Audit, audit};
pub(crate) use self::hashes::{file_hash, step_hash};
use self::install::Installer;
use self::order::Task;
use self::run::Product;
pub(crate) use self::run::run_recipe;
use super::load::Loader;
use super::protect::{ProjectFiles, Role, writable_path, write_project_file};
use crate::config::Job;
use crate::error::Error;
use crate::fs::Disk;
use crate::fs::write::refuse_read_only;
use crate::parallel::Progress;
use crate::project::Project;
use crate::store::{Lock, Locked};

#[derive(Default)]
pub struct BuildOptions {
    pub paths: Vec<PathBuf>,
    /// Run the steps that are up to date too.
    pub force: bool,
    pub jobs: Option<usize>,
    pub progress: Option<Progress>,
}

/// What became of one output.
#[derive(Debug)]
pub enum BuildEvent {
    Built {
        /// Figures worth printing, such as the size before and after.
        summary: Option<String>,
        warnings: Vec<String>,
    },
    UpToDate,
    Failed(String),
    /// Its source is gone. Here is the glob that took it.
    LeftOver(String),
    /// What stands in for the output is a glob of sources that matches no model.
    NoSource,
}

/// A job's new files, with the lock entry that they will have.
struct Made {
    product: Product,
    locked: Locked,
}

/// Runs the jobs that `named` selects, or all of them. The caller holds the project's lock.
///
/// `on_event` is told of each output, in an order that does not depend on the threads.
pub(crate) fn build(
    project: &Project,
    named: &[String],
    options: &BuildOptions,
    on_event: &(dyn Fn(&str, BuildEvent) + Sync),
) -> Result<(), Error> {
    let lock = Lock::read(&project.disk(), &project.config.lock)?;
    let mut jobs = order::choose(project, &lock, named)?;
    let project_files = ProjectFiles::new(project);
    project_files.check_own_file(&project.config.lock, &Role::Lock)?;
    for job in &jobs {
        install::check_output_path(project, &project_files, job, &lock)?;
        scratch::remove_leftovers(project, job);
    }

    let mut builder = Builder {
        project,
        project_files,
        lock,
        options,
        failed: Vec::new(),
        pending: BTreeSet::new(),
        done: AtomicUsize::new(0),
        total: jobs.len(),
    };
    if options.force {
        builder.pending.extend(jobs.iter().map(|job| job.output.as_str()));
    }
    while !jobs.is_empty() {
        // Each wave sees what the last one wrote.
        let disk = project.disk();
        let split = order::next_wave(Task::all(project, &disk, &builder.lock, &jobs));
        builder.run_wave(&disk, split.ready, on_event)?;
        jobs = split.waiting;
    }
    if named.is_empty() {
        report_lost_sources(project, &builder.lock, on_event);
    }
    Ok(())
}

/// Nothing is deleted: the source may only be moved, or not checked out.
fn report_lost_sources(project: &Project, lock: &Lock, on_event: &dyn Fn(&str, BuildEvent)) {
    let config = &project.config;
    for (path, locked) in &lock.entries {
        if let Some(pattern) = config.output_patterns.iter().find(|pattern| pattern.matches(path))
            && locked.step.is_some()
            && config.job(path).is_none()
            && project.root.join(path).exists()
        {
            on_event(path, BuildEvent::LeftOver(pattern.source.clone()));
        }
    }
    for pattern in &config.output_patterns {
        if !config.jobs.iter().any(|job| pattern.matches(&job.output)) {
            on_event(&pattern.source, BuildEvent::NoSource);
        }
    }
}

struct Builder<'a> {
    project: &'a Project,
    project_files: ProjectFiles<'a>,
    lock: Lock,
    options: &'a BuildOptions,
    failed: Vec<Task<'a>>,
    /// The outputs that this run has yet to make again. What the lock says of their side files is out of date.
    pending: BTreeSet<&'a str>,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Builder<'a> {
    /// Makes the outputs in parallel, and then moves them into place one by one.
    fn run_wave(&mut self, disk: &Disk, wave: Vec<Task<'a>>, on_event: &dyn Fn(&str, BuildEvent)) -> Result<(), Error> {
        let config = &self.project.config;
        let loader = Loader::new(config, disk);
        let make = |task: &Task| {
            let result = self.make(&loader, disk, task);
            if let Some(progress) = &self.options.progress {
                progress(self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total);
            }
            result
        };
        let results: Vec<_> = wave.par_iter().with_max_len(1).map(make).collect();

        for (task, result) in wave.iter().zip(&results) {
            if !matches!(result, Ok(None)) {
                self.pending.insert(&task.job.output);
            }
            if let Ok(Some(made)) = result {
                refuse_read_only(&writable_path(self.project, &config.lock)?, &config.lock)?;
                self.installer(&loader, disk).check_overwrites(task.job, &made.product)?;
            }
        }

        let mut has_built = false;
        for (task, result) in wave.into_iter().zip(results) {
            let job = task.job;
            let event = match result {
                Ok(None) => BuildEvent::UpToDate,
                Ok(Some(made)) => self.install(&loader, disk, job, made).unwrap_or_else(BuildEvent::Failed),
                Err(cause) => BuildEvent::Failed(cause),
            };
            match event {
                BuildEvent::Built { .. } => has_built = true,
                BuildEvent::Failed(_) => self.failed.push(task),
                _ => {}
            }
            on_event(&job.output, event);
        }
        if has_built {
            write_project_file(self.project, &config.lock, self.lock.to_toml().as_bytes())?;
        }
        Ok(())
    }

    /// `None` if the output is up to date.
    fn make(&self, loader: &Loader, disk: &Disk, task: &Task) -> Result<Option<Made>, String> {
        let job = task.job;
        if let Some(input) = self.failed.iter().find_map(|other| task.input_from(other)) {
            return Err(format!("its input {input} was not built"));
        }
        let step = step_hash(loader, disk, job)?;
        if !self.options.force && self.is_up_to_date(loader, disk, job, &step) {
            return Ok(None);
        }
        let product = run::run_job(self.project, loader, job, None)?;
        let locked = Locked { step: Some(step), ..lock_entry(loader, job, &product)? };
        Ok(Some(Made { product, locked }))
    }

    fn is_up_to_date(&self, loader: &Loader, disk: &Disk, job: &Job, step: &str) -> bool {
        let Some(locked) = self.lock.entries.get(&job.output) else { return false };
        if locked.step.as_deref() != Some(step) {
            return false;
        }
        for (name, hash) in &locked.wrote {
            if file_hash(disk, &job.beside_output(name)).as_ref() != Ok(hash) {
                return false;
            }
        }
        // A model's hash also covers a texture that the step did not write.
        !loader.config.is_model_output(&job.output) || loader.load(&job.output).whole_hash() == Ok(&locked.blake3)
    }

    fn installer<'b>(&'b self, loader: &'b Loader, disk: &'b Disk) -> Installer<'b> {
        let Self { project, project_files, lock, pending, .. } = self;
        Installer { project, project_files, loader, disk, lock, pending }
    }

    fn install(&mut self, loader: &Loader, disk: &Disk, job: &Job, made: Made) -> Result<BuildEvent, String> {
        self.installer(loader, disk).install(job, &made.product, &made.locked)?;
        self.lock.entries.insert(job.output.clone(), made.locked);
        self.pending.remove(job.output.as_str());
        Ok(BuildEvent::Built { summary: made.product.summary, warnings: made.product.warnings })
    }
}

/// Fails for a model that cannot be read, before it has replaced one that can.
fn lock_entry(loader: &Loader, job: &Job, product: &Product) -> Result<Locked, String> {
    let wrote: BTreeMap<String, String> =
        product.files.iter().map(|(name, bytes)| (name.clone(), hashes::content_hash(bytes))).collect();
    if !loader.config.is_model_output(&job.output) {
        return Ok(Locked { blake3: wrote[job.output_name()].clone(), wrote, ..Locked::default() });
    }
    match loader.lock_entry(&job.output, &product.load(loader, job)) {
        Ok(locked) => Ok(Locked { wrote, ..locked }),
        Err(cause) => Err(format!("what it wrote cannot be locked: {cause}")),
    }
}
