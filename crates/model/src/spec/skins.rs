//! Skins, and the joints and weights of the vertices that they move.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Arguments;

use gltf::json::accessor::{ComponentType, Type};
use serde_json::Value;

use super::Checker;
use super::usage::Purpose;
use crate::document::accessor::{Accessor, Layout};
use crate::json::Json;
use crate::problem::Problem;
use crate::tree::Tree;

codes! {
    fix: "In Blender's Weight Paint mode, run Weights > Clean and Weights > Normalize All. Export the mesh together with its one armature.";
    error SKIN_NO_COMMON_ROOT: "A skin's joints are not under one node.",
        fix: "Put all of the bones in one armature, or parent their roots to one object, and export again.";
    error SKIN_SKELETON_INVALID: "A skin's `skeleton` is not above all of its joints.",
        fix: "Export again with a current exporter, or remove the skin's `skeleton`, which is optional.";
    error NODE_SKIN_NO_SCENE: "A scene holds a skinned mesh without its joints.",
        fix: "Put the armature in the same scene as the mesh, and export the two together.";
    error SKIN_IBM_INVALID_FORMAT: "Bind matrices are not 4 by 4 floats.",
        fix: "A tool changed the skeleton and not the skin. Export the mesh and its armature again, together.";
    error INVALID_IBM_ACCESSOR_COUNT: "There are fewer bind matrices than joints.",
        fix: "A tool changed the skeleton and not the skin. Export the mesh and its armature again, together.";
    error ACCESSOR_INVALID_IBM: "A bind matrix's last row is not 0, 0, 0, 1.",
        fix: "Apply the armature's transform (Object > Apply > All Transforms), give no bone a scale of 0 at rest, and export again.";
    error ACCESSOR_JOINTS_INDEX_OOB: "A vertex names a joint that its skin lacks.",
        fix: "A tool changed the skeleton and not the skin. Export the mesh and its armature again, together.";
    error ACCESSOR_JOINTS_INDEX_DUPLICATE: "A vertex is weighted to the same joint twice.";
    error ACCESSOR_WEIGHTS_NEGATIVE: "A weight is negative.";
    error ACCESSOR_WEIGHTS_NON_NORMALIZED: "A vertex's weights do not add up to 1.";
}

/// What the specification allows a sum of weights to be off by, for each weight that is not zero.
const WEIGHT_SLACK: f64 = 2e-7;

/// `JOINTS_n` and `WEIGHTS_n`.
struct InfluenceSet<'a> {
    joints: &'a Accessor,
    weights: &'a Accessor,
}

impl<'a> Checker<'a> {
    pub(super) fn skins(&mut self, tree: &Tree) -> Result<(), Problem> {
        let skins = self.root.list("skins");
        let mut skin_roots = Vec::new();
        for (index, skin) in skins.iter().enumerate() {
            skin_roots.push(self.skin(index, skin, tree));
        }
        self.joints_in_scenes(tree, &skin_roots)?;

        // For each mesh, the fewest joints of any skin that moves it.
        let mut joint_counts = BTreeMap::new();
        for node in self.root.list("nodes") {
            if let (Some(mesh), Some(skin)) = (node.whole("mesh"), node.whole("skin")) {
                let fewest = joint_counts.entry(mesh).or_insert(usize::MAX);
                *fewest = skins[skin].list("joints").len().min(*fewest);
            }
        }
        for (m, mesh) in self.root.list("meshes").iter().enumerate() {
            for (p, primitive) in mesh.list("primitives").iter().enumerate() {
                let at = format_args!("/meshes/{m}/primitives/{p}/attributes");
                self.influences(primitive.at("attributes"), joint_counts.get(&m).copied(), at)?;
            }
        }
        Ok(())
    }

    /// A scene that holds a skinned mesh must hold the root of its joints too.
    fn joints_in_scenes(&mut self, tree: &Tree, skin_roots: &[Option<usize>]) -> Result<(), Problem> {
        // For each root, the roots that it needs beside it, each with the first node that needs it.
        let mut needs: BTreeMap<usize, BTreeMap<usize, usize>> = BTreeMap::new();
        for (index, node) in self.root.list("nodes").iter().enumerate() {
            if let (Some(_), Some(skin)) = (node.whole("mesh"), node.whole("skin"))
                && let (Some(own_root), Some(joints_root)) = (tree.roots[index], skin_roots[skin])
            {
                needs.entry(own_root).or_default().entry(joints_root).or_insert(index);
            }
        }
        if needs.is_empty() {
            return Ok(());
        }
        for scene in self.root.list("scenes") {
            let listed: BTreeSet<usize> = scene.indices("nodes").filter_map(|node| tree.roots[node]).collect();
            for needed in listed.iter().filter_map(|root| needs.get(root)) {
                self.allowance.spend(needed.len(), size_of::<usize>())?;
                for (root, node) in needed {
                    if !listed.contains(root) {
                        breach!(self.log, NODE_SKIN_NO_SCENE, "/nodes/{node}", "its scene does not hold its joints");
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the root that its joints are under.
    fn skin(&mut self, index: usize, skin: &Value, tree: &Tree) -> Option<usize> {
        if let Some(binds) = skin.whole("inverseBindMatrices") {
            self.bind_matrices(binds, skin.list("joints").len(), format_args!("/skins/{index}/inverseBindMatrices"));
        }
        if skin.list("joints").is_empty() {
            return None;
        }
        let roots: BTreeSet<Option<usize>> = skin.indices("joints").map(|joint| tree.roots[joint]).collect();
        if roots.len() != 1 {
            breach!(self.log, SKIN_NO_COMMON_ROOT, "/skins/{index}/joints", "the joints are not under one node");
        }
        if let Some(skeleton) = skin.whole("skeleton")
            && !skin.indices("joints").all(|joint| tree.is_within(joint, skeleton))
        {
            breach!(
                self.log,
                SKIN_SKELETON_INVALID,
                "/skins/{index}/skeleton",
                "node {skeleton} is not above every joint"
            );
        }
        if roots.len() == 1 { roots.into_iter().next().flatten() } else { None }
    }

    fn bind_matrices(&mut self, index: usize, joints: usize, at: Arguments) {
        self.use_accessor(index, Purpose::BindMatrices, at);
        if let Some(count) = self.count_of(Some(index))
            && count < joints
        {
            breach!(self.log, INVALID_IBM_ACCESSOR_COUNT, "{at}", "there are {count} matrices for {joints} joints");
        }
        let wanted = Layout { shape: Type::Mat4, component: ComponentType::F32, normalized: false };
        if Layout::of(&self.accessors[index]) != Some(wanted) {
            return breach!(self.log, SKIN_IBM_INVALID_FORMAT, "{at}", "accessor {index} does not hold MAT4 floats");
        }
        let Some(matrices) = self.unwalked(index, &ACCESSOR_INVALID_IBM) else { return };
        for joint in 0..matrices.count {
            let last_row = [3, 7, 11, 15].map(|cell| matrices.raw(joint, cell));
            if last_row != [0.0, 0.0, 0.0, 1.0] {
                breach!(self.log, ACCESSOR_INVALID_IBM, "{at}", "the last row of matrix {joint} is not 0, 0, 0, 1");
            }
        }
    }

    fn influences(&mut self, attributes: &Value, joint_count: Option<usize>, at: Arguments) -> Result<(), Problem> {
        let Some(sets) = self.influence_sets(attributes) else { return Ok(()) };
        // Primitives may share all of this, and it is walked once.
        let mut key = vec![joint_count];
        for set in 0..sets.len() {
            key.extend(["JOINTS", "WEIGHTS"].map(|kind| attributes.whole(&format!("{kind}_{set}"))));
        }
        if !self.values.influences.insert(key) {
            return Ok(());
        }
        let vertices = sets[0].joints.count;
        self.allowance.spend(vertices, sets.len() * 20)?;
        let mut weighted_joints = Vec::new();
        for vertex in 0..vertices {
            weighted_joints.clear();
            self.vertex_weights(&sets, vertex, joint_count, &mut weighted_joints, at);
            weighted_joints.sort_unstable();
            if let Some(&[joint, _]) = weighted_joints.windows(2).find(|pair| pair[0] == pair[1]) {
                let code = &ACCESSOR_JOINTS_INDEX_DUPLICATE;
                breach!(self.log, code, "{at}/JOINTS_0", "vertex {vertex} names joint {joint} twice");
            }
        }
        Ok(())
    }

    /// `None` if there are none, or if they have a fault that another check reports.
    fn influence_sets(&self, attributes: &Value) -> Option<Vec<InfluenceSet<'a>>> {
        let vertices = self.document.accessor(attributes.whole("JOINTS_0"))?.count;
        let mut sets = Vec::new();
        while attributes.has(&format!("JOINTS_{}", sets.len())) {
            let readable = |kind| {
                let accessor = self.document.accessor(attributes.whole(&format!("{kind}_{}", sets.len())))?;
                (accessor.is_stored() && accessor.layout.shape == Type::Vec4 && accessor.count == vertices)
                    .then_some(accessor)
            };
            let set = InfluenceSet { joints: readable("JOINTS")?, weights: readable("WEIGHTS")? };
            sets.push(set);
        }
        Some(sets)
    }

    /// Also adds each joint that has weight to `weighted_joints`.
    fn vertex_weights(
        &mut self,
        sets: &[InfluenceSet],
        vertex: usize,
        joint_count: Option<usize>,
        weighted_joints: &mut Vec<u32>,
        at: Arguments,
    ) {
        let mut sum = 0.0_f32;
        let mut sum_slack = 0.0;
        for (set, InfluenceSet { joints, weights }) in sets.iter().enumerate() {
            let zero = weights.slack(0.0);
            for (joint, weight) in joints.vector(vertex).to_array().into_iter().zip(weights.vector(vertex).to_array()) {
                if let Some(count) = joint_count
                    && joint >= count as f64
                {
                    let code = &ACCESSOR_JOINTS_INDEX_OOB;
                    breach!(self.log, code, "{at}/JOINTS_{set}", "vertex {vertex} names joint {joint} of {count}");
                }
                if weight < -zero {
                    let code = &ACCESSOR_WEIGHTS_NEGATIVE;
                    breach!(self.log, code, "{at}/WEIGHTS_{set}", "vertex {vertex} has the weight {weight}");
                } else if weight > 0.0 {
                    sum += weight as f32;
                    sum_slack += weights.slack(WEIGHT_SLACK);
                }
                if weight.abs() > zero {
                    weighted_joints.push(joint as u32);
                }
            }
        }
        if (f64::from(sum) - 1.0).abs() > sum_slack {
            let code = &ACCESSOR_WEIGHTS_NON_NORMALIZED;
            breach!(self.log, code, "{at}/WEIGHTS_0", "the weights of vertex {vertex} add up to {sum}");
        }
    }
}
