use crate::document::files::Files;
use crate::document::{Document, container, diagnose, text, uri};
use crate::limits::Allowance;
use crate::problem::Log;
use crate::{Fault, File, Json, Limits, Model, Names, Problem, Resolver, extensions, scene, spec};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub limits: Limits,
    pub names: Names,
}

/// All that one file gave.
#[derive(Debug)]
pub struct Reading {
    /// Absent where the geometry cannot be trusted. `problems` then holds the cause.
    pub model: Option<Model>,
    pub problems: Vec<Problem>,
    /// Over the model's own bytes and those of `files`.
    pub hash: blake3::Hash,
    /// The buffers and pictures that it names and that were found, each once.
    pub files: Vec<File>,
}

impl Reading {
    /// Whether the model and every file that it needs were read, so that `hash` covers all of it.
    pub fn is_whole(&self) -> bool {
        self.model.is_some() && !self.problems.iter().any(|problem| problem.fault.is_read_failure())
    }
}

pub fn read(file: &File, resolver: &dyn Resolver, options: &Options) -> Reading {
    let mut log = Log::default();
    let mut files = Files::new(&file.path, resolver, &options.limits);
    let model = load(file, &mut files, options, &mut log).unwrap_or_else(|cause| {
        log.push(cause);
        None
    });
    let files = files.finish();
    Reading { model, problems: log.problems, hash: hash(file, &files), files }
}

/// The project paths that a model names, without opening them. Empty if its JSON cannot be read.
pub fn named_files(file: &File, limits: &Limits) -> Vec<String> {
    let log = &mut Log::default();
    let json = container::split(file, log)
        .ok()
        .and_then(|chunks| text::parse(&chunks.json, limits, log).ok())
        .unwrap_or_default();
    let uris = json.list("buffers").iter().chain(json.list("images")).filter_map(|owner| owner.text("uri"));
    let targets = uris.filter(|uri| !uri.starts_with("data:")).map(|uri| uri::resolve(&file.path, uri));
    targets.filter_map(|target| if let uri::Target::Path(path) = target { Some(path) } else { None }).collect()
}

fn load(file: &File, files: &mut Files, options: &Options, log: &mut Log) -> Result<Option<Model>, Problem> {
    options.limits.check_file(&file.path, file.bytes.len() as u64)?;
    if diagnose::is_lfs_pointer(&file.bytes) {
        return Err(diagnose::lfs_problem("the file"));
    }
    let chunks = container::split(file, log).map_err(|fallback| diagnose::explain(&file.bytes, fallback))?;
    let mut json = text::parse(&chunks.json, &options.limits, log)?;
    spec::check_version(&json, log)?;
    spec::check_schema(&mut json, log);

    let mut allowance = Allowance::new(&options.limits);
    let document = Document::load(json, chunks, files, &mut allowance, log)?;
    let tree = spec::check(&document, &mut allowance, log)?;

    let required = document.json.list("extensionsRequired").iter().filter_map(|name| name.as_str());
    let unknown: Vec<&str> = required.filter(|name| !extensions::KNOWN.contains(name)).collect();
    if !unknown.is_empty() {
        let message = format!("it requires {}, which this program cannot read", unknown.join(" and "));
        return Err(Problem::new(Fault::UnsupportedExtension, message).at("/extensionsRequired".into()));
    }
    if document.lacks_a_buffer {
        return Ok(None);
    }
    scene::build(document, &tree, options, &mut allowance).map(Some)
}

fn hash(file: &File, others: &[File]) -> blake3::Hash {
    let is_text = !file.bytes.starts_with(container::MAGIC) && !file.is_named_glb();
    let own = if is_text && file.bytes.contains(&b'\r') { hash_with_lf(&file.bytes) } else { file.hash };
    if others.is_empty() {
        return own;
    }
    let mut hasher = blake3::Hasher::new();
    for hash in std::iter::once(&own).chain(others.iter().map(|other| &other.hash)) {
        hasher.update(hash.as_bytes());
    }
    hasher.finalize()
}

/// Git may change the line ends of text, so CRLF counts as LF.
pub fn hash_with_lf(text: &[u8]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(bare) => hasher.update(bare).update(b"\n"),
            None => hasher.update(line),
        };
    }
    hasher.finalize()
}
