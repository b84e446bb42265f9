//! One run split over several machines, and joined again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::baseline::Baseline;
use crate::config::Overrides;
use crate::disk::guard;
use crate::error::{Error, Mistake};
use crate::examine::Facts;
use crate::plan::Inventory;
use crate::verdict::{Across, Bench, Scope};
use crate::{Project, Report};

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text
            .split_once('/')
            .and_then(|(number, count)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? }));
        parts
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or_else(|| "write it as 2/8, counting from 1".into())
    }
}

impl Shard {
    pub(crate) fn takes(self, turn: usize) -> bool {
        turn % self.count + 1 == self.number
    }
}

/// What every shard of one run has in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    overrides: Overrides,
    no_waivers: bool,
    scope: Scope,
    /// Over the program's version, the config, the baseline and the list of models, which the indices in `scope` refer to.
    project: String,
}

impl Run {
    pub(crate) fn new(project: &Project, inventory: &Inventory, scope: Scope, no_waivers: bool) -> Self {
        let paths: Vec<&String> = inventory.entries.iter().map(|entry| &entry.path).collect();
        let (config, baseline) = (&project.config, Baseline::of(project).ok().map(|baseline| baseline.failures));
        let all = format!("{} {} {:?} {baseline:?} {paths:?}", env!("CARGO_PKG_VERSION"), config.tree, config.game);
        Self {
            overrides: project.overrides.clone(),
            no_waivers,
            scope,
            project: blake3::hash(all.as_bytes()).to_string(),
        }
    }
}

/// What a shard's report carries for `merge`. Only the same version of the program reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShardFacts {
    pub(crate) shard: Shard,
    pub(crate) run: Run,
    /// A report that is left over from another commit can have the same paths and rules.
    pub(crate) commit: Option<String>,
    pub(crate) facts: BTreeMap<usize, Facts>,
    pub(crate) used_waivers: BTreeSet<usize>,
    pub(crate) of_builds: Vec<(stages::Finding, String)>,
}

#[derive(Deserialize)]
struct Head {
    version: u32,
}

fn read(file: &Path) -> Result<(Report, ShardFacts), Error> {
    let name = file.display().to_string();
    let bytes = std::fs::read(file).map_err(|error| Error::new(format!("{name} cannot be read: {}", error.kind())))?;
    let text = crate::config::tree::decode(&name, &bytes)?;
    if let Some(later) = serde_json::from_str::<Head>(&text.text).ok().filter(|head| head.version > Report::VERSION) {
        let message = format!("{name} has version {}, which is newer than this program", later.version);
        return Err(Mistake::new(message).helping("merge with the version of pipeline that ran the shards").into());
    }
    let mut report: Report = serde_json::from_str(&text.text).map_err(|error| {
        Mistake::new(format!("{name} is not a JSON report: {error}")).helping("run each shard with --format json")
    })?;
    let facts =
        report.shard.take().ok_or_else(|| Error::new(format!("{name} is not the report of a run with --shard")))?;
    Ok((report, facts))
}

/// Needs the same checkout as the shards had, but not the content of its models.
pub fn merge(config: Option<&Path>, files: &[PathBuf]) -> Result<(Project, Report), Error> {
    let mut parts = files.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
    parts.sort_by_key(|(_, facts)| facts.shard.number);
    let Some((report, first)) = parts.first() else { return Err(Error::new("there are no reports to merge")) };
    let (run, count) = (first.run.clone(), first.shard.count);
    let history = |report: &Report, facts: &ShardFacts| {
        (facts.commit.clone(), report.since.as_ref().map(|since| since.base.clone()))
    };
    let differs = |(other, facts): &(Report, ShardFacts)| {
        facts.run != run || facts.shard.count != count || history(other, facts) != history(report, first)
    };
    if parts.iter().any(differs) {
        return Err(Error::new("these shards are not of one run: their commits, files, rules or options differ"));
    }
    if let Some(pair) = parts.windows(2).find(|pair| pair[0].1.shard == pair[1].1.shard) {
        return Err(Error::new(format!("shard {}/{count} is given twice", pair[0].1.shard.number)));
    }
    if let Some(number) =
        (1..=count).find(|&number| parts.get(number - 1).is_none_or(|(_, facts)| facts.shard.number != number))
    {
        return Err(Error::new(format!("shard {number}/{count} is missing")));
    }

    let project = crate::project::open(config, &[], run.overrides.clone())?;
    let inventory =
        Inventory::take(&project, &run.scope.named.iter().map(|path| project.root.join(path)).collect::<Vec<_>>())?;
    if Run::new(&project, &inventory, run.scope.clone(), run.no_waivers) != run {
        return Err(Mistake::new("the shards checked other models or rules than are here")
            .helping("merge in a checkout of the same commit, with the same version of pipeline")
            .into());
    }
    let bench = Bench::new(&project, if run.no_waivers { None } else { Some(Baseline::of(&project)?) });
    let (mut models, mut facts, mut of_builds, mut since) = (Vec::new(), BTreeMap::new(), Vec::new(), None);
    for (report, part) in parts {
        models.extend(report.models);
        facts.extend(part.facts);
        of_builds.extend(part.of_builds);
        guard(&bench.used).extend(part.used_waivers);
        if let Some(own) = report.since {
            since.get_or_insert_with(|| own.clone()).before.extend(own.before);
        }
    }
    models.sort_by(|a, b| a.path.cmp(&b.path));
    let is_in_range = run.scope.selected.last().is_none_or(|&last| last < inventory.entries.len());
    let across = is_in_range.then(|| Across::new(&project, &inventory, &run.scope));
    let across =
        across.filter(|across| across.needed().iter().eq(facts.keys()) && models.len() == run.scope.selected.len());
    let findings = across
        .ok_or_else(|| Error::new("the shards do not hold every model between them"))?
        .judge(&bench, &facts, &of_builds);
    let report = Report { since, ..Report::new(&project, findings, models) };
    Ok((project, report))
}
