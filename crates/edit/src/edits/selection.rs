//! From the triangles that a rule found to the primitives that hold them.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::geometry::PrimitiveId;
use crate::{Document, Error, Result};

/// A triangle of the mesh that a node places, as `model::Part` counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeTriangle {
    pub node: usize,
    pub index: usize,
}

/// For each primitive, its own numbers of the triangles.
pub(super) fn by_primitive(
    document: &Document,
    triangles: &[NodeTriangle],
) -> Result<BTreeMap<PrimitiveId, BTreeSet<usize>>> {
    let model = document.source;
    let parts: BTreeMap<usize, &model::Part> = model.parts.iter().map(|part| (part.node, part)).collect();
    let mut selected: BTreeMap<PrimitiveId, BTreeSet<usize>> = BTreeMap::new();
    for &NodeTriangle { node, index } in triangles {
        let part = parts.get(&node).filter(|part| index < part.mesh.triangles.len());
        let (Some(part), Some(mesh)) = (part, model.nodes.get(node).and_then(|node| node.mesh)) else {
            return Err(Error::new(format!("{} has no triangle {index}", document.node_label(node))));
        };
        let primitive = part.primitive_of(index);
        let id = PrimitiveId { mesh, index: primitive.index };
        selected.entry(id).or_default().insert(index - primitive.triangles.start);
    }
    Ok(selected)
}
