//! One check, from the walk to the report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;

use super::build::{Audit, audit};
use super::compare::Base;
use super::examine::Examiner;
use super::gather::gather_facts;
use super::inventory::{Entry, Inventory};
use super::scope::Scope;
use super::select;
use super::shard::{RunIdentity, Shard, ShardFacts};
use super::verdict::{self, Excuses, FindingPolicy, ProjectRules};
use crate::config::Job;
use crate::error::Error;
use crate::fs::{Disk, FileSource};
use crate::parallel::Progress;
use crate::project::Project;
use crate::report::{ModelReport, Report};
use crate::store::{Cache, Facts, Lock};

#[derive(Clone, Default)]
pub struct CheckOptions {
    pub paths: Vec<PathBuf>,
    /// Judge the one file in `paths` as if it were at this path.
    pub as_path: Option<PathBuf>,
    pub since: Option<String>,
    pub shard: Option<Shard>,
    /// Build twice from scratch. Recipes run in this program, which must be `pipeline`.
    pub rebuild: Option<PathBuf>,
    pub no_waivers: bool,
    pub no_cache: bool,
    /// Give each finding its marks, and each model its limits.
    pub marks: bool,
    /// Report every repeat of a finding, where a report would fold them.
    pub keep_repeats: bool,
    pub jobs: Option<usize>,
    /// Measures to report beyond those that the rules ask for.
    pub extra_measures: Vec<String>,
    pub progress: Option<Progress>,
    /// Only the report is wanted, so it takes each model's measures out of the facts, where it would copy them.
    pub wants_only_report: bool,
}

/// A finished check, with what stands behind its report.
pub(crate) struct Checked {
    pub(crate) report: Report,
    pub(crate) inventory: Inventory,
    /// By index in the inventory.
    pub(crate) facts: BTreeMap<usize, Facts>,
    /// The files that it needed, and found to be Git LFS pointers.
    pub(crate) lfs_pointers: BTreeSet<String>,
}

impl Checked {
    pub(crate) fn facts_by_path(&self) -> BTreeMap<&str, &Facts> {
        self.facts.iter().map(|(&index, facts)| (self.inventory.entries[index].path.as_str(), facts)).collect()
    }
}

/// It runs on the caller's thread pool.
pub(crate) fn run(project: &Project, options: &CheckOptions, excuses: Excuses) -> Result<Checked, Error> {
    let config = &project.config;
    let mut disk = project.disk();
    let stand_in = add_stand_in(project, &mut disk, options)?;
    let path_arguments = if stand_in.is_some() { &[][..] } else { &options.paths };

    // Find the models, and choose those that the run is about.
    let read_stores = || (open_cache(project, &disk, options), Lock::read(&disk, &config.lock));
    let (inventory, (cache, lock)) = rayon::join(|| Inventory::take(project, &disk, path_arguments), read_stores);
    let mut inventory = inventory?;
    let lock = lock?;
    let base = options.since.as_deref().map(|name| Base::open(project, name)).transpose()?;
    let mut scope = choose_scope(project, &disk, &mut inventory, stand_in.as_deref(), options)?;
    let mut affected = None;
    if let Some(base) = &base {
        affected = Some(base.narrow(project, &disk, &inventory, &lock, &mut scope)?);
    }

    // A rule over a class or a room needs the facts of models that are not reported.
    let project_rules = ProjectRules::new(project, &inventory, &scope);
    let needed: Vec<usize> = match options.shard {
        Some(shard) => shard.deal(project_rules.needed_models()),
        None => project_rules.needed_models().into_iter().collect(),
    };
    let mut facts = examine_all(project, &disk, cache.as_ref(), &inventory, &needed, options);

    let reported: Vec<usize> = needed.into_iter().filter(|index| scope.selected.contains(index)).collect();
    let jobs = jobs_to_audit(project, &disk, &inventory, &reported, affected.as_ref(), options);
    let audit = audit(project, &disk, &lock, &jobs, options.rebuild.as_deref())?;

    // From facts to verdicts.
    let mut policy = FindingPolicy::new(config, excuses);
    policy.keeps_repeats = options.keep_repeats;
    policy.shows_marks = options.marks;
    let models = report_models(&policy, &inventory, &reported, &facts, &lock, &audit);
    let output_findings = audit.findings_of_other_files(|path| inventory.index(path).is_some());
    // `merge` judges these for the shards, since it alone has the facts of all.
    let findings = if options.shard.is_some() {
        Vec::new()
    } else {
        project_rules.judge(&policy, &facts, &lock, &output_findings)
    };

    let mut report = verdict::report(project, &disk, findings, models);
    if let Some(shard) = options.shard {
        let run = RunIdentity::new(project, &inventory, scope.clone(), options.no_waivers);
        report.shard = Some(shard_facts(project, shard, run, &facts, &policy, output_findings)?);
    }
    for (model, index) in report.models.iter_mut().zip(&reported) {
        let measures = &mut facts.get_mut(index).expect("a reported model was examined").outcome.measures;
        model.measures = if options.wants_only_report { std::mem::take(measures) } else { measures.clone() };
    }
    if let Some(base) = &base {
        report.since = Some(base.compare(project, &disk, cache.as_ref(), &inventory, &lock, &report.models)?);
    }
    if let Some(cache) = cache {
        cache.save(|path| inventory.index(path).is_some());
    }
    Ok(Checked { report, inventory, facts, lfs_pointers: disk.lfs_pointers() })
}

/// The models that the PATHs ask for, before `--since` narrows them.
fn choose_scope(
    project: &Project,
    disk: &Disk,
    inventory: &mut Inventory,
    stand_in: Option<&str>,
    options: &CheckOptions,
) -> Result<Scope, Error> {
    let selected = match stand_in {
        Some(path) => BTreeSet::from([inventory.add_stand_in(&project.config, path)]),
        None => select::by_paths(project, disk, inventory)?,
    };
    Ok(Scope { selected, named: inventory.named.clone(), changes: None, is_rebuilt: options.rebuild.is_some() })
}

/// What `merge` needs of this run, beside its report.
fn shard_facts(
    project: &Project,
    shard: Shard,
    run: RunIdentity,
    facts: &BTreeMap<usize, Facts>,
    policy: &FindingPolicy,
    output_findings: Vec<verdict::FileFinding>,
) -> Result<serde_json::Value, Error> {
    let commit = project.repository.as_ref().and_then(|repository| repository.commit_id("HEAD").ok());
    let facts =
        ShardFacts { shard, run, commit, facts: facts.clone(), used_waivers: policy.used_waivers(), output_findings };
    serde_json::to_value(facts).map_err(|error| Error::new(error.to_string()))
}

/// Under `--as`, has the disk give the named file at that path, and returns the path.
fn add_stand_in(project: &Project, disk: &mut Disk, options: &CheckOptions) -> Result<Option<String>, Error> {
    let Some(as_path) = &options.as_path else { return Ok(None) };
    let [file] = &options.paths[..] else { return Err(Error::new("--as needs exactly one file to check")) };
    if !file.is_file() {
        return Err(Error::new(format!("{} is not a file that exists", file.display())));
    }
    let path = project.path_from_root(as_path)?;
    if project.config.excludes(&path) {
        return Err(Error::new(format!("`exclude` in the config leaves {path} out")));
    }
    disk.add_stand_in(&path, file, &project.config.reading.limits);
    Ok(Some(path))
}

fn open_cache<'a>(project: &'a Project, disk: &'a Disk, options: &CheckOptions) -> Option<Cache<'a>> {
    // With no config there is no project to keep a cache in. Marks are too large to keep.
    if options.no_cache || options.marks || project.config_name.is_none() {
        return None;
    }
    let cache = Cache::open(&project.root, project.repository.as_ref(), disk)?;
    // A check of every model needs all of it, and the walk leaves a thread idle.
    if options.paths.is_empty() && options.since.is_none() {
        cache.read_ahead();
    }
    Some(cache)
}

fn examine_all(
    project: &Project,
    disk: &Disk,
    cache: Option<&Cache>,
    inventory: &Inventory,
    needed: &[usize],
    options: &CheckOptions,
) -> BTreeMap<usize, Facts> {
    let mut examiner = Examiner::new(&project.config, disk);
    examiner.extra_measures = &options.extra_measures;
    examiner.wants_marks = options.marks;
    let entries: Vec<&Entry> = needed.iter().map(|&index| &inventory.entries[index]).collect();
    let facts = gather_facts(&examiner, cache, &entries, options.progress.as_ref());
    // To collect them would first copy them all, and sort them.
    let mut by_index = BTreeMap::new();
    by_index.extend(needed.iter().copied().zip(facts));
    by_index
}

/// The jobs that make the reported models, and those in scope whose output is no model or is absent.
fn jobs_to_audit<'a>(
    project: &'a Project,
    disk: &Disk,
    inventory: &Inventory,
    reported: &[usize],
    affected: Option<&BTreeSet<String>>,
    options: &CheckOptions,
) -> Vec<&'a Job> {
    let is_first_shard = options.shard.is_none_or(|shard| shard.number == 1);
    let mut jobs = Vec::new();
    for job in &project.config.jobs {
        let output = &job.output;
        let is_wanted = match inventory.index(output) {
            Some(index) => reported.binary_search(&index).is_ok(),
            None => {
                let is_left_out = inventory.not_checked_out.contains(output)
                    || (project.config.excludes(output)
                        && project.config.is_model_output(output)
                        && disk.exists(output));
                let is_in_scope = inventory.is_named(output) && affected.is_none_or(|paths| paths.contains(output));
                is_first_shard && is_in_scope && !is_left_out
            }
        };
        if is_wanted {
            jobs.push(job);
        }
    }
    jobs
}

fn report_models(
    policy: &FindingPolicy,
    inventory: &Inventory,
    reported: &[usize],
    facts: &BTreeMap<usize, Facts>,
    lock: &Lock,
    audit: &Audit,
) -> Vec<ModelReport> {
    let report = |index: &usize| {
        let entry = &inventory.entries[*index];
        verdict::report_model(policy, entry, &facts[index], lock, audit.findings_of(&entry.path))
    };
    reported.par_iter().map(report).collect()
}
