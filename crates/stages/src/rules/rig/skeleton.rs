//! The joints of a model, by name.

use std::collections::{BTreeMap, BTreeSet};

use geometry::DVec3;
use model::Model;

pub(super) struct Joint<'a> {
    pub(super) name: &'a str,
    /// Its place among the joints.
    pub(super) parent: Option<usize>,
    pub(super) position: DVec3,
}

pub(super) struct Skeleton<'a> {
    /// Parents first.
    pub(super) joints: Vec<Joint<'a>>,
    by_name: BTreeMap<&'a str, usize>,
}

impl<'a> Skeleton<'a> {
    /// The joints of its skins. A file of clips alone may have no skin, and then each node with no mesh is one.
    pub(super) fn of_reference(model: &'a Model) -> Self {
        let has_skin = model.nodes.iter().any(|node| node.is_joint);
        let is_joint = |node: &model::Node| if has_skin { node.is_joint } else { node.in_scene && node.mesh.is_none() };
        Self::of_nodes(model, &model.nodes.iter().map(is_joint).collect::<Vec<_>>())
    }

    /// The joints of its skins, and the nodes that have a name from `reference`. Some exporters leave a bone that
    /// carries no weight out of the skin, and a file of clips alone may have no skin.
    pub(super) fn beside(model: &'a Model, reference: &Skeleton) -> Self {
        let skinned: BTreeSet<&str> =
            model.nodes.iter().filter(|node| node.is_joint).map(|node| node.name.as_str()).collect();
        let mut is_joint = Vec::new();
        for node in &model.nodes {
            let is_namesake = reference.find(&node.name).is_some() && !skinned.contains(node.name.as_str());
            is_joint.push(node.is_joint || (node.in_scene && node.mesh.is_none() && is_namesake));
        }
        if skinned.is_empty() {
            // With no skin to say so, what a clip moves under a joint is a joint too.
            let animated: BTreeSet<usize> = model.clips().iter().flat_map(|clip| clip.animated_nodes()).collect();
            for index in by_depth(model) {
                let node = &model.nodes[index];
                let hangs_from_joint = node.parent.is_some_and(|parent| is_joint[parent]);
                is_joint[index] |= hangs_from_joint && node.mesh.is_none() && animated.contains(&index);
            }
        }
        Self::of_nodes(model, &is_joint)
    }

    fn of_nodes(model: &'a Model, is_joint: &[bool]) -> Self {
        let mut skeleton = Self { joints: Vec::new(), by_name: BTreeMap::new() };
        // For each node, the nearest joint at or above it.
        let mut nearest: Vec<Option<usize>> = vec![None; model.nodes.len()];
        for index in by_depth(model) {
            let node = &model.nodes[index];
            let parent = node.parent.and_then(|parent| nearest[parent]);
            nearest[index] = parent;
            // A joint with no name has no twin to look for.
            if is_joint[index] && !node.name.is_empty() {
                nearest[index] = Some(skeleton.joints.len());
                skeleton.by_name.entry(&node.name).or_insert(skeleton.joints.len());
                skeleton.joints.push(Joint { name: &node.name, parent, position: node.position() });
            }
        }
        skeleton
    }

    /// The first joint of that name.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The line from a joint's parent to it.
    pub(super) fn bone(&self, joint: usize) -> [DVec3; 2] {
        let joint = &self.joints[joint];
        [joint.parent.map_or(joint.position, |parent| self.joints[parent].position), joint.position]
    }
}

fn by_depth(model: &Model) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..model.nodes.len()).collect();
    nodes.sort_by_key(|&node| model.nodes[node].depth);
    nodes
}
