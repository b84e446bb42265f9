//! What the lock and the baseline have in common: sorted TOML with a version, which git can merge.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::config::Shelf;
use crate::error::{Error, Mistake, Origin, Source};

pub(crate) const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Head {
    version: u32,
}

pub(crate) fn has_conflict(source: &Source) -> bool {
    source.text.lines().any(|line| line.starts_with("<<<<<<<"))
}

/// `None` if there is no such file.
pub(crate) fn source(shelf: &dyn Shelf, path: &str) -> Result<Option<Arc<Source>>, Error> {
    Ok(shelf.exists(path).then(|| shelf.source(path)).transpose()?)
}

/// `remedy` is the command that writes the file again.
pub(crate) fn parse<T: DeserializeOwned>(source: &Arc<Source>, remedy: &str) -> Result<T, Error> {
    if has_conflict(source) {
        return Err(Mistake::new(format!("{} has merge conflict markers", source.name))
            .helping(format!("run `{remedy}` to mend it"))
            .into());
    }
    // Only the head is read for it, since a later format may have any entries.
    let head = source.text.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('['));
    let version = toml::from_str::<Head>(&head.collect::<String>()).ok().map(|head| head.version);
    if let Some(later) = version.filter(|&version| version > VERSION) {
        let message = format!("{} has version {later}, which is newer than this program", source.name);
        return Err(Mistake::new(message).helping("install a later pipeline").into());
    }
    toml::from_str(&source.text).map_err(|error| {
        let origin = Origin { source: Arc::clone(source), span: error.span().unwrap_or(0..0) };
        origin
            .mistake(format!("{} is damaged: {}", source.name, error.message().trim()))
            .helping(format!("restore it, or delete it and run `{remedy}`"))
            .into()
    })
}

/// A blank line stands between entries, so that changes to neighbours merge.
pub(crate) fn spell(remedy: &str, entries: impl Iterator<Item = String>) -> String {
    let head = format!("# Written by `{remedy}`. Commit it.\nversion = {VERSION}\n");
    [head].into_iter().chain(entries).collect::<Vec<_>>().join("\n")
}
