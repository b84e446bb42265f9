//! Which jobs a build runs, and when. The config gives most of the order, and the files give the rest.

use rayon::prelude::*;

use super::beside;
use crate::config::values::is_under;
use crate::config::{Job, Shelf};
use crate::disk::Disk;
use crate::error::Error;
use crate::lock::Lock;
use crate::{Project, walk};

/// The output, and the side files of the job's last run.
fn written(job: &Job, lock: &Lock) -> Vec<String> {
    let names = lock.entries.get(&job.output).into_iter().flat_map(|locked| locked.wrote.keys());
    names.map(|name| beside(job, name)).chain([job.output.clone()]).collect()
}

/// A job, with what the files say of it now.
pub(super) struct Task<'a> {
    pub(super) job: &'a Job,
    /// The buffers and pictures of its input models, its host and its output.
    uses: Vec<String>,
    writes: Vec<String>,
    lacks_input: bool,
}

impl<'a> Task<'a> {
    pub(super) fn all(project: &Project, disk: &Disk, lock: &Lock, jobs: &[&'a Job]) -> Vec<Self> {
        let task = |&job: &&'a Job| {
            let inputs = job.inputs.iter().flat_map(|input| disk.files(input));
            let files = inputs.chain(job.host.clone()).chain([job.output.clone()]);
            let models = files.filter(|path| walk::is_model_in_root(path));
            Self {
                job,
                uses: models.flat_map(|path| disk.files_named_by(&path, &project.config.reading.limits)).collect(),
                writes: written(job, lock),
                lacks_input: job.inputs.iter().any(|input| !disk.exists(input)),
            }
        };
        jobs.par_iter().map(task).collect()
    }

    /// A file of another task that this one reads. Steps that share a side file do not need each other for it.
    pub(super) fn need_of<'b>(&self, other: &'b Task) -> Option<&'b String> {
        let is_read = |path: &&String| self.job.needs(path) || self.uses.contains(path);
        other.writes.iter().filter(is_read).find(|path| **path == other.job.output || !self.writes.contains(path))
    }
}

/// The jobs that the paths name by output or input, and those that make what these read.
pub(super) fn chosen<'a>(project: &'a Project, lock: &Lock, named: &[String]) -> Result<Vec<&'a Job>, Error> {
    let jobs: Vec<&Job> = project.config.jobs.iter().collect();
    if named.is_empty() {
        return Ok(jobs);
    }
    let is_named = |Task { job, uses, writes, .. }: &Task| {
        named.iter().any(|path| {
            job.inputs.iter().any(|input| is_under(input, path) || is_under(path, input))
                || is_under(&job.output, path)
                || uses.contains(path)
                || writes.contains(path)
        })
    };
    let (mut chosen, mut rest): (Vec<_>, Vec<_>) =
        Task::all(project, &project.disk(), lock, &jobs).into_iter().partition(is_named);
    if chosen.is_empty() {
        return Err(Error::new(format!("no build step makes or reads {}", named.join(", "))));
    }
    let mut asked = 0;
    while let Some(task) = chosen.get(asked) {
        let needed: Vec<Task> = rest.extract_if(.., |other| task.need_of(other).is_some()).collect();
        chosen.extend(needed);
        asked += 1;
    }
    chosen.sort_by_key(|task| (task.job.wave, &task.job.output));
    Ok(chosen.into_iter().map(|task| task.job).collect())
}

/// Splits off the tasks that can run now, of which there is always one.
pub(super) fn next_wave(tasks: Vec<Task<'_>>) -> (Vec<Task<'_>>, Vec<&Job>) {
    let is_free =
        |task: &Task| tasks.iter().all(|other| other.job.output == task.job.output || task.need_of(other).is_none());
    let free: Vec<bool> = tasks.iter().map(is_free).collect();
    // An absent input may be a side file of a step that has never run.
    let stocked = tasks.iter().zip(&free).map(|(task, free)| *free && !task.lacks_input).collect();
    // Where the files go in a circle, the config's order holds.
    let first = tasks.iter().map(|task| task.job.wave == tasks[0].job.wave).collect();
    let mut is_ready = [stocked, free].into_iter().find(|ready| ready.contains(&true)).unwrap_or(first).into_iter();
    let (wave, rest): (Vec<_>, Vec<_>) = tasks.into_iter().partition(|_| is_ready.next() == Some(true));
    (wave, rest.into_iter().map(|task| task.job).collect())
}
