//! Corrects the source's bookkeeping, and drops what nothing draws.

use std::collections::{BTreeMap, BTreeSet};

use model::{Json, Role};
use serde_json::Value;

use crate::document::Sweep;
use crate::document::extensions::{LOD, VARIANTS};
use crate::document::geometry::PrimitiveId;
use crate::document::references::{self, List};
use crate::edits::declarations::tidy;
use crate::edits::textures::share_equal_images;
use crate::json::JsonMut;
use crate::{Document, Result, edits};

pub(super) fn clean(document: &mut Document, required_attributes: &[String]) -> Result<()> {
    remove_invalid_values(&mut document.json);
    tidy(&mut document.json);
    for id in document.primitives() {
        document.unpack_draco(id)?;
    }
    edits::correct_scene_roots(document)?;
    edits::normalize_vectors(document)?;
    edits::normalize_weights(document)?;
    edits::clamp_colors(document)?;
    for node in unwanted_nodes(document) {
        for key in ["mesh", "skin", "weights"] {
            document.json["nodes"][node].take_key(key);
        }
    }
    remove_unused_attributes(document, required_attributes);
    share_equal_images(document);
    share_equal(document, List::Samplers);
    share_equal(document, List::Textures);
    edits::merge_duplicate_materials(document)?;
    document.sweep(Sweep::All);
    Ok(())
}

/// The reader left `null` in place of each. `extras`, and extensions that it does not check, may mean theirs.
fn remove_invalid_values(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_invalid_values),
        Value::Object(members) => members.retain(|key, member| {
            let is_users = key == "extras" || key == "extensions";
            if !is_users {
                remove_invalid_values(member);
            }
            is_users || !member.is_null()
        }),
        _ => {}
    }
}

fn share_equal(document: &mut Document, list: List) {
    let mut first_of = BTreeMap::new();
    let items = document.list(list).iter().enumerate();
    let firsts: Vec<usize> = items.map(|(index, item)| *first_of.entry(item.to_string()).or_insert(index)).collect();
    references::renumber(&mut document.json, list, |old| Some(firsts[old]));
}

/// Bone shapes, and nodes that no scene holds and no skin needs.
fn unwanted_nodes(document: &Document) -> BTreeSet<usize> {
    let (nodes, source) = (document.list(List::Nodes), &document.source.nodes);
    let mut unwanted: BTreeSet<usize> = (0..source.len()).filter(|&node| !source[node].in_scene).collect();
    let mut held: Vec<usize> = document.list(List::Scenes).iter().flat_map(|scene| scene.indices("nodes")).collect();
    held.retain(|node| unwanted.contains(node));
    while let Some(node) = held.pop() {
        if unwanted.remove(&node) {
            held.extend(nodes[node].indices("children").chain(nodes[node]["extensions"][LOD].indices("ids")));
        }
    }
    unwanted.extend((0..source.len()).filter(|&node| source[node].in_scene && source[node].role == Role::Helper));
    let mut needed = document.joints();
    needed.extend((0..source.len()).filter(|&node| document.may_be_referred_to(node)));
    for node in needed {
        for above in std::iter::successors(Some(node), |&node| source[node].parent) {
            unwanted.remove(&above);
        }
    }
    unwanted
}

/// The last pass: it renumbers the nodes.
pub(super) fn remove_nodes(document: &mut Document, mut merged: BTreeSet<usize>) {
    merged.extend(unwanted_nodes(document));
    document.detach(&merged);
    document.remove_if_possible(List::Nodes, merged);
}

/// The materials that a primitive may be drawn with.
fn worn(document: &Document, id: PrimitiveId) -> Vec<usize> {
    let primitive = document.primitive(id);
    let variants = primitive["extensions"][VARIANTS].list("mappings").iter();
    let mut worn: Vec<usize> = variants.chain([primitive]).filter_map(|owner| owner.whole("material")).collect();
    let coarser = worn.iter().flat_map(|&index| document.json["materials"][index]["extensions"][LOD].indices("ids"));
    worn.extend(coarser.collect::<Vec<_>>());
    worn
}

fn remove_unused_attributes(document: &mut Document, required: &[String]) {
    let skinned_nodes = document.list(List::Nodes).iter().filter(|node| node.has("skin"));
    let skinned: BTreeSet<usize> = skinned_nodes.filter_map(|node| node.whole("mesh")).collect();
    for id in document.primitives() {
        let materials = &document.source.materials;
        let bindings: Vec<_> = worn(document, id).into_iter().flat_map(|index| &materials[index].bindings).collect();
        let is_used = |name: &str| match name.split_once('_') {
            Some(("TEXCOORD", set)) => bindings.iter().any(|binding| set.parse() == Ok(binding.uv_set)),
            Some(("JOINTS" | "WEIGHTS", _)) => skinned.contains(&id.mesh),
            None if name == "TANGENT" => {
                bindings.iter().any(|one| one.slot.ends_with("ormalTexture") || one.slot == "anisotropyTexture")
            }
            _ => true,
        };
        let names: Vec<String> = document.primitive(id)["attributes"].entries().map(|(name, _)| name.into()).collect();
        for name in names.iter().rev().filter(|name| !is_used(name) && !required.contains(name)) {
            // One that cannot go is only a waste.
            edits::remove_attribute(document, id.mesh, id.index, name).ok();
        }
    }
}
