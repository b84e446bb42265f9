//! The run itself: choose models, gather their facts in parallel, and give the verdict.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use model::Resolver;
use rayon::prelude::*;

use crate::baseline::Baseline;
use crate::cache::Cache;
use crate::config::Shelf;
use crate::disk::{Disk, guard};
use crate::examine::{Examiner, Facts};
use crate::lock::Lock;
use crate::plan::{Entry, Inventory};
use crate::shard::{Shard, ShardFacts};
use crate::since::Base;
use crate::verdict::{Across, Bench, Scope};
use crate::{Error, Project, Report, build};

/// Told how many of how many are done.
pub type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

#[derive(Clone, Default)]
pub struct CheckOptions {
    pub paths: Vec<PathBuf>,
    pub since: Option<String>,
    pub shard: Option<Shard>,
    /// Build twice from scratch. Recipes run in this program, which must be `pipeline`.
    pub rebuild: Option<PathBuf>,
    pub no_waivers: bool,
    pub no_cache: bool,
    pub jobs: Option<usize>,
    pub extra_measures: Vec<String>,
    pub progress: Option<Progress>,
}

/// Runs work on threads of its own, whose stacks have room for the deepest JSON that is allowed.
pub fn on_threads<T: Send>(jobs: Option<usize>, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).stack_size(16 << 20).build();
    pool.map_err(|error| Error::new(format!("threads cannot be started: {error}")))?.install(work)
}

pub fn check(project: &Project, options: &CheckOptions) -> Result<Report, Error> {
    let baseline = if options.no_waivers { None } else { Some(Baseline::of(project)?) };
    on_threads(options.jobs, || {
        let (report, facts) = run(project, options, baseline)?;
        // Freeing them takes as long as writing the report, so another thread does it meanwhile.
        rayon::spawn(|| drop(facts));
        Ok(report.folded())
    })
}

/// The report with every repeat still in it, and the facts behind it by path.
pub(crate) fn run(
    project: &Project,
    options: &CheckOptions,
    baseline: Option<Baseline>,
) -> Result<(Report, BTreeMap<String, Facts>), Error> {
    let disk = project.disk();
    let (inventory, cache) = rayon::join(
        || Inventory::take(project, &options.paths),
        || (!options.no_cache).then(|| Cache::open(project, &disk)).flatten(),
    );
    let (inventory, lock) = (inventory?, Lock::read(&disk, &project.config.lock)?);
    let mut scope = Scope { named: inventory.named.clone(), is_rebuilt: options.rebuild.is_some(), ..Scope::default() };
    let base = options.since.as_deref().map(|name| Base::open(project, name)).transpose()?;
    scope.selected = inventory.select(project, &disk)?;
    let reached = base.as_ref().map(|base| base.narrow(project, &inventory, &disk, &lock, &mut scope)).transpose()?;

    let across = Across::new(project, &inventory, &scope);
    let is_ours = |turn: usize| options.shard.is_none_or(|shard| shard.takes(turn));
    let needed: Vec<usize> =
        across.needed().into_iter().enumerate().filter(|(turn, _)| is_ours(*turn)).map(|(_, index)| index).collect();
    let facts = gather(project, &disk, cache.as_ref(), &inventory, &needed, options);
    cache.into_iter().for_each(|cache| cache.save(|path| inventory.index(path).is_some()));

    let reported: Vec<usize> = needed.into_iter().filter(|index| scope.selected.contains(index)).collect();
    let outputs: BTreeSet<&str> = reported.iter().map(|&index| inventory.entries[index].path.as_str()).collect();
    let is_other_output = |path: &str| {
        let is_reached = reached.as_ref().is_none_or(|reached| reached.contains(path));
        let has_no_entry = || !crate::walk::is_model(path) || !disk.exists(path);
        is_ours(0) && inventory.is_named(path) && is_reached && has_no_entry()
    };
    let jobs: Vec<_> = project
        .config
        .jobs
        .iter()
        .filter(|job| outputs.contains(job.output.as_str()) || is_other_output(&job.output))
        .collect();
    let of_builds = build::audit(project, &disk, &lock, &jobs, options.rebuild.as_deref())?;

    let bench = Bench::new(project, baseline);
    let model = |&index: &usize| {
        let entry = &inventory.entries[index];
        bench.model(entry, &facts[&index], &lock, of_builds.get(entry.path.as_str()).map(Vec::as_slice))
    };
    let models = reported.par_iter().map(model).collect();
    let of_others = of_builds.iter().filter(|(path, _)| !outputs.contains(**path));
    let named = |path: &str, raw: &stages::Finding| {
        (stages::Finding { message: format!("{path}: {}", raw.message), ..raw.clone() }.about(path), path.to_owned())
    };
    let of_others: Vec<_> =
        of_others.flat_map(|(path, findings)| findings.iter().map(|raw| named(path, raw))).collect();

    let findings = if options.shard.is_some() { Vec::new() } else { across.judge(&bench, &facts, &of_others) };
    let mut report = Report::new(project, findings, models);
    report.since = base.map(|base| base.compare(project, &inventory, &lock, &report.models)).transpose()?;
    report.shard = options.shard.map(|shard| ShardFacts {
        shard,
        run: crate::shard::Run::new(project, &inventory, scope.clone(), options.no_waivers),
        commit: project.repository.as_ref().and_then(|repository| repository.commit("HEAD").ok()),
        facts: facts.clone(),
        used_waivers: guard(&bench.used).clone(),
        of_builds: of_others,
    });
    Ok((report, facts.into_iter().map(|(index, facts)| (inventory.entries[index].path.clone(), facts)).collect()))
}

fn gather(
    project: &Project,
    disk: &Disk,
    cache: Option<&Cache>,
    inventory: &Inventory,
    needed: &[usize],
    options: &CheckOptions,
) -> BTreeMap<usize, Facts> {
    let (config, entries) = (&project.config, &inventory.entries);
    let mut examiner = Examiner::new(config, disk);
    examiner.extra_measures = &options.extra_measures;
    let signature =
        |class| blake3::hash(format!("{} {:?}", config.signature(class), options.extra_measures).as_bytes());
    let (signatures, unclassed): (Vec<_>, _) =
        (config.classes.iter().map(|class| signature(Some(class))).collect(), signature(None));

    // How many models still need each host. Its layers are taken together, and the last of them lets it go.
    let mut waiting: HashMap<&str, AtomicUsize> = HashMap::new();
    for host in needed.iter().filter_map(|&index| entries[index].placement.host.as_deref()) {
        *waiting.entry(host).or_default().get_mut() += 1;
    }
    needed.iter().for_each(|&index| {
        waiting.get_mut(entries[index].path.as_str()).into_iter().for_each(|count| *count.get_mut() += 1)
    });
    let mut order = needed.to_vec();
    order.sort_by_key(|&index| entries[index].placement.host.as_ref().unwrap_or(&entries[index].path));

    let facts_of = |Entry { path, placement, may_be_linked }: &Entry| {
        let file = if *may_be_linked { disk.open(path) } else { disk.open_walked(path) };
        let key = file.as_ref().ok().map(|file| {
            let options = placement.class.map_or(&unclassed, |class| &signatures[class]);
            let place = format!("{:?}", (&placement.host, placement.value));
            blake3::Hasher::new()
                .update(options.as_bytes())
                .update(file.hash.as_bytes())
                .update(place.as_bytes())
                .finalize()
        });
        if let Some(facts) = cache.zip(key).and_then(|(cache, key)| cache.get(path, key)) {
            return facts;
        }
        let own =
            if waiting.contains_key(path.as_str()) { examiner.shared(path) } else { examiner.load(path, file.clone()) };
        let host = examiner.host(placement);
        let examine = || examiner.examine(path, placement, &own, host.as_deref());
        let facts = match needed.len() < rayon::current_num_threads() {
            true => rayon::join(|| examiner.decode_ahead(placement, &own), examine).1,
            false => examine(),
        };
        // What is absent has no hash to notice its arrival by. A host is read apart from its key, and may have changed.
        let is_settled = own.is_whole
            && host.as_ref().is_none_or(|host| host.is_whole)
            && file.is_ok_and(|file| file.hash == own.files[0].1);
        if let Some((cache, key)) = cache.zip(key).filter(|_| is_settled) {
            cache.put(path, key, own.files[1..].iter().chain(host.iter().flat_map(|host| &host.files)), &facts);
        }
        facts
    };
    let done = AtomicUsize::new(0);
    let examine = |index: usize| {
        let entry = &entries[index];
        let facts = facts_of(entry);
        for path in entry.placement.host.iter().chain([&entry.path]) {
            if waiting.get(path.as_str()).is_some_and(|count| count.fetch_sub(1, Ordering::Relaxed) == 1) {
                examiner.release(path);
            }
        }
        options.progress.iter().for_each(|progress| progress(done.fetch_add(1, Ordering::Relaxed) + 1, needed.len()));
        (index, facts)
    };
    order.into_par_iter().with_max_len(16).map(examine).collect::<Vec<_>>().into_iter().collect()
}
