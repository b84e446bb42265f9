//! What several measures count over.

use std::collections::{BTreeMap, BTreeSet};

use model::{Json, Model, Part, extensions};

use super::Reading;
use crate::core::node_label;
use crate::core::units::number;

/// A sum over parts, which names the node with the most if there are several.
pub(super) fn per_node<'a>(
    model: &Model,
    parts: impl Iterator<Item = &'a Part>,
    count: impl Fn(&Part) -> usize,
) -> Reading {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for part in parts {
        *counts.entry(part.node).or_default() += count(part);
    }
    let reading = Reading::of(counts.values().sum());
    // Reversed, so that the first node wins a tie.
    match counts.iter().rev().max_by_key(|(_, count)| **count) {
        Some((&node, &most)) if counts.len() > 1 => {
            let detail = format!("{} has the most, {}", node_label(model, node), number(most as f64, 0));
            reading.noting(detail).on_node(node)
        }
        _ => reading,
    }
}

/// The materials that any mesh of the file names, drawn or not, with their variants and LODs.
pub(super) fn referenced_materials(model: &Model) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    for primitive in model.json().list("meshes").iter().flat_map(|mesh| mesh.list("primitives")) {
        used.extend(primitive.whole("material"));
        let variants = primitive["extensions"][extensions::VARIANTS].list("mappings");
        used.extend(variants.iter().filter_map(|mapping| mapping.whole("material")));
    }
    for material in &model.materials {
        used.extend(&material.coarser);
    }
    used
}
