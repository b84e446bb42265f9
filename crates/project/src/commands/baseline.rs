//! `pipeline baseline`.

use stages::{Stage, registry};

use crate::engine::protect::{ProjectFiles, Role, write_project_file};
use crate::engine::verdict::Excuses;
use crate::engine::{self, CheckOptions, Checked};
use crate::error::Error;
use crate::fs::state::lock_project;
use crate::parallel::on_threads;
use crate::project::Project;
use crate::report::Finding;
use crate::store::{Baseline, Failure};

#[derive(Debug)]
pub struct BaselineUpdate {
    pub path: String,
    pub entries: usize,
    pub dropped: usize,
}

/// With `prune`, it adds nothing: it drops what is fixed, and tightens what has got better.
pub fn baseline(project: &Project, prune: bool, options: &CheckOptions) -> Result<BaselineUpdate, Error> {
    let path = project.config.baseline.clone();
    ProjectFiles::new(project).check_own_file(&path, &Role::Baseline)?;
    let _project_lock = lock_project(&project.root)?;
    // Writing it afresh is the way out of a merge conflict.
    let starts_afresh = !prune && Baseline::has_conflict(&project.disk(), &path)?;
    let old = if starts_afresh { Baseline::default() } else { project.baseline()? };

    let checked = check_without_baseline(project, options)?;
    let mut new = Baseline::default();
    for (owner, findings) in findings_by_owner(&checked) {
        new.record(owner, findings);
        if prune {
            undo_additions(&mut new, &old, owner, findings);
        }
    }
    for (fingerprint, failure) in &old.failures {
        let is_absent = checked.inventory.not_checked_out.contains(&failure.path);
        if is_absent || (prune && could_not_run(&checked, failure)) {
            new.failures.insert(fingerprint.clone(), failure.clone());
        }
    }

    write_project_file(project, &path, new.to_toml().as_bytes())?;
    let dropped = old.failures.keys().filter(|fingerprint| !new.failures.contains_key(*fingerprint)).count();
    Ok(BaselineUpdate { path, entries: new.failures.len(), dropped })
}

/// Every failure that no waiver excuses, with none folded into another. Fails if a model's failures cannot be known.
pub(crate) fn check_without_baseline(project: &Project, options: &CheckOptions) -> Result<Checked, Error> {
    let options = CheckOptions { keep_repeats: true, ..options.clone() };
    let checked = on_threads(options.jobs, || engine::run(project, &options, Excuses::Applied(Baseline::default())))?;
    for model in &checked.report.models {
        if model.findings.iter().any(|finding| !registry::is_excusable(&finding.rule)) {
            let message = format!("{} is behind a Git LFS pointer, so its failures are not known", model.path);
            return Err(Error::with_help(message, "run `git lfs pull`, and try again"));
        }
    }
    Ok(checked)
}

/// Each model's path with its findings, and last the project's findings under the empty path.
pub(crate) fn findings_by_owner(checked: &Checked) -> impl Iterator<Item = (&str, &[Finding])> {
    let of_models = checked.report.models.iter().map(|model| (model.path.as_str(), &model.findings[..]));
    of_models.chain([("", &checked.report.findings[..])])
}

/// Where the old baseline does not excuse a finding, puts back the old entry, or none.
fn undo_additions(new: &mut Baseline, old: &Baseline, owner: &str, findings: &[Finding]) {
    let mut findings = findings.to_vec();
    old.excuse(owner, &mut findings);
    for finding in findings.iter().filter(|finding| finding.fails()) {
        match old.failures.get(&finding.fingerprint) {
            Some(recorded) => new.failures.insert(finding.fingerprint.clone(), recorded.clone()),
            None => new.failures.remove(&finding.fingerprint),
        };
    }
}

/// A failure whose rule could not run today is not known to be fixed.
fn could_not_run(checked: &Checked, failure: &Failure) -> bool {
    if failure.path.is_empty() {
        let absent = &checked.inventory.not_checked_out;
        let is_partial = !absent.files.is_empty() || !absent.submodules.is_empty();
        return is_partial || checked.report.findings.iter().any(|finding| registry::means_not_run(&finding.rule));
    }
    let facts = checked.inventory.index(&failure.path).and_then(|index| checked.facts.get(&index));
    let (Some(facts), Some(stage)) = (facts, registry::stage_of(&failure.rule)) else { return false };
    let needs_whole_model = matches!(stage, Stage::Ingest | Stage::Determinism);
    facts.outcome.not_run.contains(&stage) || (needs_whole_model && !facts.is_whole)
}
