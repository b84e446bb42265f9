//! What `check` finds of build steps: changed inputs, and with `--rebuild`, builds that differ.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use stages::Finding;
use stages::determinism::{self, BUILD_FAILED, REBUILD_DIFFERS, STALE_OUTPUT};

use super::run::{self, Product};
use super::{beside, hashes, step_hash};
use crate::config::Job;
use crate::disk::{self, Disk};
use crate::examine::Examiner;
use crate::lock::Lock;
use crate::{Error, Project, walk};

/// By output. A job that is neither recorded nor rebuilt has nothing to be judged by, and no entry.
pub(crate) fn audit<'a>(
    project: &Project,
    disk: &Disk,
    lock: &Lock,
    jobs: &[&'a Job],
    rebuild: Option<&Path>,
) -> Result<BTreeMap<&'a str, Vec<Finding>>, Error> {
    let _turn = rebuild.filter(|_| !jobs.is_empty()).map(|_| disk::take_turn(&project.root)).transpose()?;
    let examiner = Examiner::new(&project.config, disk);
    let audit = |&job: &&'a Job| {
        let recorded = lock.entries.get(&job.output).and_then(|locked| locked.step.as_ref());
        let changed = recorded.and_then(|recorded| match step_hash(&examiner, disk, job) {
            Ok(now) if now == *recorded => None,
            // A baseline entry must not excuse the next change too.
            Ok(now) => Some(
                determinism::inputs_changed(
                    &job.output,
                    "its build step, or an input of that, has changed since it was built",
                )
                .about(now),
            ),
            Err(cause) => Some(determinism::inputs_changed(&job.output, &cause)),
        });
        let rebuilt = rebuild.and_then(|program| {
            build_twice(project, &examiner, job, program)
                .unwrap_or_else(|cause| Some(Finding::new(&BUILD_FAILED, cause)))
        });
        let findings = changed.into_iter().chain(rebuilt).collect();
        (recorded.is_some() || rebuild.is_some()).then_some((job.output.as_str(), findings))
    };
    Ok(jobs.par_iter().filter_map(audit).collect())
}

fn build_twice(project: &Project, examiner: &Examiner, job: &Job, program: &Path) -> Result<Option<Finding>, String> {
    let (first, second) =
        (run::run(project, examiner, job, Some(program))?, run::run(project, examiner, job, Some(program))?);
    if first != second {
        return Ok(Some(Finding::new(
            &REBUILD_DIFFERS,
            format!("two builds from scratch differ: {}", difference(examiner, job, &first, &second)),
        )));
    }
    let read = |name: &String| Some((name.clone(), examiner.resolver.open(&beside(job, name)).ok()?.bytes.to_vec()));
    let kept = Product { files: first.files.keys().filter_map(read).collect() };
    if !kept.files.contains_key(run::file_name(job)) {
        return Ok(Some(Finding::new(&STALE_OUTPUT, "it builds, but the project does not have the file")));
    }
    let is_same = first.files.iter().all(|(name, bytes)| {
        kept.files.get(name).is_some_and(|kept| hashes::of_bytes(kept) == hashes::of_bytes(bytes))
    });
    Ok((!is_same).then(|| {
        Finding::new(
            &STALE_OUTPUT,
            format!("a fresh build differs from the project's file: {}", difference(examiner, job, &kept, &first)),
        )
    }))
}

fn difference(examiner: &Examiner, job: &Job, a: &Product, b: &Product) -> String {
    let in_model = || {
        let (a, b) = (a.load(examiner, job), b.load(examiner, job));
        model::diff::first_difference(&a.prepared?.model, &b.prepared?.model).map(|place| format!("at {place}"))
    };
    let in_files = || {
        let name = a.files.keys().chain(b.files.keys()).find(|name| a.files.get(*name) != b.files.get(*name))?;
        let Some((first, second)) = a.files.get(name).zip(b.files.get(name)) else {
            return Some(format!("only one has {name}"));
        };
        Some(format!("in {name}, from byte {}", first.iter().zip(second).take_while(|(a, b)| a == b).count()))
    };
    walk::is_model(&job.output).then(in_model).flatten().or_else(in_files).unwrap_or_default()
}
