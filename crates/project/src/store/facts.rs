//! All that is kept of a model once it has been examined.

use serde::{Deserialize, Serialize};
use stages::Outcome;

/// The cache and a shard hold these, and rules over several models see nothing else.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub(crate) hash: Option<String>,
    /// The model and all that it needs were read, so that the hash covers all of it.
    pub(crate) is_whole: bool,
    pub(crate) host_hash: Option<String>,
    pub(crate) host_is_lfs_pointer: bool,
    pub(crate) outcome: Outcome,
}

impl Facts {
    pub(crate) fn measure(&self, name: &str) -> Option<f64> {
        self.outcome.measures.get(name).copied()
    }
}

/// A file that was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileHash {
    pub(crate) path: String,
    /// `None` if it was not there.
    pub(crate) hash: Option<[u8; 32]>,
}

impl FileHash {
    pub(crate) fn of(file: &model::File) -> Self {
        Self { path: file.path.clone(), hash: Some(file.hash.into()) }
    }

    pub(crate) fn absent(path: &str) -> Self {
        Self { path: path.into(), hash: None }
    }
}
