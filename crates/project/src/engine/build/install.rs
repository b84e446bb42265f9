//! Moves what a job made into the project, unless that would lose a file.

use std::collections::BTreeSet;

use super::hashes::{file_hash, step_hash};
use super::run::Product;
use crate::config::{Job, Work};
use crate::engine::load::Loader;
use crate::engine::protect::{ProjectFiles, Role, writable_path};
use crate::error::Error;
use crate::fs::Disk;
use crate::fs::write::{StagedFile, has_content};
use crate::paths::FileKind;
use crate::project::Project;
use crate::store::{Lock, Locked};

/// Refuses an output that is one of the project's other files. No step has run yet.
pub(super) fn check_output_path(project: &Project, files: &ProjectFiles, job: &Job, lock: &Lock) -> Result<(), Error> {
    let output = &job.output;
    let mut roles = files.named_roles(&project.root.join(output));
    // A recipe makes a model, so it has no business with a texture or a buffer. A command may make either.
    if !matches!(job.work, Work::Command(_)) && !FileKind::of(output).is_model() && !was_built(lock, job) {
        roles = files.roles(&project.root.join(output))?;
    }
    for role in roles {
        if !matches!(role, Role::BuildOutput | Role::BuildInput) {
            return Err(at_step(role.refusal(output), job));
        }
    }
    Ok(())
}

fn was_built(lock: &Lock, job: &Job) -> bool {
    lock.entries.get(&job.output).is_some_and(|locked| locked.step.is_some())
}

fn at_step(mut error: Error, job: &Job) -> Error {
    for mistake in &mut error.mistakes {
        mistake.origin = Some(job.origin.clone());
    }
    error
}

pub(super) struct Installer<'a> {
    pub(super) project: &'a Project,
    pub(super) project_files: &'a ProjectFiles<'a>,
    pub(super) loader: &'a Loader<'a>,
    pub(super) disk: &'a Disk,
    pub(super) lock: &'a Lock,
    /// The outputs that this run has yet to make again.
    pub(super) pending: &'a BTreeSet<&'a str>,
}

impl Installer<'_> {
    /// Refuses a product that would replace a file which the project reads, and which no step has made.
    pub(super) fn check_overwrites(&self, job: &Job, product: &Product) -> Result<(), Error> {
        for (name, bytes) in &product.files {
            let path = job.beside_output(name);
            let full = self.project.root.join(&path);
            let is_output = path == job.output;
            let is_unasked = matches!(&job.work, Work::Optimize(own) if own.is_from_glob);
            if is_unasked && full.exists() && !was_built(self.lock, job) && !has_content(&full, bytes) {
                let message = format!("{path} was not written, because a model is there that no build step made");
                return Err(at_step(Error::with_help(message, "move it aside, or delete it"), job));
            }
            if is_output && (FileKind::of(&path).is_model() || was_built(self.lock, job)) {
                continue;
            }
            if has_content(&full, bytes) || (!is_output && self.was_written_by_a_step(&path)) {
                continue;
            }
            for role in self.project_files.roles(&full)? {
                let is_lost = match &role {
                    // `install` fails just the step for these.
                    Role::BuildInput | Role::BuildOutput => false,
                    // The step is there to write this texture or buffer, but not to put a model in its place.
                    Role::Model | Role::SideFileOf(_) if is_output => !is_fit_for(&path, bytes),
                    Role::Model => full.exists() && self.project.config.job(&path).is_none(),
                    Role::SideFileOf(users) => {
                        !job.reads(&path) && users.iter().any(|user| self.project.config.job(user).is_none())
                    }
                    _ => true,
                };
                if is_lost {
                    return Err(at_step(role.refusal(&path), job));
                }
            }
        }
        Ok(())
    }

    fn was_written_by_a_step(&self, path: &str) -> bool {
        self.project.config.jobs.iter().any(|job| self.recorded_hash(job, path).is_some())
    }

    /// The hash that a file had when a job last wrote it.
    fn recorded_hash(&self, job: &Job, path: &str) -> Option<&String> {
        let wrote = &self.lock.entries.get(&job.output)?.wrote;
        wrote.iter().find(|(name, _)| job.beside_output(name) == path).map(|(_, hash)| hash)
    }

    /// Every file is staged before any is replaced, so a full disk or a read-only file changes nothing.
    pub(super) fn install(&self, job: &Job, product: &Product, locked: &Locked) -> Result<(), String> {
        for (name, hash) in &locked.wrote {
            if name != job.output_name() {
                self.check_side_file(job, &job.beside_output(name), hash)?;
            }
        }
        self.replace_files(job, product).map_err(|error| error.to_string())
    }

    fn check_side_file(&self, job: &Job, path: &str, hash: &String) -> Result<(), String> {
        if job.needs(path) && file_hash(self.disk, path).is_ok_and(|old| old != *hash) {
            return Err(format!("it would overwrite its own input {path}: give the output a folder of its own"));
        }
        for other in &self.project.config.jobs {
            if other.output != job.output && (other.output == path || self.writes_other_bytes(other, path, hash)) {
                return Err(format!("it writes {path}, and so does the step for {}, with other bytes", other.output));
            }
        }
        Ok(())
    }

    /// Another step's lock entry counts only if that step has not changed since.
    fn writes_other_bytes(&self, other: &Job, path: &str, hash: &String) -> bool {
        !self.pending.contains(other.output.as_str())
            && self.recorded_hash(other, path).is_some_and(|theirs| theirs != hash)
            && self.lock.entries[&other.output].step == step_hash(self.loader, self.disk, other).ok()
    }

    fn replace_files(&self, job: &Job, product: &Product) -> Result<(), Error> {
        let mut files: Vec<_> = product.files.iter().collect();
        // The output goes last, so that it never names a side file that is not there yet.
        files.sort_by_key(|(name, _)| *name == job.output_name());
        let mut staged = Vec::new();
        for (name, bytes) in files {
            let path = job.beside_output(name);
            let full = writable_path(self.project, &path)?;
            if !has_content(&full, bytes) {
                staged.push(StagedFile::new(&full, &path, bytes)?);
            }
        }
        staged.into_iter().try_for_each(StagedFile::replace)
    }
}

/// Whether these bytes can be what the path's extension says.
fn is_fit_for(path: &str, bytes: &[u8]) -> bool {
    match FileKind::of(path) {
        FileKind::Image => model::is_image(bytes),
        _ => !bytes.starts_with(b"glTF"),
    }
}
