//! `pipeline manifest`: what a game needs to know of the layers that pass.

use std::collections::BTreeSet;

use game::{Host, Layer, Manifest};

use crate::baseline::Baseline;
use crate::check::{self, CheckOptions};
use crate::config::values::any_matches;
use crate::config::{Config, Shelf, Size};
use crate::examine::Facts;
use crate::{Error, Project, Status, disk};

/// The layers among some models, with their figures where their facts are known.
pub(crate) fn catalogue<'a>(
    config: &Config,
    models: impl Iterator<Item = (&'a str, Option<&'a Facts>)>,
    of_host: &dyn Fn(&str) -> Option<&'a Facts>,
) -> Manifest {
    let mut manifest = Manifest::default();
    (manifest.version, manifest.square, manifest.spare) =
        (Manifest::VERSION, config.game.named("square").unwrap_or(0.0), config.game.spare());
    (manifest.bodies, manifest.grading) = (config.game.bodies.clone(), config.manifest.grading());
    let measure = |facts: Option<&Facts>, name: &str| facts?.outcome.measures.get(name).copied();
    let host = |path: &str| {
        let mut host = Host::default();
        let facts = of_host(path);
        (host.blake3, host.way_m, host.gap_m) = (
            facts.and_then(|facts| facts.hash.clone()).unwrap_or_default(),
            measure(facts, "way_m"),
            measure(facts, "gap_m"),
        );
        host
    };
    manifest.hosts.extend(config.rooms.iter().flat_map(|room| room.hosts()).map(|path| (path.clone(), host(path))));
    for (path, facts) in models.filter(|(path, _)| !any_matches(&config.manifest.exclude, path)) {
        let placement = config.place(path);
        let (Some(host_path), Some(value @ 1..)) = (placement.host, placement.value) else { continue };
        let mut layer = Layer::default();
        (layer.variant, layer.value, layer.file) = (placement.variant.unwrap_or_default(), value, path.into());
        (layer.blake3, layer.triangles) = (
            facts.and_then(|facts| facts.hash.clone()).unwrap_or_default(),
            measure(facts, "triangles").unwrap_or(0.0) as u64,
        );
        (layer.way_m, layer.gap_m) = (measure(facts, "way_m"), measure(facts, "gap_m"));
        layer.own_solids = measure(facts, "solids").is_some_and(|count| count > 0.0);
        if let Some(Facts { outcome, .. }) = facts {
            layer.passes = outcome.passage.as_ref().map(|passage| passage.passes.clone());
            layer.boxes = outcome.boxes.clone();
        }
        let entry = manifest.hosts.entry(host_path).or_insert_with_key(|path| host(path));
        entry.blake3 = facts.and_then(|facts| facts.host_hash.clone()).unwrap_or(std::mem::take(&mut entry.blake3));
        entry.layers.push(layer);
    }
    manifest.hosts.values_mut().for_each(|host| {
        host.layers.sort_by(|a, b| (&a.variant, a.value, &a.file).cmp(&(&b.variant, b.value, &b.file)))
    });
    manifest
}

#[derive(Debug)]
pub struct ManifestUpdate {
    pub path: String,
    pub layers: usize,
    /// Each with the reason.
    pub left_out: Vec<(String, String)>,
    /// The file on disk said something else.
    pub was_stale: bool,
}

pub fn manifest(project: &Project, only_check: bool, options: &CheckOptions) -> Result<ManifestUpdate, Error> {
    let config = &project.config;
    let baseline = Baseline::of(project)?;
    let (report, facts) = check::on_threads(options.jobs, || check::run(project, options, Some(baseline)))?;
    let mut manifest =
        catalogue(config, facts.iter().map(|(path, facts)| (path.as_str(), Some(facts))), &|path| facts.get(path));
    // A waiver lets a model through the gate, but cannot supply the figures that it lacks.
    let reason = |path: &str| {
        let model = &report.models[report.models.binary_search_by(|model| model.path.as_str().cmp(path)).ok()?];
        let rules: BTreeSet<&str> =
            model.findings.iter().filter(|finding| finding.fails()).map(|finding| finding.rule.as_str()).collect();
        let is_unmeasured = model.stages.values().any(|status| *status == crate::StageStatus::NotRun);
        (model.status == Status::Fail)
            .then(|| format!("fails {}", Vec::from_iter(rules).join(", ")))
            .or(is_unmeasured.then(|| "could not be measured".into()))
    };
    let mut left_out = Vec::new();
    manifest.hosts.retain(|path, host| {
        let of_host = reason(path);
        host.layers.retain(|layer| {
            let why = reason(&layer.file)
                .map(|why| format!("it {why}"))
                .or(of_host.as_ref().map(|why| format!("its host {why}")));
            why.map(|why| left_out.push((layer.file.clone(), why))).is_none()
        });
        of_host.map(|why| left_out.push((path.clone(), format!("it {why}")))).is_none()
    });

    let path = config.manifest.path.as_ref().map_or("pipeline.manifest.json".into(), |path| path.0.clone());
    // As strictly as a game's loader may read it: a byte order mark or UTF-16 makes it stale.
    let old = project.disk().read(&path).ok().and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
    let was_stale = old.is_none_or(|old| old != manifest);
    if was_stale && !only_check {
        let text = serde_json::to_string_pretty(&manifest).map_err(|error| Error::new(error.to_string()))? + "\n";
        disk::write_atomically(&disk::writable(&project.root, &path)?, text.as_bytes())?;
    }
    Ok(ManifestUpdate {
        layers: manifest.hosts.values().map(|host| host.layers.len()).sum(),
        path,
        left_out,
        was_stale,
    })
}

pub fn sizes(project: &Project) -> &[Size] {
    &project.config.sizes
}
