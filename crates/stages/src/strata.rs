//! The StrataMaps that a model's nodes store.

use model::{Json, Model};
use serde::Deserialize;
use strata::{KEY, Part};

use crate::finding::node_label;
use crate::registry::Text;
use crate::{Finding, Rule};

pub(crate) static BAD_STRATA: Rule = Rule::error(
    "ingest/bad-strata",
    Text {
        checks: "A node's `extras` hold a StrataMap that is not valid, or one in a version that this program does not read.",
        why: "The game reads the same map for mass and armour, and would refuse it.",
        configure: "",
        fix: "Build the model again with the `strata` recipe. For a later version of the map, update this program.",
    },
);

/// Each node that stores a map, with the key that it is under.
pub(crate) fn stored(model: &Model) -> impl Iterator<Item = (usize, &str, Result<Part, String>)> {
    let is_map = |key: &str| key.strip_prefix("strata_v").is_some_and(|version| version.parse::<u32>().is_ok());
    model.json().list("nodes").iter().enumerate().flat_map(move |(node, json)| {
        json["extras"].entries().filter(move |(key, _)| is_map(key)).map(move |(key, value)| match key {
            KEY => (node, key, Part::deserialize(value).map_err(|error| error.to_string())),
            _ => (node, key, Err(format!("it is a `{key}`, and this program reads `{KEY}`"))),
        })
    })
}

pub(crate) fn check(model: &Model) -> impl Iterator<Item = Finding> {
    stored(model).filter_map(|(node, key, part)| {
        let message = format!("the StrataMap of {} cannot be read: {}", node_label(model, node), part.err()?);
        Some(Finding::new(&BAD_STRATA, message).on_node(model, node).at_pointer(format!("/nodes/{node}/extras/{key}")))
    })
}
