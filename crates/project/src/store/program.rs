//! The hash of this program's own file, which keys the cache.
//!
//! To hash it takes longer than to check a model. So the cache notes the hash under the file's identity on this
//! machine, and another machine, or another build, hashes it afresh.

use std::path::Path;
use std::sync::OnceLock;

use crate::fs::state::STATE_FOLDER;
use crate::fs::write::{has_content, write_disposable};

type Hash = [u8; 32];

const NOTE: &str = "program";

static HASH: OnceLock<Option<Program>> = OnceLock::new();

#[derive(Clone, Copy)]
struct Program {
    identity: Hash,
    hash: Hash,
}

pub(super) fn program_hash(root: &Path) -> Option<Hash> {
    HASH.get_or_init(|| find(root)).map(|program| program.hash)
}

pub(super) fn remember_program_hash(root: &Path) {
    let Some(Some(program)) = HASH.get() else { return };
    let (path, note) = (root.join(STATE_FOLDER).join(NOTE), [program.identity, program.hash].concat());
    if !has_content(&path, &note) {
        _ = write_disposable(&path, &note);
    }
}

fn find(root: &Path) -> Option<Program> {
    let file = std::fs::File::open(std::env::current_exe().ok()?).ok()?;
    let identity = identity(&file.metadata().ok()?);
    let path = root.join(STATE_FOLDER).join(NOTE);
    if path.symlink_metadata().is_ok_and(|note| note.is_file() && note.len() == 64)
        && let Ok(note) = std::fs::read(path)
        && let Some(hash) = note.strip_prefix(&identity)
    {
        return Some(Program { identity, hash: hash.try_into().ok()? });
    }
    Some(Program { identity, hash: blake3::Hasher::new().update_reader(file).ok()?.finalize().into() })
}

/// No tool can set a file's change time, as it can set its date.
#[cfg(unix)]
fn identity(file: &std::fs::Metadata) -> Hash {
    use std::os::unix::fs::MetadataExt;
    blake3::hash(format!("{:?}", (file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())).as_bytes())
        .into()
}

#[cfg(not(unix))]
fn identity(file: &std::fs::Metadata) -> Hash {
    let text = format!("{:?}", (env!("CARGO_PKG_VERSION"), file.len(), file.created().ok(), file.modified().ok()));
    blake3::hash(text.as_bytes()).into()
}
