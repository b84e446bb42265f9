//! What several measures and rules count over.

use std::collections::{BTreeMap, BTreeSet};

use model::{Json, Model, Part, extensions};
use serde_json::Value;

use super::Reading;
use crate::core::node_label;
use crate::core::units::number;
pub(super) use crate::subject::contents::{extras, headers, meshes, pictures};

/// A sum over parts, which names the node with the most if there are several.
pub(super) fn per_node<'a>(
    model: &Model,
    parts: impl Iterator<Item = &'a Part>,
    count: impl Fn(&Part) -> usize,
) -> Reading {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    parts.for_each(|part| *counts.entry(part.node).or_default() += count(part));
    let largest = counts.iter().rev().max_by_key(|(_, count)| **count).filter(|_| counts.len() > 1);
    Reading {
        detail: largest
            .map(|(&node, &count)| format!("{} has the most, {}", node_label(model, node), number(count as f64, 0))),
        node: largest.map(|(&node, _)| node),
        ..Reading::of(counts.values().sum())
    }
}

/// An object with fewer levels than the rest stays at its far one.
pub(super) fn triangles_by_level(model: &Model) -> BTreeMap<u32, usize> {
    let mut levels: BTreeMap<u32, (usize, usize)> = BTreeMap::new();
    let mut staying = 0;
    for part in model.drawn() {
        let (node, count) = (&model.nodes[part.node], part.mesh.triangles.len());
        match node.level.map(|level| levels.entry(level).or_default()) {
            Some((_, far)) if node.is_far => *far += count,
            Some((replaced, _)) => *replaced += count,
            None => staying += count,
        }
    }
    if levels.is_empty() {
        levels.insert(0, (0, 0));
    }
    let drawn = |(level, (replaced, far))| {
        staying += far;
        (level, staying + replaced)
    };
    levels.into_iter().map(drawn).collect()
}

/// The material of a primitive, and those of its variants.
pub(super) fn worn_by(primitive: &Value) -> impl Iterator<Item = usize> {
    let variants = primitive["extensions"][extensions::VARIANTS].list("mappings");
    variants.iter().chain([primitive]).filter_map(|user| user.whole("material"))
}

/// By any mesh of the file, drawn or not.
pub(super) fn referenced_materials(model: &Model) -> BTreeSet<usize> {
    let primitives = model.json().list("meshes").iter().flat_map(|mesh| mesh.list("primitives"));
    let coarser = model.materials.iter().flat_map(|material| material.coarser.iter().copied());
    primitives.flat_map(worn_by).chain(coarser).collect()
}
