//! What several measures and rules count over.

use std::collections::{BTreeMap, BTreeSet};

use model::{Header, Json, Model, Part, Picture, extensions};
use serde_json::Value;

use super::Reading;
use crate::finding::node_label;
use crate::subject::Unknown;
use crate::units::number;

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

/// Each drawn mesh once, with one of its placings.
pub(crate) fn meshes(model: &Model) -> BTreeMap<usize, &Part> {
    let mut meshes = BTreeMap::new();
    model.drawn().for_each(|part| {
        model.nodes[part.node].mesh.into_iter().for_each(|mesh| _ = meshes.entry(mesh).or_insert(part))
    });
    meshes
}

/// Of the drawn materials.
pub(crate) fn pictures(model: &Model, with_fallbacks: bool) -> BTreeSet<usize> {
    let bindings = model.drawn_materials().into_iter().flatten().flat_map(|index| &model.materials[index].bindings);
    bindings
        .flat_map(|binding| binding.pictures.iter().copied().take(if with_fallbacks { usize::MAX } else { 1 }))
        .collect()
}

pub(crate) fn headers(
    model: &Model,
    pictures: impl IntoIterator<Item = usize>,
) -> Result<Vec<(&Picture, Header)>, Unknown> {
    let header = |index: usize| {
        let picture = &model.pictures()[index];
        // A flaw in a known format, or bytes that are not there, has its own finding.
        let is_unexplained = picture.bytes().is_some() && picture.format.is_none();
        let unknown = || is_unexplained.then(|| format!("{} is in no known format", picture.label));
        picture.header.map(|header| (picture, header)).ok_or_else(unknown)
    };
    pictures.into_iter().map(header).collect()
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

/// The `extras` of the file, its asset, its default scene and the nodes in that.
pub(crate) fn extras(model: &Model) -> impl Iterator<Item = &Value> {
    let root = model.json();
    let nodes = root.list("nodes").iter().zip(&model.nodes).filter(|(_, node)| node.in_scene).map(|(json, _)| json);
    [root, &root["asset"], &root["scenes"][root.whole("scene").unwrap_or(0)]]
        .into_iter()
        .chain(nodes)
        .filter_map(|owner| owner.get("extras"))
}
