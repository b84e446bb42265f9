//! Reads models and runs the stages on them. All that is kept of a model is its facts.

use std::cell::Cell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use model::{Fault, File, FileError, Problem, Resolver};
use serde::{Deserialize, Serialize};
use stages::{Case, Finding, Outcome, Prepared, Rules, ingest};

use crate::config::{Config, Placement};
use crate::disk::guard;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub(crate) hash: Option<String>,
    /// The model and all that it needs were read, so that the hash covers all of it.
    pub(crate) is_whole: bool,
    pub(crate) host_hash: Option<String>,
    pub(crate) host_is_lfs_pointer: bool,
    pub(crate) outcome: Outcome,
}

/// A model's file, read.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) prepared: Option<Prepared>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) hash: Option<String>,
    pub(crate) is_whole: bool,
    /// Its own file and then the others that it needs, each with the hash of its bytes.
    pub(crate) files: Vec<(String, blake3::Hash)>,
}

impl Loaded {
    pub(crate) fn read(
        path: &str,
        file: Result<File, FileError>,
        resolver: &dyn Resolver,
        options: &model::Options,
    ) -> Self {
        let failed =
            |problem| Self { prepared: None, problems: vec![problem], hash: None, is_whole: false, files: Vec::new() };
        let file = match file {
            Ok(file) => file,
            Err(error) => return failed(error.problem(path, &options.limits)),
        };
        let reading = match caught(|| model::read(&file, resolver, options)) {
            Ok(reading) => reading,
            Err(problem) => return failed(problem),
        };
        let all = || [&file].into_iter().chain(&reading.files);
        let (is_whole, size) = (reading.is_whole(), all().map(|file| file.bytes.len() as u64).sum());
        Self {
            files: all().map(|file| (file.path.clone(), file.hash)).collect(),
            prepared: reading.model.map(|model| Prepared::new(model, size)),
            problems: reading.problems,
            hash: Some(reading.hash.to_string()),
            is_whole,
        }
    }

    /// The hash, or why it would not cover all of the model.
    pub(crate) fn whole_hash(&self) -> Result<&str, &str> {
        let cause = self.problems.iter().find(|problem| !matches!(problem.fault, Fault::Spec(_)));
        self.hash
            .as_deref()
            .filter(|_| self.is_whole)
            .ok_or(cause.map_or("it cannot be read", |problem| &problem.message))
    }
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would now become a finding.
pub fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}

/// A fault of ours, or of a decoder, fails one model and not the run.
fn caught<T>(work: impl FnOnce() -> T) -> Result<T, Problem> {
    IS_CATCHING.set(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    result.map_err(|cause| {
        let cause = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Problem::new(
            Fault::Unreadable,
            format!("this program failed on it, which is a bug worth reporting: {}", cause.unwrap_or("no cause given")),
        )
    })
}

/// Reads each host once, for all of its layers.
pub(crate) struct Examiner<'a> {
    pub(crate) config: &'a Config,
    pub(crate) resolver: &'a (dyn Resolver + Sync),
    pub(crate) extra_measures: &'a [String],
    pub(crate) wants_marks: bool,
    shared: Mutex<HashMap<String, Arc<OnceLock<Arc<Loaded>>>>>,
}

impl<'a> Examiner<'a> {
    pub(crate) fn new(config: &'a Config, resolver: &'a (dyn Resolver + Sync)) -> Self {
        Self { config, resolver, extra_measures: &[], wants_marks: false, shared: Mutex::default() }
    }

    pub(crate) fn load(&self, path: &str, file: Result<File, FileError>) -> Arc<Loaded> {
        Arc::new(Loaded::read(path, file, self.resolver, &self.config.reading))
    }

    /// A model that others need too. It is kept until it is released.
    pub(crate) fn shared(&self, path: &str) -> Arc<Loaded> {
        let slot = Arc::clone(guard(&self.shared).entry(path.into()).or_default());
        Arc::clone(slot.get_or_init(|| self.load(path, self.resolver.open(path))))
    }

    pub(crate) fn release(&self, path: &str) {
        guard(&self.shared).remove(path);
    }

    pub(crate) fn host(&self, placement: &Placement) -> Option<Arc<Loaded>> {
        placement.host.as_ref().filter(|_| placement.fault.is_none()).map(|host| self.shared(host))
    }

    /// Work for a spare thread. If it fails, the rule that needs the pixels meets the same failure and reports it.
    pub(crate) fn decode_ahead(&self, placement: &Placement, own: &Loaded) {
        if let Some((class, prepared)) = self.config.class(placement).zip(own.prepared.as_ref()) {
            let host = self.host(placement);
            let host = host.as_ref().and_then(|host| host.prepared.as_ref());
            _ = caught(|| stages::stain::decode_ahead(&class.rules, prepared, host));
        }
    }

    pub(crate) fn examine(&self, path: &str, placement: &Placement, own: &Loaded, host: Option<&Loaded>) -> Facts {
        let no_rules = Rules::default();
        let rules = self.config.class(placement).map_or(&no_rules, |class| &class.rules);
        let mut findings: Vec<Finding> = own.problems.iter().map(ingest::finding).collect();
        if let Some((name, Err(cause))) = placement.host.as_ref().zip(host.map(Loaded::whole_hash)) {
            findings.push(
                Finding::new(&ingest::MISSING_HOST, format!("its host {name} cannot be read: {cause}")).set_by("host"),
            );
        }
        let sound_host = host.filter(|host| host.is_whole);
        let judge = |prepared| {
            stages::judge(&Case {
                host: sound_host.and_then(|host| host.prepared.as_ref()),
                host_is_missing: placement.host.is_some() && sound_host.is_none(),
                value: placement.value,
                extra_measures: self.extra_measures,
                wants_marks: self.wants_marks,
                ..Case::new(path, prepared, rules, &self.config.game)
            })
        };
        let judged = own.prepared.as_ref().and_then(|prepared| {
            caught(|| judge(prepared)).map_err(|problem| findings.push(ingest::finding(&problem))).ok()
        });
        let mut outcome = judged.unwrap_or_else(|| Outcome::unread(rules));
        outcome.findings.splice(0..0, findings);
        Facts {
            hash: own.hash.clone(),
            is_whole: own.is_whole,
            host_hash: sound_host.and_then(|host| host.hash.clone()),
            host_is_lfs_pointer: host.iter().flat_map(|host| &host.problems).any(|one| one.fault == Fault::LfsPointer),
            outcome,
        }
    }
}
