//! Each near node stays, with its name, clips and children, and its mesh moves to children that end in `_LOD0` and up.

use std::collections::BTreeMap;

use model::{Json, Names, Role};
use serde_json::{Value, json};

use super::simplify::{Freedom, Goal, Placed, count_triangles, near_meshes, reduce};
use crate::document::extensions::{INSTANCING, POINTER};
use crate::document::nodes::node_target;
use crate::document::references::List;
use crate::json::JsonMut;
use crate::{Document, Result};

pub(super) fn has_own(model: &model::Model) -> bool {
    model.drawn().any(|part| model.nodes[part.node].level > Some(0))
}

/// A source with LODs of its own keeps them, and gets none.
pub(super) fn add(document: &mut Document, shares: &[f64], fallback_name: &str, enough_m: f64) -> Result<()> {
    let model = document.source;
    if shares.is_empty() || has_own(model) {
        return Ok(());
    }
    let near = near_meshes(document);
    let triangles = count_triangles(document, &near)?;
    let mut levels: Vec<BTreeMap<usize, usize>> = vec![near.keys().map(|&mesh| (mesh, mesh)).collect()];
    for (level, share) in (1..).zip(shares) {
        let goal = Goal { triangles: (triangles as f64 * share) as usize, enough_m, freedom: Freedom::KeepSeams };
        let (mut copies, coarse) = copy_meshes(document, &near, level);
        let error_m = reduce(document, &coarse, goal)?;
        let count = count_triangles(document, &coarse)?.max(goal.triangles);
        if count > goal.triangles || error_m > enough_m {
            let (other_copies, other) = copy_meshes(document, &near, level);
            let other_error_m = reduce(document, &other, Goal { freedom: Freedom::MoveSeams, ..goal })?;
            // A moved seam shows, so it must gain much.
            if (count_triangles(document, &other)?.max(goal.triangles), 2.0 * other_error_m) < (count, error_m) {
                copies = other_copies;
            }
        }
        levels.push(copies);
    }
    let mut nodes: Vec<usize> = model.near().map(|part| part.node).collect();
    nodes.dedup();
    for node in nodes {
        if let Some(mesh) = document.json["nodes"][node].whole("mesh") {
            let meshes: Vec<usize> = levels.iter().map(|level| level[&mesh]).collect();
            split_node(document, node, &meshes, model.name_of(node).unwrap_or(fallback_name));
        }
    }
    Ok(())
}

/// Returns each mesh's copy, and how each copy is placed.
fn copy_meshes(
    document: &mut Document,
    meshes: &BTreeMap<usize, Placed>,
    level: usize,
) -> (BTreeMap<usize, usize>, BTreeMap<usize, Placed>) {
    let (mut copies, mut placings) = (BTreeMap::new(), BTreeMap::new());
    for (&mesh, &placed) in meshes {
        let mut json = document.json["meshes"][mesh].clone();
        if let Some(name) = json.text("name") {
            json["name"] = json!(format!("{}_LOD{level}", split_hint(name).0));
        }
        let copy = document.add(List::Meshes, json);
        copies.insert(mesh, copy);
        placings.insert(copy, placed);
    }
    (copies, placings)
}

/// A name, and the hint at its end that makes it a collider as well.
fn split_hint(name: &str) -> (&str, &str) {
    let stem = Names::stem(name);
    match stem.rfind(['-', '_', '$']) {
        Some(at) if ["col", "convcol", "rigid"].contains(&stem[at + 1..].to_lowercase().as_str()) => stem.split_at(at),
        _ => (name, ""),
    }
}

fn split_node(document: &mut Document, node: usize, meshes: &[usize], name: &str) {
    let (name, hint) =
        if document.source.nodes[node].role == Role::DrawnAndSolid { split_hint(name) } else { (name, "") };
    let name = if name.to_lowercase().ends_with("_lod0") { &name[..name.len() - "_lod0".len()] } else { name };
    let holder = take_mesh(&mut document.json["nodes"][node]);
    let mut children = Vec::new();
    for (level, &mesh) in meshes.iter().enumerate() {
        let mut child = holder.clone();
        child["name"] = json!(format!("{name}_LOD{level}{}", if level == 0 { hint } else { "" }));
        child["mesh"] = json!(mesh);
        let child = document.add(List::Nodes, child);
        document.json["nodes"][node].push_item("children", json!(child));
        children.push(child);
    }
    // Morph weights belong to the node with the mesh.
    for clip in document.json.items_mut("animations") {
        let mut channels = Vec::new();
        for channel in clip.take_items("channels") {
            if node_target(&channel) != Some((node, "weights")) {
                channels.push(channel);
                continue;
            }
            for &child in &children {
                let mut copy = channel.clone();
                copy["target"].take_extension(POINTER);
                (copy["target"]["node"], copy["target"]["path"]) = (json!(child), json!("weights"));
                channels.push(copy);
            }
        }
        clip.set_items("channels", channels);
    }
}

/// Takes from a node all that goes with its mesh, as the JSON of another node.
fn take_mesh(node: &mut Value) -> Value {
    let mut holder = json!({});
    for key in ["mesh", "skin", "weights"] {
        if let Some(value) = node.take_key(key) {
            holder[key] = value;
        }
    }
    if let Some(instances) = node.take_extension(INSTANCING) {
        holder["extensions"][INSTANCING] = instances;
    }
    holder
}
