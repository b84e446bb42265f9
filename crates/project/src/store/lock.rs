//! The lock: the hash of each model, of its host, and of the step that built it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::toml_file;
use crate::config::tree::toml_string;
use crate::error::Error;
use crate::fs::FileSource;
use crate::paths::{to_nfc, to_nfd};

pub(super) const COMMAND: &str = "pipeline lock";

/// The lock's entry for one file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Locked {
    pub(crate) blake3: String,
    pub(crate) host: Option<String>,
    pub(crate) host_blake3: Option<String>,
    /// The hash of the options, recipe revision and inputs of its build step, when that last ran.
    pub(crate) step: Option<String>,
    /// The hash of each file that the step then wrote, by name in the output's folder.
    #[serde(default)]
    pub(crate) wrote: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lock {
    #[serde(default, rename = "version")]
    _version: u32,
    /// By path.
    #[serde(default, rename = "file")]
    pub(crate) entries: BTreeMap<String, Locked>,
}

impl Lock {
    pub(crate) fn read(files: &dyn FileSource, path: &str) -> Result<Self, Error> {
        toml_file::read(files, path, COMMAND)
    }

    /// The entry may come from a machine that spells the path's accents the other way.
    pub(crate) fn entry(&self, path: &str) -> Option<&Locked> {
        let exact = self.entries.get(path);
        if exact.is_some() || path.is_ascii() {
            return exact;
        }
        self.entries.get(&*to_nfc(path)).or_else(|| self.entries.get(&to_nfd(path)))
    }

    pub(crate) fn to_toml(&self) -> String {
        let mut text = toml_file::head(COMMAND);
        for (path, locked) in &self.entries {
            text += &format!("\n[file.{}]\nblake3 = {}\n", toml_string(path), toml_string(&locked.blake3));
            for (key, value) in [("host", &locked.host), ("host_blake3", &locked.host_blake3), ("step", &locked.step)] {
                if let Some(value) = value {
                    text += &format!("{key} = {}\n", toml_string(value));
                }
            }
            for (name, hash) in &locked.wrote {
                text += &format!("wrote.{} = {}\n", toml_string(name), toml_string(hash));
            }
        }
        text
    }
}
