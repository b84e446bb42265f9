//! `pipeline fix`: repairs models in place.
//!
//! `plan` tries each repair in memory, with the edits that `repairs` chooses, and keeps those that the gate accepts.
//! `backup` then copies what git does not hold, and `replace` writes the files.

mod backup;
mod plan;
mod repairs;
mod replace;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use stages::Safety;

use self::backup::Backup;
use self::plan::{Plan, Planner};
use super::check;
use crate::engine::CheckOptions;
use crate::engine::protect::ProjectFiles;
use crate::engine::verdict::Excuses;
use crate::engine::verdict::FindingPolicy;
use crate::error::Error;
use crate::fs::state::lock_project;
use crate::parallel::on_threads;
use crate::project::Project;
use crate::store::Lock;

/// Models are repaired this many at a time, which bounds the memory that their new bytes take.
const BATCH: usize = 32;

pub struct FixOptions {
    pub check: CheckOptions,
    /// The most that a repair may change.
    pub safety: Safety,
    pub dry_run: bool,
}

/// What became of one model.
#[derive(Debug, Default)]
pub struct ModelFix {
    pub path: String,
    /// The rules whose findings are gone.
    pub repaired: Vec<String>,
    pub declined: Vec<Declined>,
    /// How many findings have a repair, and a waiver that keeps them.
    pub waived: usize,
    /// Where its files were copied first. Git holds any that were not.
    pub copies: Vec<String>,
    /// The lock has a hash of it as it was.
    pub is_locked: bool,
    /// A build step reads it.
    pub is_build_input: bool,
}

#[derive(Debug)]
pub struct Declined {
    pub rules: Vec<String>,
    pub reason: String,
}

/// Tells `on_model` of each model that has a finding with a repair, in the order of their paths.
pub fn fix(project: &Project, options: &FixOptions, on_model: &mut (dyn FnMut(ModelFix) + Send)) -> Result<(), Error> {
    let _project_lock = if options.dry_run { None } else { Some(lock_project(&project.root)?) };
    let checked = check::run(
        project,
        &CheckOptions { no_cache: options.check.no_cache || options.dry_run, ..options.check.clone() },
    )?;
    let mut entries = Vec::new();
    for model in &checked.report.models {
        let Some(index) = checked.inventory.index(&model.path) else { continue };
        let mut repairs = checked.facts[&index].outcome.findings.iter().filter_map(|finding| finding.repair);
        if repairs.any(|repair| repair.safety() <= options.safety) {
            entries.push(&checked.inventory.entries[index]);
        }
    }

    let config = &project.config;
    let lock = Lock::read(&project.disk(), &config.lock)?;
    let policy = FindingPolicy::new(config, Excuses::Applied(project.baseline()?));
    let project_files = ProjectFiles::new(project);
    let done = AtomicUsize::new(0);
    on_threads(options.check.jobs, || {
        for batch in entries.chunks(BATCH) {
            let disk = project.disk();
            let inventory = &checked.inventory;
            let planner = Planner { project, disk: &disk, policy: &policy, inventory, safety: options.safety };
            let plan = |entry| {
                let plan = planner.plan(entry);
                if let Some(progress) = &options.check.progress {
                    progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
                }
                plan
            };
            let plans: Vec<Plan> = batch.par_iter().copied().map(plan).collect();
            let backup = Backup::new(project, plans.iter().flat_map(|plan| &plan.old_files));
            for mut plan in plans {
                if let Err(error) = carry_out(project, &project_files, &backup, &mut plan, options.dry_run) {
                    let rules = std::mem::take(&mut plan.fix.repaired);
                    plan.fix.declined.push(Declined { rules, reason: error.to_string() });
                }
                let mut fix = plan.fix;
                fix.is_locked = lock.entry(&fix.path).is_some()
                    || lock.entries.values().any(|locked| locked.host.as_ref() == Some(&fix.path));
                fix.is_build_input = config.jobs.iter().any(|job| job.reads(&fix.path));
                if !fix.repaired.is_empty() || !fix.declined.is_empty() || fix.waived > 0 {
                    on_model(fix);
                }
            }
        }
        Ok(())
    })
}

fn carry_out(
    project: &Project,
    files: &ProjectFiles,
    backup: &Backup,
    plan: &mut Plan,
    dry_run: bool,
) -> Result<(), Error> {
    if plan.new_files.is_empty() {
        return Ok(());
    }
    replace::check(project, files, plan)?;
    if !dry_run {
        plan.fix.copies = backup.keep(&plan.old_files)?;
        replace::replace(project, plan)?;
    }
    Ok(())
}
