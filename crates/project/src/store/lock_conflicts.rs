//! Reads a lock that a merge has left with conflict markers.

use std::collections::BTreeMap;

use super::lock::{COMMAND, Lock, Locked};
use super::toml_file;
use crate::error::{Error, Source};
use crate::fs::FileSource;

#[derive(Debug, Default)]
pub(crate) struct MergedLock {
    /// The entries on which both sides agree.
    pub(crate) agreed: Lock,
    /// For each other path, what the sides have for it.
    pub(crate) disputed: BTreeMap<String, Vec<Locked>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Common,
    Ours,
    Base,
    Theirs,
}

pub(crate) fn read_through_conflicts(files: &dyn FileSource, path: &str) -> Result<MergedLock, Error> {
    let Some(source) = toml_file::read_if_conflicted(files, path)? else {
        return Ok(MergedLock { agreed: Lock::read(files, path)?, disputed: BTreeMap::new() });
    };
    let mut versions: BTreeMap<String, Vec<Locked>> = BTreeMap::new();
    for side in [Section::Ours, Section::Theirs] {
        // Entry by entry, since a merge can leave one torn or doubled.
        let text = one_side(&source.text, side);
        let mut blocks = text.split("\n[");
        let head = Source::new(path, blocks.next().unwrap_or_default().into());
        toml_file::parse::<Lock>(&head, COMMAND)?;
        for block in blocks {
            for (path, locked) in parse_block(block).entries {
                versions.entry(path).or_default().push(locked);
            }
        }
    }

    let mut merged = MergedLock::default();
    for (path, all) in versions {
        match &all[..] {
            [ours, theirs] if ours == theirs && !ours.blake3.is_empty() => {
                merged.agreed.entries.insert(path, ours.clone());
            }
            _ => _ = merged.disputed.insert(path, all),
        }
    }
    Ok(merged)
}

/// The text as it would be with every conflict settled for one side.
fn one_side(text: &str, side: Section) -> String {
    let mut kept = String::new();
    let mut section = Section::Common;
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => section = Section::Ours,
            Some("|||||||") => section = Section::Base,
            Some("=======") => section = Section::Theirs,
            Some(">>>>>>>") => section = Section::Common,
            _ if section == Section::Common || section == side => kept.push_str(line),
            _ => {}
        }
    }
    kept
}

/// `block` is one entry, less its first `[`. Of a torn entry only the path is kept, with an empty hash.
fn parse_block(block: &str) -> Lock {
    if let Ok(whole) = toml::from_str(&format!("[{block}")) {
        return whole;
    }
    let header = block.lines().next().unwrap_or_default();
    toml::from_str(&format!("[{header}\nblake3 = \"\"")).unwrap_or_default()
}
