//! What a run could not look at. None of it may pass in silence.

use std::collections::{BTreeMap, BTreeSet};

use stages::stain::{self, HostComparison};
use stages::units::counted;
use stages::{Severity, determinism, ingest};

use super::model::compare_host;
use super::policy::{FindingPolicy, Owner, fingerprint};
use super::project_rules::FileFinding;
use crate::config::values::Level;
use crate::config::{Config, Format};
use crate::engine::inventory::Inventory;
use crate::engine::scope::Scope;
use crate::paths::{extension, without_extension};
use crate::project::Project;
use crate::report::Finding;
use crate::store::{Facts, Lock};

/// Every path that one of these findings can be about.
pub(in crate::engine) fn unseen_paths<'a>(project: &'a Project, inventory: &'a Inventory) -> BTreeSet<&'a String> {
    let absent = &inventory.not_checked_out;
    let mut paths: BTreeSet<&String> = inventory.unread_models.iter().chain(&inventory.links_out).collect();
    paths.extend(absent.files.iter().chain(&absent.submodules));
    paths.extend(unbuilt_outputs(project, inventory));
    paths
}

fn unbuilt_outputs<'a>(project: &'a Project, inventory: &'a Inventory) -> impl Iterator<Item = &'a String> {
    let outputs = project.config.jobs.iter().map(|job| &job.output);
    outputs.filter(|output| !project.root.join(output).exists() && !inventory.not_checked_out.contains(output))
}

/// One finding for each format that is not read. The baseline has been applied to them.
pub(super) fn unread_formats(policy: &FindingPolicy, inventory: &Inventory, scope: &Scope) -> Vec<Finding> {
    let config = policy.config;
    // Each file is judged alone first, since a severity, a waiver or the baseline may single it out.
    let mut findings = Vec::new();
    for path in inventory.unread_models.iter().filter(|path| scope.covers(path)) {
        let is_taken = would_be_taken(config, path);
        if !is_taken && config.jobs.iter().any(|job| job.reads(path)) {
            continue;
        }
        let raw = unread_finding(path, &format!("{path} was"));
        let finding = stages::Finding { is_advice: !is_taken, ..raw.about(path) };
        findings.extend(FileFinding { path: path.clone(), finding }.apply(policy));
    }
    policy.apply_baseline("", &mut findings);
    if policy.keeps_repeats {
        return findings;
    }
    let mut groups: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        groups
            .entry((extension(&finding.paths[0]).into_owned(), finding.severity, finding.waived))
            .or_default()
            .push(finding);
    }
    groups.into_values().map(fold_unread).collect()
}

/// Whether a class takes a file, or would take it as glTF.
fn would_be_taken(config: &Config, path: &str) -> bool {
    let stem = without_extension(path);
    let spellings = [path.to_owned(), format!("{stem}.glb"), format!("{stem}.gltf")];
    !config.has_rules || spellings.iter().any(|path| config.is_taken(path))
}

/// `subject` starts the message, as in "a.fbx was".
fn unread_finding(path: &str, subject: &str) -> stages::Finding {
    match Format::of(path).map(Format::key) {
        Some(key) => {
            stages::Finding::new(&ingest::UNCHECKED, format!("{subject} not checked: `formats` lacks \"{key}\""))
                .helping(format!(
                    "To check such files, add \"{key}\" to `formats`. To leave them out, list them in `exclude`."
                ))
        }
        None => stages::Finding::new(&ingest::UNCHECKED, format!("{subject} not checked: that format cannot be read"))
            .helping("Export it as .glb. To leave such files out, list them in `exclude`."),
    }
}

fn fold_unread(mut group: Vec<Finding>) -> Finding {
    let paths: Vec<String> = group.iter().flat_map(|finding| finding.paths.clone()).collect();
    let mut folded = group.swap_remove(0);
    if paths.len() > 1 {
        let format = extension(&paths[0]);
        let subject = format!("{}, such as {}, were", counted(paths.len(), &format!(".{format} file")), paths[0]);
        let raw =
            unread_finding(&paths[0], &subject).about(format!("{format} {:?} {}", folded.severity, folded.waived));
        folded.fingerprint = fingerprint("", &raw);
        folded.message = raw.message;
        folded.count = paths.len();
        folded.paths = paths;
    }
    folded
}

/// Folders behind links, outputs that were never built, and what git did not check out.
pub(super) fn absent_files(
    project: &Project,
    policy: &FindingPolicy,
    inventory: &Inventory,
    scope: &Scope,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |rule, path: &String, what: &str| {
        if scope.covers(path) {
            let finding = stages::Finding::new(rule, format!("{path} {what}")).about(path);
            findings.extend(FileFinding { path: path.clone(), finding }.apply(policy));
        }
    };
    for path in &inventory.links_out {
        add(&ingest::OUTSIDE_PROJECT, path, "is a symbolic link out of the project, so no model in it was checked");
    }
    for path in unbuilt_outputs(project, inventory) {
        add(&determinism::NOT_BUILT, path, "has not been built");
    }
    findings.extend(not_checked_out(policy, inventory, scope));
    findings
}

/// A warning, but an error for what a change touches: that would otherwise be merged unchecked.
fn not_checked_out(policy: &FindingPolicy, inventory: &Inventory, scope: &Scope) -> Vec<Finding> {
    let absent = &inventory.not_checked_out;
    let changed_files: BTreeSet<&String> = scope.changed_files().collect();
    let mut changed = Vec::new();
    let mut unchanged = Vec::new();
    for path in absent.files.iter().chain(&absent.submodules).filter(|path| scope.covers(path)) {
        if changed_files.contains(path) { changed.push(path.as_str()) } else { unchanged.push(path.as_str()) }
    }

    let mut findings = Vec::new();
    if !changed.is_empty() {
        let message = format!("the change touches what is not checked out: {}", describe_absent(inventory, &changed));
        // The paths are in the fingerprint, so that no baseline entry excuses the next change.
        let raw = stages::Finding::new(&ingest::NOT_CHECKED_OUT, message).about(changed.join(" "));
        let finding = policy.apply(&raw, Owner::Project(&changed), None, None);
        findings.extend(finding.map(|finding| Finding { severity: Severity::Error, count: changed.len(), ..finding }));
    }
    if !unchanged.is_empty() {
        let message = format!("git has more than is checked out: {}", describe_absent(inventory, &unchanged));
        let raw = stages::Finding { count: unchanged.len(), ..stages::Finding::new(&ingest::NOT_CHECKED_OUT, message) };
        findings.extend(policy.apply(&raw, Owner::Project(&unchanged), None, None));
    }
    findings
}

fn describe_absent(inventory: &Inventory, paths: &[&str]) -> String {
    let (submodules, models): (Vec<&str>, Vec<&str>) =
        paths.iter().partition(|path| inventory.not_checked_out.submodules.contains(**path));
    let mut parts = Vec::new();
    if !models.is_empty() {
        parts.push(format!("a sparse checkout left out {}", one_or_count(&models, "model")));
    }
    for submodule in submodules {
        parts.push(format!("the submodule {submodule} is empty"));
    }
    parts.join(", and ")
}

/// "a.glb", or "3 models, such as a.glb".
fn one_or_count(paths: &[&str], noun: &str) -> String {
    match paths {
        [only] => only.to_string(),
        _ => format!("{}, such as {}", counted(paths.len(), noun), paths[0]),
    }
}

/// The layers whose hosts could have changed unnoticed, since the lock has nothing to compare them with.
pub(super) fn unlocked_hosts(
    policy: &FindingPolicy,
    inventory: &Inventory,
    scope: &Scope,
    facts: &BTreeMap<usize, Facts>,
    lock: &Lock,
) -> Option<Finding> {
    let config = policy.config;
    let mut layers = Vec::new();
    let mut strictest_class = None;
    for index in &scope.selected {
        let entry = &inventory.entries[*index];
        let Some(class) = config.class(&entry.classification) else { continue };
        if entry.classification.host.is_none() {
            continue;
        }
        let level = config.level(Some(class), &stain::NOT_LOCKED.name);
        let comparison = compare_host(class, entry, &facts[index], lock.entry(&entry.path));
        if matches!(comparison, HostComparison::NotLocked) && level != Level::Off {
            layers.push(entry.path.as_str());
            if strictest_class.is_none_or(|known| level > config.level(Some(known), &stain::NOT_LOCKED.name)) {
                strictest_class = Some(class);
            }
        }
    }
    let class = strictest_class?;
    let message = format!(
        "the lock has no record of the host of {}, so a changed host would go unseen",
        one_or_count(&layers, "layer")
    );
    let raw = stages::Finding { count: layers.len(), ..stages::Finding::new(&stain::NOT_LOCKED, message) };
    policy.apply(&raw, Owner::Project(&layers), Some(class), Some(class.tree.blame_key("stain").place()))
}
