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

impl Checker<'_> {
    pub(super) fn skins(&mut self, tree: &Tree) -> Result<(), Problem> {
        let skins = self.root.list("skins");
        let tops: Vec<Option<usize>> =
            skins.iter().enumerate().map(|(index, skin)| self.skin(index, skin, tree)).collect();

        // For each mesh, the fewest joints of any skin that moves it. For each root, the roots that it needs beside it.
        let (mut joint_counts, mut needs) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for (index, node) in self.root.list("nodes").iter().enumerate() {
            let (Some(mesh), Some(skin)) = (node.whole("mesh"), node.whole("skin")) else { continue };
            let fewest = joint_counts.entry(mesh).or_insert(usize::MAX);
            *fewest = skins[skin].list("joints").len().min(*fewest);
            if let (Some(own), Some(joints)) = (tree.roots[index], tops[skin]) {
                needs.entry(own).or_default().entry(joints).or_insert(index);
            }
        }
        for scene in self.root.list("scenes").iter().filter(|_| !needs.is_empty()) {
            let listed: BTreeSet<usize> = scene.indices("nodes").filter_map(|node| tree.roots[node]).collect();
            for needed in listed.iter().filter_map(|top| needs.get(top)) {
                self.allowance.spend(needed.len(), size_of::<usize>())?;
                for (_, node) in needed.iter().filter(|(top, _)| !listed.contains(top)) {
                    breach!(self.log, NODE_SKIN_NO_SCENE, "/nodes/{node}", "its scene does not hold its joints");
                }
            }
        }

        for (m, mesh) in self.root.list("meshes").iter().enumerate() {
            for (p, primitive) in mesh.list("primitives").iter().enumerate() {
                let at = format_args!("/meshes/{m}/primitives/{p}/attributes");
                self.influences(&primitive["attributes"], joint_counts.get(&m).copied(), at)?;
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
        let mut tops = skin.indices("joints").map(|joint| tree.roots[joint]);
        let top = tops.next().filter(|&first| tops.all(|top| top == first));
        if top.is_none() {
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
        top.flatten()
    }

    fn bind_matrices(&mut self, index: usize, joints: usize, at: Arguments) {
        self.use_accessor(index, Purpose::BindMatrices, at);
        if let Some(count) = self.count_of(Some(index)).filter(|&count| count < joints) {
            breach!(self.log, INVALID_IBM_ACCESSOR_COUNT, "{at}", "there are {count} matrices for {joints} joints");
        }
        let wanted = Layout { shape: Type::Mat4, component: ComponentType::F32, normalized: false };
        if Layout::of(&self.root["accessors"][index]) != Some(wanted) {
            return breach!(self.log, SKIN_IBM_INVALID_FORMAT, "{at}", "accessor {index} does not hold MAT4 floats");
        }
        let Some(matrices) = self.unwalked(index, &ACCESSOR_INVALID_IBM) else { return };
        for joint in
            (0..matrices.count).filter(|&n| [3, 7, 11, 15].map(|cell| matrices.raw(n, cell)) != [0.0, 0.0, 0.0, 1.0])
        {
            breach!(self.log, ACCESSOR_INVALID_IBM, "{at}", "the last row of matrix {joint} is not 0, 0, 0, 1");
        }
    }

    fn influences(&mut self, attributes: &Value, joint_count: Option<usize>, at: Arguments) -> Result<(), Problem> {
        let Some(first) = attributes.whole("JOINTS_0") else { return Ok(()) };
        let mut sets: Vec<(&Accessor, &Accessor)> = Vec::new();
        while attributes.has(&format!("JOINTS_{}", sets.len())) {
            let column = |kind| {
                let accessor = self.document.accessor(attributes.whole(&format!("{kind}_{}", sets.len())));
                accessor.filter(|accessor| accessor.is_stored() && accessor.layout.shape == Type::Vec4)
            };
            let Some(set) = column("JOINTS").zip(column("WEIGHTS")) else { return Ok(()) };
            sets.push(set);
        }
        let Some(vertices) = self.document.accessor(Some(first)).map(Accessor::count) else { return Ok(()) };
        let same_work =
            (0..sets.len()).flat_map(|n| ["JOINTS", "WEIGHTS"].map(|kind| attributes.whole(&format!("{kind}_{n}"))));
        if sets.iter().any(|(joints, weights)| joints.count != vertices || weights.count != vertices)
            || !self.values.influences.insert(same_work.chain([joint_count]).collect())
        {
            return Ok(());
        }
        self.allowance.spend(vertices, sets.len() * 20)?;

        let mut used = Vec::new();
        for vertex in 0..vertices {
            used.clear();
            let (mut sum, mut slack) = (0.0_f32, 0.0);
            for (set, (joints, weights)) in sets.iter().enumerate() {
                for (joint, weight) in
                    joints.vector(vertex).to_array().into_iter().zip(weights.vector(vertex).to_array())
                {
                    if let Some(count) = joint_count.filter(|&count| joint >= count as f64) {
                        breach!(
                            self.log,
                            ACCESSOR_JOINTS_INDEX_OOB,
                            "{at}/JOINTS_{set}",
                            "vertex {vertex} names joint {joint} of {count}"
                        );
                    }
                    if weight < -weights.slack(0.0) {
                        breach!(
                            self.log,
                            ACCESSOR_WEIGHTS_NEGATIVE,
                            "{at}/WEIGHTS_{set}",
                            "vertex {vertex} has the weight {weight}"
                        );
                    } else if weight > 0.0 {
                        (sum, slack) = (sum + weight as f32, slack + weights.slack(WEIGHT_SLACK));
                    }
                    used.extend((weight.abs() > weights.slack(0.0)).then_some(joint as u32));
                }
            }
            used.sort_unstable();
            if let Some(twice) = used.windows(2).find(|pair| pair[0] == pair[1]) {
                breach!(
                    self.log,
                    ACCESSOR_JOINTS_INDEX_DUPLICATE,
                    "{at}/JOINTS_0",
                    "vertex {vertex} names joint {} twice",
                    twice[0]
                );
            }
            if (f64::from(sum) - 1.0).abs() > slack {
                breach!(
                    self.log,
                    ACCESSOR_WEIGHTS_NON_NORMALIZED,
                    "{at}/WEIGHTS_0",
                    "the weights of vertex {vertex} add up to {sum}"
                );
            }
        }
        Ok(())
    }
}
