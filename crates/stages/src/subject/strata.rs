//! The StrataMaps that a model's nodes store.

use model::{Json, Model};
use serde::Deserialize;
use strata::{KEY, Part};

fn is_map_key(key: &str) -> bool {
    key.strip_prefix("strata_v").is_some_and(|version| version.parse::<u32>().is_ok())
}

/// Each node that stores a map, with the key that it is under.
pub(crate) fn stored(model: &Model) -> impl Iterator<Item = (usize, &str, Result<Part, String>)> {
    let mut maps = Vec::new();
    for (node, json) in model.json().list("nodes").iter().enumerate() {
        for (key, value) in json["extras"].entries() {
            if key == KEY {
                maps.push((node, key, Part::deserialize(value).map_err(|error| error.to_string())));
            } else if is_map_key(key) {
                maps.push((node, key, Err(format!("it is a `{key}`, and this program reads `{KEY}`"))));
            }
        }
    }
    maps.into_iter()
}
