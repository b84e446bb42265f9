//! Which jobs a build runs, and when. The config gives most of the order, and the files give the rest.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::config::Job;
use crate::error::Error;
use crate::fs::{Disk, FileSource};
use crate::paths::{entries_under, is_model_in_root, is_under};
use crate::project::Project;
use crate::store::Lock;

/// A job, with what the files say of it now.
pub(super) struct Task<'a> {
    pub(super) job: &'a Job,
    /// The buffers and textures of its input models, its host and its output.
    uses: Vec<String>,
    /// Its output, and the side files of its last run.
    writes: Vec<String>,
    lacks_input: bool,
}

impl<'a> Task<'a> {
    pub(super) fn all(project: &Project, disk: &Disk, lock: &Lock, jobs: &[&'a Job]) -> Vec<Self> {
        jobs.par_iter().map(|job| Self::new(project, disk, lock, job)).collect()
    }

    fn new(project: &Project, disk: &Disk, lock: &Lock, job: &'a Job) -> Self {
        let inputs = job.inputs.iter().flat_map(|input| disk.files(input));
        let mut uses = Vec::new();
        for path in inputs.chain(job.host.clone()).chain([job.output.clone()]) {
            if is_model_in_root(&path) {
                uses.extend(disk.files_named_by(&path, &project.config.reading.limits));
            }
        }
        let mut writes = Vec::new();
        if let Some(locked) = lock.entries.get(&job.output) {
            writes.extend(locked.wrote.keys().map(|name| job.beside_output(name)));
        }
        writes.push(job.output.clone());
        Self { job, uses, writes, lacks_input: job.inputs.iter().any(|input| !disk.exists(input)) }
    }

    /// A file that another task writes and this one reads.
    pub(super) fn input_from<'b>(&self, other: &'b Task) -> Option<&'b String> {
        for path in &other.writes {
            // Steps that both write a side file do not need each other for it.
            let is_shared = *path != other.job.output && self.writes.contains(path);
            if !is_shared && (self.job.needs(path) || self.uses.contains(path)) {
                return Some(path);
            }
        }
        None
    }

    /// Whether a PATH argument is, or holds, something that it reads or writes.
    fn is_named_by(&self, path: &String) -> bool {
        self.job.inputs.iter().any(|input| is_under(input, path) || is_under(path, input))
            || is_under(&self.job.output, path)
            || self.uses.contains(path)
            || self.writes.contains(path)
    }
}

/// For each task, the indices of the others that write what it reads.
fn needs_of(tasks: &[Task]) -> Vec<Vec<usize>> {
    let mut writers: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        for path in &task.writes {
            writers.entry(path.clone()).or_default().push(index);
        }
    }
    let mut all_needs = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        let mut needs = Vec::new();
        for path in task.job.inputs.iter().chain(&task.job.host).chain(&task.uses) {
            needs.extend(entries_under(&writers, path).flat_map(|(_, indices)| indices));
        }
        needs.sort_unstable();
        needs.dedup();
        needs.retain(|&other| other != index && task.input_from(&tasks[other]).is_some());
        all_needs.push(needs);
    }
    all_needs
}

/// The jobs that the paths name by output or input, and those that make what these read. With no path, all jobs.
pub(super) fn choose<'a>(project: &'a Project, lock: &Lock, named: &[String]) -> Result<Vec<&'a Job>, Error> {
    let jobs: Vec<&Job> = project.config.jobs.iter().collect();
    if named.is_empty() {
        return Ok(jobs);
    }
    let tasks = Task::all(project, &project.disk(), lock, &jobs);
    let mut to_visit: Vec<usize> =
        (0..tasks.len()).filter(|&index| named.iter().any(|path| tasks[index].is_named_by(path))).collect();
    if to_visit.is_empty() {
        return Err(Error::new(format!("no build step makes or reads {}", named.join(", "))));
    }
    let needs = needs_of(&tasks);
    let mut chosen = BTreeMap::new();
    while let Some(index) = to_visit.pop() {
        if chosen.insert(index, jobs[index]).is_none() {
            to_visit.extend(&needs[index]);
        }
    }
    Ok(chosen.into_values().collect())
}

pub(super) struct Wave<'a> {
    /// The tasks that can run now. There is always one.
    pub(super) ready: Vec<Task<'a>>,
    pub(super) waiting: Vec<&'a Job>,
}

/// `tasks` are in the config's order.
pub(super) fn next_wave(tasks: Vec<Task<'_>>) -> Wave<'_> {
    let needs = needs_of(&tasks);
    // An absent input may be a side file of a step that has never run, so such a task waits as long as it can.
    let mut is_ready: Vec<bool> =
        tasks.iter().zip(&needs).map(|(task, needs)| needs.is_empty() && !task.lacks_input).collect();
    if !is_ready.contains(&true) {
        is_ready = needs.iter().map(Vec::is_empty).collect();
    }
    // Where the files go in a circle, the config's order holds.
    if !is_ready.contains(&true) {
        is_ready = tasks.iter().map(|task| task.job.wave == tasks[0].job.wave).collect();
    }
    let mut wave = Wave { ready: Vec::new(), waiting: Vec::new() };
    for (task, is_ready) in tasks.into_iter().zip(is_ready) {
        if is_ready { wave.ready.push(task) } else { wave.waiting.push(task.job) }
    }
    wave
}
