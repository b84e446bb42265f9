//! The meshes, textures and extras that both rules and measures go through.

use std::collections::{BTreeMap, BTreeSet};

use model::{Header, Json, Model, Part, Picture, RgbaImage};
use serde_json::Value;

use crate::core::Skipped;

/// Each drawn mesh once, with one of its instances.
pub(crate) fn meshes(model: &Model) -> BTreeMap<usize, &Part> {
    let mut meshes = BTreeMap::new();
    for part in model.drawn() {
        if let Some(mesh) = model.nodes[part.node].mesh {
            meshes.entry(mesh).or_insert(part);
        }
    }
    meshes
}

/// Of every material that can be drawn, those of variants included.
pub(crate) fn pictures(model: &Model, with_fallbacks: bool) -> BTreeSet<usize> {
    let encodings = if with_fallbacks { usize::MAX } else { 1 };
    let mut pictures = BTreeSet::new();
    for material in model.possible_materials().into_iter().flatten() {
        for binding in &model.materials[material].bindings {
            pictures.extend(binding.pictures.iter().take(encodings));
        }
    }
    pictures
}

pub(crate) fn header(texture: &Picture) -> Result<Header, Skipped> {
    match texture.header {
        Some(header) => Ok(header),
        None if texture.bytes().is_some() && texture.format.is_none() => {
            Err(Skipped::Because(format!("{} is in no known format", texture.label)))
        }
        // A flaw in a known format, or bytes that are not there, has its own finding.
        None => Err(Skipped::AlreadyReported),
    }
}

pub(crate) fn headers(
    model: &Model,
    pictures: impl IntoIterator<Item = usize>,
) -> Result<Vec<(&Picture, Header)>, Skipped> {
    let textures = pictures.into_iter().map(|index| &model.pictures()[index]);
    textures.map(|texture| Ok((texture, header(texture)?))).collect()
}

pub(crate) fn pixels(texture: &Picture) -> Result<&RgbaImage, Skipped> {
    match texture.pixels() {
        Ok(pixels) => Ok(pixels),
        Err(_) if texture.is_absent => Err(Skipped::AlreadyReported),
        Err(cause) => Err(Skipped::Because(format!("{} cannot be decoded: {cause}", texture.label))),
    }
}

/// The `extras` of the file, its asset, its default scene and the nodes in that.
pub(crate) fn extras(model: &Model) -> impl Iterator<Item = &Value> {
    let root = model.json();
    let scene = &root["scenes"][root.whole("scene").unwrap_or(0)];
    let nodes = root.list("nodes").iter().zip(&model.nodes).filter(|(_, node)| node.in_scene).map(|(json, _)| json);
    [root, &root["asset"], scene].into_iter().chain(nodes).filter_map(|owner| owner.get("extras"))
}
