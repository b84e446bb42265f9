//! Whether a step is out of date goes by these hashes. Dates never count. Locks hold them, so their recipes are fixed.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::run::{optimize_targets, targets};
use crate::config::{Job, Work};
use crate::engine::load::Loader;
use crate::fs::{Disk, FileSource};
use crate::paths::{FileKind, is_model_in_root};

/// Git looks at this many bytes to tell whether a file is text, whose line ends it may change.
const SNIFFED_BYTES: usize = 8000;

fn is_text(bytes: &[u8]) -> bool {
    !bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)
}

/// In text, CRLF counts as LF.
pub(super) fn content_hash(bytes: &[u8]) -> String {
    let hash = if is_text(bytes) { model::hash_with_lf(bytes) } else { blake3::hash(bytes) };
    hash.to_string()
}

/// A Git LFS pointer is refused: it would look like a changed file.
pub(crate) fn file_hash(disk: &Disk, path: &str) -> Result<String, String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("{path} cannot be read: {cause}");
    let real = disk.real_path(path).map_err(|cause| unreadable(&cause))?;
    if !real.is_file() {
        return Err(unreadable(&"it is not a file"));
    }
    match hash_unless_pointer(&real) {
        Ok(Some(hash)) => Ok(hash),
        Ok(None) => {
            disk.note_lfs_pointer(path);
            Err(format!("{path} is a Git LFS pointer: run `git lfs pull`"))
        }
        Err(error) => Err(unreadable(&error.kind())),
    }
}

fn hash_unless_pointer(path: &Path) -> io::Result<Option<String>> {
    let mut file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(SNIFFED_BYTES as u64).read_to_end(&mut bytes)?;
    if !is_text(&bytes) {
        // A source file can be far larger than any model, so it is not held in memory.
        return Ok(Some(blake3::Hasher::new().update(&bytes).update_reader(file)?.finalize().to_string()));
    }
    file.read_to_end(&mut bytes)?;
    Ok(if model::is_lfs_pointer(&bytes) { None } else { Some(content_hash(&bytes)) })
}

/// The hash of a job's options, its recipe's revision and its inputs.
pub(crate) fn step_hash(loader: &Loader, disk: &Disk, job: &Job) -> Result<String, String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(job.signature.as_bytes());
    if job.recipe().is_some_and(|recipe| recipe.uses_budget()) {
        hasher.update(format!("{:?}", targets(loader.config, job)).as_bytes());
    }
    if let Work::Optimize(_) = job.work {
        hasher.update(&serde_json::to_vec(&optimize_targets(loader.config, job)).unwrap_or_default());
    }
    for input in &job.inputs {
        if !disk.exists(input) {
            return Err(format!("its input {input} is not there"));
        }
        for path in disk.files(input) {
            if path == *input || !is_local_file(loader, disk, input, &path) {
                let hash = input_hash(loader, disk, job, &path)?;
                hasher.update(format!("\0{path}\0{hash}").as_bytes());
            }
        }
    }
    Ok(hasher.finalize().to_string())
}

/// Whether another checkout would lack this file of an input folder, as it lacks Blender's backups.
fn is_local_file(loader: &Loader, disk: &Disk, folder: &str, path: &str) -> bool {
    if loader.config.job(path).is_some() {
        return false;
    }
    path.contains("__pycache__/") || (disk.ignored().ignores(path) && !disk.ignored().ignores_all_in(folder))
}

/// A model counts with its buffers and textures. To a command, an FBX or OBJ is a plain file.
fn input_hash(loader: &Loader, disk: &Disk, job: &Job, path: &str) -> Result<String, String> {
    let is_read_as_model = FileKind::of(path) == FileKind::Gltf || !matches!(job.work, Work::Command(_));
    if is_model_in_root(path) && is_read_as_model {
        // A source has one reader, so to keep it would only fill the memory.
        let is_source = matches!(job.work, Work::Optimize(_));
        let model = if is_source { Arc::new(loader.load(path)) } else { loader.load_shared(path) };
        if let Ok(hash) = model.whole_hash() {
            return Ok(hash.into());
        }
    }
    file_hash(disk, path)
}
