//! The one way in: a file's bytes give a model, its problems and its hash.

use std::sync::Arc;

use crate::document::uri::uri_path;
use crate::document::{Document, container, diagnose, parse};
use crate::file::{File, NoFiles, Resolver, SideFiles, is_lfs_pointer, lfs_problem};
use crate::file_format::FileFormat;
use crate::json::Json;
use crate::limits::{Allowance, Limits};
use crate::problem::{Fault, Log, Problem};
use crate::scene::Model;
use crate::scene::names::Names;
use crate::tree::Tree;
use crate::{extensions, schema, spec};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub limits: Limits,
    pub names: Names,
}

/// All that one file gave.
#[derive(Debug)]
pub struct Reading {
    pub format: FileFormat,
    /// Absent where the geometry cannot be trusted. `problems` then holds the cause.
    pub model: Option<Model>,
    pub problems: Vec<Problem>,
    /// Over the model's own bytes and those of `files`.
    pub hash: blake3::Hash,
    /// The buffers, textures and material libraries that it names and that were found, each once.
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
    let mut files = SideFiles::new(&file.path, resolver, &options.limits);
    let model = match load(file, &mut files, options, &mut log) {
        Ok(model) => model,
        Err(cause) => {
            log.push(cause);
            None
        }
    };
    let files = files.into_found();
    Reading { format: FileFormat::Gltf, model, problems: log.problems, hash: hash(file, &files), files }
}

/// As [`named_files_with`], but without the textures of an OBJ.
pub fn named_files(file: &File, limits: &Limits) -> Vec<String> {
    named_files_with(file, &NoFiles, limits)
}

/// The project paths that reading a model may ask for. Empty if it cannot be read.
pub fn named_files_with(file: &File, _resolver: &dyn Resolver, limits: &Limits) -> Vec<String> {
    let log = &mut Log::default();
    let Ok(chunks) = container::split(file, log) else { return Vec::new() };
    let Ok(json) = parse::parse(&chunks.json, limits, log) else { return Vec::new() };
    let owners = json.list("buffers").iter().chain(json.list("images"));
    owners.filter_map(|owner| uri_path(&file.path, owner.text("uri")?)).collect()
}

fn load(file: &File, files: &mut SideFiles, options: &Options, log: &mut Log) -> Result<Option<Model>, Problem> {
    options.limits.check_file(&file.path, file.bytes.len() as u64)?;
    if is_lfs_pointer(&file.bytes) {
        return Err(lfs_problem("the file"));
    }
    load_gltf(file, files, options, log)
}

fn load_gltf(file: &File, files: &mut SideFiles, options: &Options, log: &mut Log) -> Result<Option<Model>, Problem> {
    let chunks = container::split(file, log).map_err(|fallback| diagnose::explain(&file.bytes, fallback))?;
    let mut json = parse::parse(&chunks.json, &options.limits, log)?;
    spec::check_version(&json, log)?;
    schema::check(&mut json, log);

    let mut allowance = Allowance::new(&options.limits);
    let document = Arc::new(Document::load(json, chunks, files, &mut allowance, log)?);
    let tree = Tree::new(&document.json);
    spec::check(&document, &tree, &mut allowance, log)?;
    check_required_extensions(&document)?;

    let mut model = None;
    if !document.lacks_a_buffer {
        let (limits, names) = (&options.limits, &options.names);
        match Model::build(FileFormat::Gltf, Arc::clone(&document), &tree, limits, names, &mut allowance) {
            Ok(built) => model = Some(built),
            Err(cause) => log.push(cause),
        }
    }
    for problem in &mut log.problems {
        spec::name_owner(problem, &document.json, &tree);
    }
    Ok(model)
}

fn check_required_extensions(document: &Document) -> Result<(), Problem> {
    let required = document.json.list("extensionsRequired").iter().filter_map(|name| name.as_str());
    let unknown: Vec<&str> = required.filter(|name| !extensions::KNOWN.contains(name)).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let message = format!("it requires {}, which this program cannot read", unknown.join(" and "));
    Err(Problem::new(Fault::UnsupportedExtension, message).at("/extensionsRequired".into()))
}

fn hash(file: &File, others: &[File]) -> blake3::Hash {
    let is_text = !file.bytes.starts_with(container::MAGIC) && !file.has_extension("glb");
    let own = if is_text && file.bytes.contains(&b'\r') { hash_with_lf(&file.bytes) } else { file.hash };
    if others.is_empty() {
        return own;
    }
    let mut hasher = blake3::Hasher::new();
    hasher.update(own.as_bytes());
    for other in others {
        hasher.update(other.hash.as_bytes());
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
