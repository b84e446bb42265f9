//! Gets the facts of many models in parallel: from the cache if it has them, else by examining the model.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use model::File;
use rayon::prelude::*;

use super::examine::{Companions, Examiner};
use super::inventory::Entry;
use super::load::Loaded;
use crate::parallel::Progress;
use crate::store::{Cache, Facts, FileHash};

/// Small, so that a few slow models do not leave one thread with all the work.
const MOST_MODELS_PER_TASK: usize = 16;

/// The facts of each entry, in the order of the entries.
pub(super) fn gather_facts(
    examiner: &Examiner,
    cache: Option<&Cache>,
    entries: &[&Entry],
    progress: Option<&Progress>,
) -> Vec<Facts> {
    let gatherer = Gatherer::new(examiner, cache, entries);
    // A host and its layers are taken together, so that few hosts are in memory at once.
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&index| entries[index].classification.host.as_ref().unwrap_or(&entries[index].path));

    let results = vec![OnceLock::new(); entries.len()];
    let done = AtomicUsize::new(0);
    let gather_one = |index: usize| {
        let facts = gatherer.facts_of(entries[index]);
        gatherer.release_hosts(entries[index]);
        if let Some(progress) = progress {
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        }
        _ = results[index].set(facts);
    };
    order.into_par_iter().with_max_len(MOST_MODELS_PER_TASK).for_each(gather_one);
    results.into_iter().map(|facts| facts.into_inner().expect("each entry is in the order")).collect()
}

struct Gatherer<'a> {
    examiner: &'a Examiner<'a>,
    cache: Option<&'a Cache<'a>>,
    /// The hash of the options of each class, and under `None` of having no class.
    option_hashes: HashMap<Option<usize>, blake3::Hash>,
    /// For each host, how many models still need it: its layers, and itself if it is examined too.
    host_users: HashMap<&'a str, AtomicUsize>,
    has_spare_threads: bool,
}

impl<'a> Gatherer<'a> {
    fn new(examiner: &'a Examiner<'a>, cache: Option<&'a Cache<'a>>, entries: &[&'a Entry]) -> Self {
        let config = examiner.loader.config;
        let mut option_hashes = HashMap::new();
        let mut host_users: HashMap<&str, AtomicUsize> = HashMap::new();
        for entry in entries {
            option_hashes.entry(entry.classification.class).or_insert_with(|| {
                let signature = config.signature(config.class(&entry.classification));
                let options = format!("{signature} {:?} {:?}", examiner.extra_measures, examiner.tile_paths(entry));
                blake3::hash(options.as_bytes())
            });
            if let Some(host) = &entry.classification.host {
                *host_users.entry(host).or_default().get_mut() += 1;
            }
        }
        for entry in entries {
            if let Some(users) = host_users.get_mut(entry.path.as_str()) {
                *users.get_mut() += 1;
            }
        }
        let has_spare_threads = entries.len() < rayon::current_num_threads();
        Self { examiner, cache, option_hashes, host_users, has_spare_threads }
    }

    fn facts_of(&self, entry: &Entry) -> Facts {
        let loader = &self.examiner.loader;
        let path = &entry.path;
        let file = if entry.may_be_linked { loader.files.open(path) } else { loader.files.open_walked(path) };
        if let (Some(cache), Ok(file)) = (self.cache, &file)
            && let Some(facts) = cache.get(path, self.cache_key(entry, file))
        {
            return facts;
        }

        let is_host = self.host_users.contains_key(path.as_str());
        let own = if is_host { loader.load_shared(path) } else { Arc::new(loader.load_opened(path, file.clone())) };
        let companions = self.examiner.load_companions(entry);
        let examine = || self.examiner.examine(entry, &own, &companions);
        let facts = if self.has_spare_threads {
            // With few models, an idle thread can decode the textures that a rule is about to ask for.
            let ((), facts) = rayon::join(|| self.examiner.decode_ahead(entry, &own, &companions), examine);
            facts
        } else {
            examine()
        };

        if let (Some(cache), Ok(file)) = (self.cache, &file)
            && let Some(other_files) = other_files_read(file, &own, &companions)
        {
            cache.put(path, self.cache_key(entry, file), other_files, &facts);
        }
        facts
    }

    fn cache_key(&self, entry: &Entry, file: &File) -> blake3::Hash {
        let classification = &entry.classification;
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.option_hashes[&classification.class].as_bytes());
        hasher.update(file.hash.as_bytes());
        if classification.host.is_some() || !classification.groups.is_empty() {
            hasher.update(format!("{:?} {:?}", classification.host, classification.groups).as_bytes());
        }
        hasher.finalize()
    }

    /// The last model that needs a host lets it go.
    fn release_hosts(&self, entry: &Entry) {
        for path in entry.classification.host.iter().chain([&entry.path]) {
            if let Some(users) = self.host_users.get(path.as_str())
                && users.fetch_sub(1, Ordering::Relaxed) == 1
            {
                self.examiner.loader.release(path);
            }
        }
    }
}

/// The files, beyond the model's own, that its facts depend on. `None` if the facts must not be cached.
fn other_files_read(file: &File, own: &Loaded, companions: &Companions) -> Option<Vec<FileHash>> {
    // A file that is absent has no hash by which to notice its arrival.
    if !own.is_whole || companions.all().any(|companion| !companion.is_whole) {
        return None;
    }
    // A host is read a second time, and may have been saved since its key was made.
    let (own_file, side_files) = own.files.split_first()?;
    if *own_file != FileHash::of(file) {
        return None;
    }
    let mut files = side_files.to_vec();
    for companion in companions.all() {
        files.extend(companion.files.iter().cloned());
    }
    Some(files)
}

#[cfg(test)]
mod tests {
    use model::{FileError, Resolver};

    use super::*;
    use crate::config::{Config, Overrides};
    use crate::fs::FileSource;

    /// Each model `NAME.gltf` is a triangle in `NAME.bin`. Opening `bad.bin` panics, as a faulty decoder might.
    struct FaultyFiles;

    impl Resolver for FaultyFiles {
        fn open(&self, path: &str) -> Result<File, FileError> {
            assert_ne!(path, "bad.bin", "the decoder broke");
            let Some(name) = path.strip_suffix(".gltf") else {
                let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
                return Ok(File::new(path, corners.iter().flat_map(|number| number.to_le_bytes()).collect()));
            };
            let json = serde_json::json!({
                "asset": { "version": "2.0" },
                "nodes": [{ "mesh": 0 }],
                "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
                "accessors": [
                    { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }
                ],
                "bufferViews": [{ "buffer": 0, "byteLength": 36, "target": 34962 }],
                "buffers": [{ "uri": format!("{name}.bin"), "byteLength": 36 }],
            });
            Ok(File::new(path, json.to_string().into_bytes()))
        }
    }

    impl FileSource for FaultyFiles {
        fn read(&self, _: &str) -> Result<Vec<u8>, String> {
            Err("there are no settings".into())
        }

        fn exists(&self, _: &str) -> bool {
            true
        }

        fn files(&self, _: &str) -> Vec<String> {
            Vec::new()
        }
    }

    #[test]
    fn a_panic_fails_one_model_alone() {
        let config = Config::load(None, &FaultyFiles, &FaultyFiles, &Overrides::default()).unwrap();
        let entries = ["a.gltf", "bad.gltf", "c.gltf"].map(|path| Entry::new(&config, path));
        let facts = gather_facts(&Examiner::new(&config, &FaultyFiles), None, &entries.each_ref(), None);

        let [failure] = &facts[1].outcome.findings[..] else { panic!("{:?}", facts[1]) };
        assert_eq!(failure.rule, "ingest/unreadable");
        assert!(failure.message.contains("the decoder broke"), "{}", failure.message);
        for sound in [&facts[0], &facts[2]] {
            assert!(sound.outcome.findings.is_empty(), "{sound:?}");
            assert_eq!(sound.measure("triangles"), Some(1.0));
        }
    }
}
