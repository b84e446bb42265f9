//! Whether a step is out of date goes by these hashes. Dates never count.

use std::io::Read;

use crate::config::{Job, Shelf};
use crate::disk::Disk;
use crate::examine::Examiner;
use crate::walk;

/// Git's own test of whether a file is text, whose line ends it may change.
const SNIFFED_BYTES: usize = 8000;

fn is_text(start: &[u8]) -> bool {
    !start[..start.len().min(SNIFFED_BYTES)].contains(&0)
}

pub(super) fn of_bytes(bytes: &[u8]) -> String {
    if is_text(bytes) { model::hash_with_lf(bytes) } else { blake3::hash(bytes) }.to_string()
}

/// A Git LFS pointer is refused: it would look like a changed file.
pub(crate) fn file_hash(disk: &Disk, path: &str) -> Result<String, String> {
    let real =
        disk.confined(path).and_then(|real| if real.is_file() { Ok(real) } else { Err("it is not a file".into()) });
    let read = |real| -> std::io::Result<Option<String>> {
        let (mut file, mut bytes) = (std::fs::File::open(real)?, Vec::new());
        file.by_ref().take(SNIFFED_BYTES as u64).read_to_end(&mut bytes)?;
        if is_text(&bytes) {
            file.read_to_end(&mut bytes)?;
            return Ok((!model::is_lfs_pointer(&bytes)).then(|| of_bytes(&bytes)));
        }
        // A source file can be far larger than any model.
        Ok(Some(blake3::Hasher::new().update(&bytes).update_reader(file)?.finalize().to_string()))
    };
    let hash = real
        .and_then(|real| read(real).map_err(|error| error.kind().to_string()))
        .map_err(|cause| format!("{path} cannot be read: {cause}"))?;
    hash.ok_or_else(|| format!("{path} is a Git LFS pointer: run `git lfs pull`"))
}

/// Over a job's options, its recipe's revision and its inputs. A model counts with its buffers and pictures.
pub(crate) fn step_hash(examiner: &Examiner, disk: &Disk, job: &Job) -> Result<String, String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(job.signature.as_bytes());
    if let crate::config::Work::Recipe(recipe) = &job.work
        && recipe.uses_budget()
    {
        hasher.update(format!("{:?}", super::run::targets(examiner.config, job)).as_bytes());
    }
    for input in &job.inputs {
        if !disk.exists(input) {
            return Err(format!("its input {input} is not there"));
        }
        // Another checkout lacks what git ignores in a folder, such as Blender's backups, unless a step builds it.
        let is_local = |path: &String| {
            path != input
                && examiner.config.job(path).is_none()
                && (path.contains("__pycache__/") || disk.is_ignored_within(input, path))
        };
        for path in disk.files(input).into_iter().filter(|path| !is_local(path)) {
            let model_hash =
                walk::is_model_in_root(&path).then(|| examiner.shared(&path).whole_hash().ok().map(String::from));
            let hash = model_hash.flatten().map_or_else(|| file_hash(disk, &path), Ok)?;
            hasher.update(format!("\0{path}\0{hash}").as_bytes());
        }
    }
    Ok(hasher.finalize().to_string())
}
