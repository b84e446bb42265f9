//! `pipeline manifest`: what a game needs to know of the layers that pass.

use std::collections::BTreeSet;

use game::Manifest;
use stages::Stage;

use super::LeftOut;
use crate::engine::figures::manifest_of;
use crate::engine::protect::{ProjectFiles, Role, write_project_file};
use crate::engine::{CheckOptions, Checked};
use crate::error::Error;
use crate::fs::FileSource;
use crate::project::Project;
use crate::report::{StageStatus, Status};

#[derive(Debug)]
pub struct ManifestUpdate {
    pub path: String,
    pub layers: usize,
    pub left_out: Vec<LeftOut>,
    /// The file on disk said something else.
    pub was_stale: bool,
}

/// With `only_check`, it writes nothing.
pub fn manifest(project: &Project, only_check: bool, options: &CheckOptions) -> Result<ManifestUpdate, Error> {
    let path = project.config.manifest.path();
    if !only_check {
        ProjectFiles::new(project).check_own_file(path, &Role::Manifest)?;
    }
    let checked = super::check::run(project, options)?;
    refuse_partial_checkout(project, &checked)?;
    let mut manifest = manifest_of(&project.config, &checked.facts_by_path());
    let left_out = remove_unfit(&mut manifest, &checked);

    // As strictly as a game's loader may read it: a byte order mark or UTF-16 makes it stale.
    let old = project.disk().read(path).ok().and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
    let was_stale = old.as_ref() != Some(&manifest);
    if was_stale && !only_check {
        let text = serde_json::to_string_pretty(&manifest).map_err(|error| Error::new(error.to_string()))? + "\n";
        write_project_file(project, path, text.as_bytes())?;
    }
    let layers = manifest.hosts.values().map(|host| host.layers.len()).sum();
    Ok(ManifestUpdate { path: path.into(), layers, left_out, was_stale })
}

/// The game would lose each layer that this checkout lacks.
fn refuse_partial_checkout(project: &Project, checked: &Checked) -> Result<(), Error> {
    let mut absent = checked.inventory.not_checked_out.files.iter();
    match absent.find(|path| project.config.classify(path).host.is_some()) {
        Some(layer) => Err(Error::with_help(
            format!("the layer {layer} is not checked out, so the manifest would lack it"),
            "add its folder with `git sparse-checkout add`",
        )),
        None => Ok(()),
    }
}

/// Takes out each host and layer that the game must not be given, and says why.
fn remove_unfit(manifest: &mut Manifest, checked: &Checked) -> Vec<LeftOut> {
    let mut left_out = Vec::new();
    for (host_path, mut host) in std::mem::take(&mut manifest.hosts) {
        let host_fault = why_unfit(checked, &host_path);
        for layer in std::mem::take(&mut host.layers) {
            match (why_unfit(checked, &layer.file), &host_fault) {
                (Some(fault), _) => left_out.push(LeftOut { path: layer.file, reason: format!("it {fault}") }),
                (None, Some(fault)) => left_out.push(LeftOut { path: layer.file, reason: format!("its host {fault}") }),
                (None, None) => host.layers.push(layer),
            }
        }
        match host_fault {
            Some(fault) => left_out.push(LeftOut { path: host_path, reason: format!("it {fault}") }),
            None => _ = manifest.hosts.insert(host_path, host),
        }
    }
    left_out
}

fn why_unfit(checked: &Checked, path: &str) -> Option<String> {
    let model = checked.report.model(path)?;
    if model.status == Status::Fail {
        let failures = model.findings.iter().filter(|finding| finding.fails());
        let rules: BTreeSet<&str> = failures.map(|finding| finding.rule.as_str()).collect();
        return Some(format!("fails {}", Vec::from_iter(rules).join(", ")));
    }
    // A waiver lets a model through the gate, but cannot supply the figures that it lacks.
    let facts = &checked.facts[&checked.inventory.index(path)?];
    let was_skipped = |stage| model.stages[stage] == StageStatus::NotRun;
    if facts.outcome.not_run.iter().any(was_skipped) || (!facts.is_whole && was_skipped(&Stage::Determinism)) {
        return Some("could not be measured".into());
    }
    None
}
