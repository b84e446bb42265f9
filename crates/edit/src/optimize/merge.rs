//! Joins what no name, clip or material needs apart, which saves draw calls.

use std::collections::{BTreeMap, BTreeSet};

use geometry::DMat4;
use model::Json;
use serde_json::Value;

use crate::document::geometry::{Geometry, PrimitiveId};
use crate::document::nodes::node_target;
use crate::document::references::List;
use crate::edits::transform_mesh::transform_mesh;
use crate::json::JsonMut;
use crate::{Document, Result};

fn has_only(object: &Value, keys: &[&str]) -> bool {
    object.entries().all(|(key, _)| keys.contains(&key))
}

/// Moves the meshes of plain, unnamed siblings into the first of them. Returns the nodes that this left empty.
pub(super) fn merge_nodes(document: &mut Document) -> Result<BTreeSet<usize>> {
    let mut emptied = BTreeSet::new();
    for siblings in mergeable_siblings(document).into_values().filter(|siblings| siblings.len() > 1) {
        let mut primitives = Vec::new();
        for &(node, mesh) in &siblings {
            let local = document.source.nodes[node].local;
            if local != DMat4::IDENTITY {
                transform_mesh(document, mesh, local)?;
            }
            primitives.extend(document.json["meshes"][mesh].take_items("primitives"));
        }
        let (first, mesh) = siblings[0];
        document.json["meshes"][mesh].set_items("primitives", primitives);
        document.set_local(first, DMat4::IDENTITY)?;
        for &(node, _) in &siblings[1..] {
            document.json["nodes"][node].take_key("mesh");
            emptied.insert(node);
        }
    }
    Ok(emptied)
}

/// Nodes with their meshes, by parent.
fn mergeable_siblings(document: &Document) -> BTreeMap<Option<usize>, Vec<(usize, usize)>> {
    let mut siblings: BTreeMap<Option<usize>, Vec<(usize, usize)>> = BTreeMap::new();
    if document.list(List::Scenes).len() > 1 {
        return siblings;
    }
    let mut needed_apart = document.joints();
    needed_apart.extend(document.channels().filter_map(node_target).map(|(node, _)| node));
    let mut uses = vec![0; document.list(List::Meshes).len()];
    document.list(List::Nodes).iter().filter_map(|node| node.whole("mesh")).for_each(|mesh| uses[mesh] += 1);
    for (index, node) in document.source.nodes.iter().enumerate() {
        let json = &document.json["nodes"][index];
        let Some(mesh) = json.whole("mesh").filter(|&mesh| uses[mesh] == 1) else { continue };
        let is_plain = |primitive: &Value| {
            let material = primitive.whole("material").map(|index| &document.json["materials"][index]);
            has_only(primitive, &["attributes", "indices", "material", "mode"])
                && material.is_none_or(|material| material.extension("KHR_materials_volume").is_none())
        };
        if node.in_scene
            && node.role == model::Role::Drawn
            && node.level.is_none()
            && node.local.determinant() != 0.0
            && !needed_apart.contains(&index)
            && !document.may_be_referred_to(index)
            && !document.may_be_referred_to(mesh)
            && has_only(json, &["mesh", "matrix", "translation", "rotation", "scale"])
            && has_only(&document.json["meshes"][mesh], &["primitives"])
            && document.json["meshes"][mesh].list("primitives").iter().all(is_plain)
        {
            siblings.entry(node.parent).or_default().push((index, mesh));
        }
    }
    siblings
}

/// Within each mesh, joins the primitives that agree in their material, attributes, extras and extensions.
pub(super) fn merge_primitives(document: &mut Document) -> Result<()> {
    for mesh in 0..document.list(List::Meshes).len() {
        let mut groups: BTreeMap<String, Vec<PrimitiveId>> = BTreeMap::new();
        for id in document.editable_primitives(mesh) {
            let key = ["material", "extras", "extensions"].map(|key| document.primitive(id)[key].to_string());
            groups.entry(key.join(" ")).or_default().push(id);
        }
        let mut absorbed = BTreeSet::new();
        for members in groups.into_values().filter(|members| members.len() > 1) {
            let mut joined: Vec<(PrimitiveId, Geometry)> = Vec::new();
            for id in members {
                let geometry = document.geometry(id)?;
                match joined.iter_mut().find(|(_, first)| first.has_layout_of(&geometry)) {
                    Some((_, first)) => {
                        first.append(&geometry);
                        absorbed.insert(id);
                    }
                    None => joined.push((id, geometry)),
                }
            }
            for (id, geometry) in joined.into_iter().filter(|(_, geometry)| !geometry.triangles.is_empty()) {
                document.set_geometry(id, geometry)?;
            }
        }
        for id in absorbed.into_iter().rev() {
            document.remove_primitive(id)?;
        }
    }
    Ok(())
}
