//! The one way in: a file's bytes give a model, its problems and its hash.

use std::sync::Arc;

use crate::document::uri::uri_path;
use crate::document::{Document, container, diagnose, parse};
use crate::file::{File, NoFiles, Resolver, SideFiles, has_extension, is_lfs_pointer, lfs_problem};
use crate::file_format::FileFormat;
use crate::import::{self, Import};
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
    /// The paths that were tried in vain. An FBX or OBJ may be whole all the same, and would read otherwise once one
    /// of them exists.
    pub not_found: Vec<String>,
}

impl Reading {
    /// Whether the model and every file that it needs were read, so that `hash` covers all of it.
    pub fn is_whole(&self) -> bool {
        self.model.is_some() && !self.problems.iter().any(|problem| problem.fault.is_read_failure())
    }
}

/// The extension gives the format. A file with an unknown one is taken for glTF.
pub fn read(file: &File, resolver: &dyn Resolver, options: &Options) -> Reading {
    let format = format_of(file);
    let mut log = Log::default();
    let mut files = SideFiles::new(&file.path, resolver, &options.limits);
    let model = match load(file, format, &mut files, options, &mut log) {
        Ok(model) => model,
        Err(cause) => {
            log.push(cause);
            None
        }
    };
    if !format.has_json() {
        for problem in &mut log.problems {
            problem.pointer = None;
        }
    }
    let not_found = files.not_found();
    let files = files.into_found();
    Reading { format, model, problems: log.problems, hash: hash(file, format, &files), files, not_found }
}

/// An FBX or OBJ as one GLB, with its textures packed. It fails unless every file that the model needs was read.
pub fn to_glb(file: &File, resolver: &dyn Resolver, options: &Options) -> Result<Vec<u8>, Problem> {
    let reading = read(file, resolver, options);
    if let Some(cause) = reading.problems.into_iter().find(|problem| problem.fault.is_read_failure()) {
        return Err(cause);
    }
    match reading.model {
        Some(model) if matches!(model.format, FileFormat::Fbx | FileFormat::Obj) => import::pack(&model),
        _ => Err(Problem::new(Fault::Unreadable, "it is not an FBX or OBJ file")),
    }
}

/// The walk takes no loose TGA, but one that is asked for by name is read.
fn format_of(file: &File) -> FileFormat {
    match FileFormat::of_path(&file.path) {
        Some(format) => format,
        None if has_extension(&file.path, "tga") => FileFormat::Image,
        None => FileFormat::Gltf,
    }
}

/// As [`named_files_with`], but without the textures of an OBJ.
pub fn named_files(file: &File, limits: &Limits) -> Vec<String> {
    named_files_with(file, &NoFiles, limits)
}

/// The project paths that reading a model may ask for. Empty if it cannot be read.
pub fn named_files_with(file: &File, resolver: &dyn Resolver, limits: &Limits) -> Vec<String> {
    match format_of(file) {
        FileFormat::Gltf => paths_in_gltf(file, limits),
        FileFormat::Fbx => import::paths_in_fbx(file, limits),
        FileFormat::Obj => import::paths_in_obj(file, resolver),
        FileFormat::Image => Vec::new(),
    }
}

fn paths_in_gltf(file: &File, limits: &Limits) -> Vec<String> {
    let log = &mut Log::default();
    let Ok(chunks) = container::split(file, log) else { return Vec::new() };
    let Ok(json) = parse::parse(&chunks.json, limits, log) else { return Vec::new() };
    let owners = json.list("buffers").iter().chain(json.list("images"));
    owners.filter_map(|owner| uri_path(&file.path, owner.text("uri")?)).collect()
}

fn load(
    file: &File,
    format: FileFormat,
    files: &mut SideFiles,
    options: &Options,
    log: &mut Log,
) -> Result<Option<Model>, Problem> {
    options.limits.check_file(&file.path, file.bytes.len() as u64)?;
    if is_lfs_pointer(&file.bytes) {
        return Err(lfs_problem("the file"));
    }
    let mut allowance = Allowance::new(&options.limits);
    let mut import = Import { files, names: &options.names, allowance: &mut allowance, log };
    let document = Arc::new(match format {
        FileFormat::Gltf => return load_gltf(file, files, options, log),
        FileFormat::Fbx => import.fbx(file)?,
        FileFormat::Obj => import.obj(file)?,
        FileFormat::Image => import.image(file)?,
    });
    let tree = Tree::new(&document.json);
    match Model::build(format, Arc::clone(&document), &tree, &options.limits, &options.names, &mut allowance) {
        Ok(model) => Ok(Some(model)),
        Err(mut cause) => {
            spec::name_owner(&mut cause, &document.json, &tree);
            Err(cause)
        }
    }
}

fn load_gltf(file: &File, files: &mut SideFiles, options: &Options, log: &mut Log) -> Result<Option<Model>, Problem> {
    let chunks =
        container::split(file, log).map_err(|fallback| diagnose::explain(&file.bytes, FileFormat::Gltf, fallback))?;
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

fn hash(file: &File, format: FileFormat, others: &[File]) -> blake3::Hash {
    let is_text = match format {
        FileFormat::Gltf => !file.bytes.starts_with(container::MAGIC) && !has_extension(&file.path, "glb"),
        FileFormat::Fbx => !import::is_binary_fbx(&file.bytes),
        FileFormat::Obj => true,
        FileFormat::Image => false,
    };
    let own = if is_text { text_hash(file) } else { file.hash };
    if others.is_empty() {
        return own;
    }
    let mut hasher = blake3::Hasher::new();
    hasher.update(own.as_bytes());
    for other in others {
        let is_text = format == FileFormat::Obj && has_extension(&other.path, "mtl");
        hasher.update(if is_text { text_hash(other) } else { other.hash }.as_bytes());
    }
    hasher.finalize()
}

fn text_hash(file: &File) -> blake3::Hash {
    if file.bytes.contains(&b'\r') { hash_with_lf(&file.bytes) } else { file.hash }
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
