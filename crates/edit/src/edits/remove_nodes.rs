use std::collections::BTreeSet;

use model::{Json, Role};

use crate::document::extensions::INSTANCING;
use crate::document::references::List;
use crate::json::JsonMut;
use crate::{Document, Result};

/// Removes the shapes that a rig draws its bones with.
pub fn remove_bone_shapes(document: &mut Document) -> Result<()> {
    let nodes = &document.source.nodes;
    let shapes = (0..nodes.len()).filter(|&node| nodes[node].in_scene && nodes[node].role == Role::Helper).collect();
    remove_nodes(document, shapes);
    Ok(())
}

/// Removes every scene but the default one, with the nodes and meshes that it does not draw.
pub fn remove_other_scenes(document: &mut Document) -> Result<()> {
    let default = document.json.whole("scene").unwrap_or(0);
    document
        .remove(List::Scenes, &(0..document.list(List::Scenes).len()).filter(|&scene| scene != default).collect())?;
    let nodes = &document.source.nodes;
    remove_nodes(document, (0..nodes.len()).filter(|&node| !nodes[node].in_scene).collect());
    document.remove(List::Meshes, &document.unused(List::Meshes))
}

/// A node that cannot go, since others need it or its number, only loses its mesh.
fn remove_nodes(document: &mut Document, mut removed: BTreeSet<usize>) {
    for &node in &removed {
        for key in ["mesh", "skin", "weights"] {
            document.json["nodes"][node].take_key(key);
        }
        document.json["nodes"][node].take_extension(INSTANCING);
    }
    let nodes = &document.source.nodes;
    let mut needed: Vec<usize> = (0..nodes.len()).filter(|node| !removed.contains(node)).collect();
    let skins: BTreeSet<usize> = needed.iter().filter_map(|&node| nodes[node].skin).collect();
    needed.extend(skins.iter().flat_map(|&skin| document.list(List::Skins)[skin].indices("joints")));
    while let Some(node) = needed.pop() {
        removed.remove(&node);
        needed.extend(nodes[node].parent.filter(|parent| removed.contains(parent)));
    }
    let has_lost_joint =
        |skin: &usize| document.list(List::Skins)[*skin].indices("joints").any(|n| removed.contains(&n));
    let lost_skins: BTreeSet<usize> = (0..document.list(List::Skins).len()).filter(has_lost_joint).collect();
    if document.remove(List::Skins, &lost_skins).is_ok() {
        document.remove_if_possible(List::Nodes, removed);
    }
}
