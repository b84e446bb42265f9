//! What `check` finds of build steps: changed inputs, and with `--rebuild`, builds that differ.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use stages::Finding;
use stages::determinism::{self, BUILD_FAILED, REBUILD_DIFFERS, STALE_OUTPUT};

use super::hashes::{content_hash, step_hash};
use super::run::{Product, run_job};
use crate::config::Job;
use crate::engine::load::Loader;
use crate::engine::verdict::FileFinding;
use crate::error::Error;
use crate::fs::Disk;
use crate::fs::state::lock_project;
use crate::project::Project;
use crate::store::Lock;

/// The findings of each audited job, by output. A job that is neither in the lock nor rebuilt is not audited.
pub(in crate::engine) struct Audit(BTreeMap<String, Vec<Finding>>);

impl Audit {
    pub(in crate::engine) fn findings_of(&self, output: &str) -> Option<&[Finding]> {
        self.0.get(output).map(Vec::as_slice)
    }

    /// The findings of the outputs that have no report of their own.
    pub(in crate::engine) fn findings_of_other_files(&self, is_model: impl Fn(&str) -> bool) -> Vec<FileFinding> {
        let mut found = Vec::new();
        for (path, findings) in self.0.iter().filter(|(path, _)| !is_model(path)) {
            for raw in findings {
                let finding = Finding { message: format!("{path}: {}", raw.message), ..raw.clone() }.about(path);
                found.push(FileFinding { path: path.clone(), finding });
            }
        }
        found
    }
}

/// `rebuild` is this program, if the jobs are to be run again.
pub(in crate::engine) fn audit(
    project: &Project,
    disk: &Disk,
    lock: &Lock,
    jobs: &[&Job],
    rebuild: Option<&Path>,
) -> Result<Audit, Error> {
    // A rebuild uses the scratch folders that `build` does.
    let _project_lock = if rebuild.is_some() && !jobs.is_empty() { Some(lock_project(&project.root)?) } else { None };
    let loader = Loader::new(&project.config, disk);
    let audit_job = |job: &&Job| {
        let recorded = lock.entries.get(&job.output).and_then(|locked| locked.step.as_deref());
        if recorded.is_none() && rebuild.is_none() {
            return None;
        }
        let mut findings = Vec::new();
        if let Some(recorded) = recorded {
            findings.extend(check_inputs(&loader, disk, job, recorded));
        }
        if let Some(program) = rebuild {
            match build_twice(project, &loader, job, program) {
                Ok(finding) => findings.extend(finding),
                Err(cause) => findings.push(Finding::new(&BUILD_FAILED, cause)),
            }
        }
        Some((job.output.clone(), findings))
    };
    Ok(Audit(jobs.par_iter().filter_map(audit_job).collect()))
}

fn check_inputs(loader: &Loader, disk: &Disk, job: &Job, recorded: &str) -> Option<Finding> {
    match step_hash(loader, disk, job) {
        Ok(hash) if hash == recorded => None,
        Ok(hash) => {
            let cause = "its build step, or an input of that, has changed since it was built";
            // The hash is in the fingerprint, so that no baseline entry excuses the next change.
            Some(determinism::inputs_changed(&job.output, cause).about(hash))
        }
        Err(cause) => {
            let help = "Bring that input back, or fetch it. Only if it has changed, run `pipeline build`.";
            Some(determinism::inputs_changed(&job.output, &cause).helping(help))
        }
    }
}

fn build_twice(project: &Project, loader: &Loader, job: &Job, program: &Path) -> Result<Option<Finding>, String> {
    let first = run_job(project, loader, job, Some(program))?;
    let second = run_job(project, loader, job, Some(program))?;
    if first.files != second.files {
        let message = format!("two builds from scratch differ: {}", difference(loader, job, &first, &second));
        return Ok(Some(Finding::new(&REBUILD_DIFFERS, message)));
    }

    let mut kept = Product::default();
    let mut is_same = true;
    for (name, bytes) in &first.files {
        match loader.files.open(&job.beside_output(name)) {
            Ok(file) => {
                is_same &= content_hash(&file.bytes) == content_hash(bytes);
                kept.files.insert(name.clone(), file.bytes.to_vec());
            }
            Err(_) => is_same = false,
        }
    }
    if is_same {
        return Ok(None);
    }
    let message = if kept.files.contains_key(job.output_name()) {
        format!("a fresh build differs from the project's file: {}", difference(loader, job, &kept, &first))
    } else {
        "it builds, but the project does not have the file".into()
    };
    Ok(Some(Finding::new(&STALE_OUTPUT, message)))
}

/// Where two products differ: in the model if that can be told, else in the bytes.
fn difference(loader: &Loader, job: &Job, a: &Product, b: &Product) -> String {
    if loader.config.is_model_output(&job.output)
        && let (Some(a), Some(b)) = (a.load(loader, job).model(), b.load(loader, job).model())
        && let Some(place) = model::diff::first_difference(a, b)
    {
        return format!("at {place}");
    }
    for name in a.files.keys().chain(b.files.keys()) {
        match (a.files.get(name), b.files.get(name)) {
            (Some(a), Some(b)) if a == b => {}
            (Some(a), Some(b)) => {
                let same_bytes = a.iter().zip(b).take_while(|(a, b)| a == b).count();
                return format!("in {name}, from byte {same_bytes}");
            }
            _ => return format!("only one has {name}"),
        }
    }
    String::new()
}
