//! `pipeline merge`: joins the reports of all shards into the report of one run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::engine::inventory::Inventory;
use crate::engine::shard::{RunIdentity, ShardFacts};
use crate::engine::verdict::Excuses;
use crate::engine::verdict::{self, FindingPolicy, ProjectRules};
use crate::error::Error;
use crate::fs::decode_settings;
use crate::paths::FileKind;
use crate::project::{self, Project};
use crate::report::{Comparison, Report};
use crate::store::Lock;

/// One shard's report.
struct Part {
    report: Report,
    facts: ShardFacts,
}

impl Part {
    fn is_of_same_run(&self, other: &Self) -> bool {
        let base = |part: &Self| part.report.since.as_ref().map(|since| since.base.clone());
        self.facts.run == other.facts.run
            && self.facts.shard.count == other.facts.shard.count
            && self.facts.commit == other.facts.commit
            && base(self) == base(other)
    }
}

/// Needs the same checkout as the shards had, but not the content of its models.
pub fn merge(config: Option<&Path>, files: &[PathBuf]) -> Result<(Project, Report), Error> {
    let mut parts = files.iter().map(|file| read_part(file)).collect::<Result<Vec<_>, _>>()?;
    parts.sort_by_key(|part| part.facts.shard.number);
    let run = check_complete(&parts)?;

    let project = project::open(config, &[], run.overrides.clone())?;
    let disk = project.disk();
    let named: Vec<PathBuf> = run.scope.named.iter().map(|path| project.root.join(path)).collect();
    let inventory = Inventory::take(&project, &disk, &named)?;
    if RunIdentity::new(&project, &inventory, run.scope.clone(), run.no_waivers) != run {
        return Err(Error::with_help(
            "the shards checked other models or rules than are here",
            "merge in a checkout of the same commit, with the same version of pipeline",
        ));
    }

    check_commit(&project, parts[0].facts.commit.as_deref())?;

    let excuses = if run.no_waivers { Excuses::Ignored } else { Excuses::Applied(project.baseline()?) };
    let policy = FindingPolicy::new(&project.config, excuses);
    let mut models = Vec::new();
    let mut facts = BTreeMap::new();
    let mut output_findings = Vec::new();
    let mut since = None;
    for part in parts {
        models.extend(part.report.models);
        facts.extend(part.facts.facts);
        output_findings.extend(part.facts.output_findings);
        policy.add_used_waivers(part.facts.used_waivers);
        if let Some(comparison) = part.report.since {
            add_comparison(&mut since, comparison);
        }
    }
    models.sort_by(|a, b| a.path.cmp(&b.path));

    let incomplete = || Error::new("the shards do not hold every model between them");
    let selected = &run.scope.selected;
    if models.len() != selected.len() || selected.last().is_some_and(|&last| last >= inventory.entries.len()) {
        return Err(incomplete());
    }
    let project_rules = ProjectRules::new(&project, &inventory, &run.scope);
    if !project_rules.needed_models().iter().eq(facts.keys()) {
        return Err(incomplete());
    }
    let findings = project_rules.judge(&policy, &facts, &Lock::read(&disk, &project.config.lock)?, &output_findings);
    let report = Report { since, ..verdict::report(&project, &disk, findings, models) };
    Ok((project, report))
}

/// Old shards would pass a model that has changed since.
fn check_commit(project: &Project, checked: Option<&str>) -> Result<(), Error> {
    let (Some(repository), Some(checked)) = (&project.repository, checked) else { return Ok(()) };
    let Ok(here) = repository.commit_id("HEAD") else { return Ok(()) };
    let has_same_models = || {
        let changed = repository.commit_id(checked).and_then(|id| repository.changed_since(&id));
        changed.is_ok_and(|paths| paths.iter().all(|path| FileKind::of(path) == FileKind::Other))
    };
    if here == checked || has_same_models() {
        return Ok(());
    }
    let message = format!("the shards checked the commit {checked:.12}, and this is {here:.12}");
    Err(Error::with_help(message, "run the shards again, or merge in a checkout of their commit"))
}

fn read_part(file: &Path) -> Result<Part, Error> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }

    let name = file.display().to_string();
    let bytes = std::fs::read(file).map_err(|error| Error::new(format!("{name} cannot be read: {}", error.kind())))?;
    let source = decode_settings(&name, &bytes)?;
    if let Ok(Head { version }) = serde_json::from_str(&source.text)
        && version > Report::VERSION
    {
        let message = format!("{name} has version {version}, which is newer than this program");
        return Err(Error::with_help(message, SAME_VERSION));
    }
    let mut report: Report = serde_json::from_str(&source.text).map_err(|error| {
        Error::with_help(format!("{name} is not a JSON report: {error}"), "run each shard with --format json")
    })?;
    let Some(facts) = report.shard.take() else {
        return Err(Error::new(format!("{name} is not the report of a run with --shard")));
    };
    match serde_json::from_value(facts) {
        Ok(facts) => Ok(Part { report, facts }),
        Err(error) => Err(Error::with_help(format!("the shard in {name} cannot be read: {error}"), SAME_VERSION)),
    }
}

const SAME_VERSION: &str = "merge with the version of pipeline that ran the shards";

/// Each shard of one run must be there once. `parts` are sorted by number.
fn check_complete(parts: &[Part]) -> Result<RunIdentity, Error> {
    let Some(first) = parts.first() else { return Err(Error::new("there are no reports to merge")) };
    if !parts.iter().all(|part| part.is_of_same_run(first)) {
        return Err(Error::new("these shards are not of one run: their commits, files, rules or options differ"));
    }
    let count = first.facts.shard.count;
    let numbers: Vec<usize> = parts.iter().map(|part| part.facts.shard.number).collect();
    if let Some(pair) = numbers.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::new(format!("shard {}/{count} is given twice", pair[0])));
    }
    if let Some(missing) = (1..=count).find(|number| !numbers.contains(number)) {
        return Err(Error::new(format!("shard {missing}/{count} is missing")));
    }
    Ok(first.facts.run.clone())
}

/// Every shard lists the same changes to the gate, and its own models.
fn add_comparison(merged: &mut Option<Comparison>, part: Comparison) {
    let Some(merged) = merged else {
        *merged = Some(part);
        return;
    };
    merged.before.extend(part.before);
    merged.passes_by_loosening.extend(part.passes_by_loosening);
    merged.passes_by_loosening.sort();
    merged.passes_by_loosening.dedup();
}
