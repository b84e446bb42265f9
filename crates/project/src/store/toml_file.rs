//! What the lock and the baseline have in common: sorted TOML with a version, which git can merge.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Origin, Source};
use crate::fs::FileSource;

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Head {
    version: u32,
}

/// An absent file is an empty one. `command` is the one that writes the file.
pub(super) fn read<T: DeserializeOwned + Default>(
    files: &dyn FileSource,
    path: &str,
    command: &str,
) -> Result<T, Error> {
    if files.exists(path) { parse(&files.read_text(path)?, command) } else { Ok(T::default()) }
}

/// The file's text, if it has merge conflict markers.
pub(super) fn read_if_conflicted(files: &dyn FileSource, path: &str) -> Result<Option<Arc<Source>>, Error> {
    if !files.exists(path) {
        return Ok(None);
    }
    let source = files.read_text(path)?;
    Ok(if source.conflict_marker().is_some() { Some(source) } else { None })
}

pub(super) fn parse<T: DeserializeOwned>(source: &Arc<Source>, command: &str) -> Result<T, Error> {
    let name = &source.name;
    if source.conflict_marker().is_some() {
        return Err(Error::with_help(
            format!("{name} has merge conflict markers"),
            format!("run `{command}` to fix it"),
        ));
    }
    // The version is read from the lines before the first table, since a later format may have any entries.
    let head: String =
        source.text.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('[')).collect();
    if let Ok(Head { version }) = toml::from_str(&head)
        && version > VERSION
    {
        let message = format!("{name} has version {version}, which is newer than this program");
        return Err(Error::with_help(message, "install a later pipeline"));
    }
    toml::from_str(&source.text).map_err(|error| {
        let origin = Origin::new(source, error.span().unwrap_or(0..0));
        let mistake = origin.mistake(format!("{name} is damaged: {}", error.message().trim()));
        mistake.helping(format!("restore it, or delete it and run `{command}`")).into()
    })
}

/// The file's first lines. A blank line must stand before each entry, so that changes to neighbours merge.
pub(super) fn head(command: &str) -> String {
    format!("# Written by `{command}`. Commit it.\nversion = {VERSION}\n")
}
