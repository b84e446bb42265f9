//! The hierarchy, and what the clips do to it.

use std::collections::BTreeSet;

use geometry::{DMat4, DQuat, DVec3};
use model::Json;
use serde_json::Value;

use super::Document;
use super::references::{List, pointed_at};
use crate::json::{JsonMut, floats, label};
use crate::{Error, Result};

/// Under the precision of the 32-bit floats that a transform is read as.
const NOISE: f64 = 1e-7;

/// The node that a channel aims at, and the property, whether by a path or by a pointer.
pub(crate) fn node_target(channel: &Value) -> Option<(usize, &str)> {
    let target = &channel["target"];
    target.whole("node").zip(target.text("path")).or_else(|| pointed_at(channel, List::Nodes))
}

impl Document<'_> {
    pub(crate) fn node_label(&self, node: usize) -> String {
        label("node", self.list(List::Nodes), node)
    }

    pub(crate) fn channels(&self) -> impl Iterator<Item = &Value> {
        self.json.list("animations").iter().flat_map(|clip| clip.list("channels"))
    }

    /// The nodes whose transform a clip sets.
    pub(crate) fn moved_nodes(&self) -> BTreeSet<usize> {
        let targets = self.channels().filter_map(node_target);
        targets.filter(|(_, path)| ["translation", "rotation", "scale"].contains(path)).map(|(node, _)| node).collect()
    }

    pub(crate) fn joints(&self) -> BTreeSet<usize> {
        self.list(List::Skins).iter().flat_map(|skin| skin.indices("joints")).collect()
    }

    /// From the space of a part's mesh to the world, now that its node's transform may have been baked into it.
    pub(crate) fn placement(&self, part: &model::Part) -> DMat4 {
        let (node, json) = (&self.source.nodes[part.node], &self.json["nodes"][part.node]);
        let has_transform = ["matrix", "translation", "rotation", "scale"].iter().any(|key| json.has(key));
        if has_transform || part.is_skinned { part.transform } else { part.transform * node.local.inverse() }
    }

    pub(crate) fn set_local(&mut self, node: usize, local: DMat4) -> Result<()> {
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        let rotation = rotation.normalize();
        let rebuilt = DMat4::from_scale_rotation_translation(scale, rotation, translation);
        if !rebuilt.abs_diff_eq(local, 1e-6 * scale.abs().max_element()) {
            return Err(Error::new(format!("{} would be left sheared or flat", self.node_label(node))));
        }
        let json = &mut self.json["nodes"][node];
        for key in ["matrix", "translation", "rotation", "scale"] {
            json.take_key(key);
        }
        if !translation.abs_diff_eq(DVec3::ZERO, NOISE) {
            json["translation"] = floats(&translation.to_array());
        }
        if !rotation.abs_diff_eq(DQuat::IDENTITY, NOISE) {
            json["rotation"] = floats(&rotation.to_array());
        }
        if !scale.abs_diff_eq(DVec3::ONE, NOISE) {
            json["scale"] = floats(&scale.to_array());
        }
        Ok(())
    }

    /// Takes nodes out of every scene and from under their parents. No index moves.
    pub(crate) fn detach(&mut self, nodes: &BTreeSet<usize>) {
        for (list, key) in [("scenes", "nodes"), ("nodes", "children")] {
            for owner in self.json.items_mut(list) {
                owner.retain_items(key, |index| index.as_index().is_none_or(|index| !nodes.contains(&index)));
            }
        }
    }
}
