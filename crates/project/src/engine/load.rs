//! Reads models, and keeps those that several others need.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use model::{Fault, File, FileError, Model, Problem, Resolver};
use stages::Prepared;

use crate::config::{Classification, Config};
use crate::fs::FileSource;
use crate::parallel::{catch_panic, lock_mutex};
use crate::store::{FileHash, Locked};

/// A model's file, read.
#[derive(Debug, Default)]
pub(crate) struct Loaded {
    /// Absent where the geometry cannot be trusted. `problems` then holds the cause.
    pub(crate) prepared: Option<Prepared>,
    pub(crate) problems: Vec<Problem>,
    /// Over the model and its side files.
    pub(crate) hash: Option<String>,
    /// The model and all that it needs were read.
    pub(crate) is_whole: bool,
    /// The model's own file, then its side files, then those that it looked for in vain.
    pub(crate) files: Vec<FileHash>,
}

impl Loaded {
    pub(crate) fn read(
        path: &str,
        file: Result<File, FileError>,
        resolver: &dyn Resolver,
        options: &model::Options,
    ) -> Self {
        let file = match file {
            Ok(file) => file,
            Err(error) => return Self::failed(error.problem(path, &options.limits)),
        };
        let reading = match catch_panic(|| model::read(&file, resolver, options)) {
            Ok(reading) => reading,
            Err(message) => return Self::failed(Problem::new(Fault::Unreadable, message)),
        };
        let mut files = Vec::new();
        let mut total_bytes = 0;
        for file in [&file].into_iter().chain(&reading.files) {
            files.push(FileHash::of(file));
            total_bytes += file.bytes.len() as u64;
        }
        files.extend(reading.not_found.iter().map(|path| FileHash::absent(path)));
        Self {
            is_whole: reading.is_whole(),
            prepared: reading.model.map(|model| Prepared::new(model, total_bytes)),
            problems: reading.problems,
            hash: Some(reading.hash.to_string()),
            files,
        }
    }

    fn failed(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        Some(&self.prepared.as_ref()?.model)
    }

    /// The model, if all of it was read; or else why not.
    pub(crate) fn whole(&self) -> Result<&Prepared, &str> {
        match &self.prepared {
            Some(prepared) if self.is_whole => Ok(prepared),
            _ => Err(self.failure()),
        }
    }

    /// The hash, if it covers all of the model; or else why not.
    pub(crate) fn whole_hash(&self) -> Result<&str, &str> {
        match &self.hash {
            Some(hash) if self.is_whole => Ok(hash),
            _ => Err(self.failure()),
        }
    }

    /// Why it is not whole.
    pub(crate) fn failure(&self) -> &str {
        let cause = self.problems.iter().find(|problem| problem.fault.is_read_failure());
        cause.map_or("it cannot be read", |problem| &problem.message)
    }

    /// Whether the model, or one of its side files, is a Git LFS pointer.
    pub(crate) fn has_lfs_pointer(&self) -> bool {
        self.problems.iter().any(|problem| problem.fault == Fault::LfsPointer)
    }
}

pub(crate) struct Loader<'a> {
    pub(crate) config: &'a Config,
    pub(crate) files: &'a dyn FileSource,
    /// The first thread that asks for a model reads it, and the others wait.
    shared: Mutex<HashMap<String, Arc<OnceLock<Arc<Loaded>>>>>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(config: &'a Config, files: &'a dyn FileSource) -> Self {
        Self { config, files, shared: Mutex::default() }
    }

    pub(crate) fn load(&self, path: &str) -> Loaded {
        self.load_opened(path, self.files.open(path))
    }

    pub(crate) fn load_opened(&self, path: &str, file: Result<File, FileError>) -> Loaded {
        Loaded::read(path, file, self.files, &self.config.reading)
    }

    /// For a model that others need too. It is read once, and kept until it is released.
    pub(crate) fn load_shared(&self, path: &str) -> Arc<Loaded> {
        let slot = Arc::clone(lock_mutex(&self.shared).entry(path.into()).or_default());
        Arc::clone(slot.get_or_init(|| Arc::new(self.load(path))))
    }

    pub(crate) fn release(&self, path: &str) {
        lock_mutex(&self.shared).remove(path);
    }

    pub(crate) fn host(&self, classification: &Classification) -> Option<Arc<Loaded>> {
        Some(self.load_shared(classification.usable_host()?))
    }

    /// The lock's entry for a model as it is now, without a build record.
    pub(crate) fn lock_entry(&self, path: &str, model: &Loaded) -> Result<Locked, String> {
        let mut locked = Locked { blake3: model.whole_hash()?.into(), ..Locked::default() };
        let classification = self.config.classify(path);
        if let Some(host) = self.host(&classification) {
            let hash = host.whole_hash().map_err(|cause| format!("its host cannot be read: {cause}"))?;
            locked.host_blake3 = Some(hash.into());
            locked.host = classification.host;
        }
        Ok(locked)
    }
}
