//! Skin deformers become glTF skins.

use std::collections::{BTreeMap, BTreeSet};

use geometry::DMat4;
use serde_json::{Value, json};

use super::builder::{Builder, Usage, append};
use super::nodes::{Converted, Nodes};
use super::space;
use crate::json::Json;
use crate::problem::{Fault, Problem};

struct Joint {
    node: usize,
    /// The root node above it.
    root: usize,
    inverse_bind: DMat4,
}

/// The joints of each skin so far. They are written last, since bones with no weights are still to join them.
#[derive(Default)]
pub(super) struct Skins {
    all: Vec<Vec<Joint>>,
}

/// How the weights of one mesh refer to its joints.
pub(super) struct Skin<'a> {
    deformer: &'a ufbx::SkinDeformer,
    joint_of_cluster: Vec<Option<u16>>,
    /// The joint of vertices with no weight. It is there if the mesh has any.
    neutral_joint: u16,
}

#[derive(Clone, Copy, Default)]
struct Weight {
    joint: u16,
    weight: f64,
}

impl Skins {
    /// Gives a node its skin, if its mesh has one.
    pub(super) fn add<'a>(
        &mut self,
        mesh: &'a ufbx::Mesh,
        node: Converted,
        nodes: &Nodes,
        gltf: &mut Builder,
    ) -> Result<Option<Skin<'a>>, Problem> {
        let Some(deformer) = (&mesh.skin_deformers).into_iter().find(|skin| !skin.clusters.is_empty()) else {
            return Ok(None);
        };
        if deformer.clusters.len() >= usize::from(u16::MAX) {
            return Err(Problem::new(Fault::Unreadable, "a skin has more bones than the 65,535 that glTF can number"));
        }
        gltf.allowance.spend(deformer.clusters.len(), size_of::<Joint>())?;
        gltf.allowance.spend(mesh.num_indices + deformer.weights.len(), 4)?;

        let from_mesh = node.space.space.matrix().inverse();
        let mut joints = Vec::new();
        let mut joint_of_node = BTreeMap::new();
        let mut joint_of_cluster = Vec::new();
        for cluster in &deformer.clusters {
            let bone = cluster.bone_node.as_deref().and_then(|bone| nodes.get(bone));
            joint_of_cluster.push(bone.map(|bone| {
                *joint_of_node.entry(bone.index).or_insert_with(|| {
                    let inverse_bind = bone.space.space.matrix() * space::matrix(&cluster.geometry_to_bone) * from_mesh;
                    joints.push(Joint { node: bone.index, root: bone.root, inverse_bind });
                    joints.len() as u16 - 1
                })
            }));
        }
        let skin = Skin { deformer, joint_of_cluster, neutral_joint: joints.len() as u16 };

        // In FBX a vertex with no weight follows its mesh. glTF needs a joint for that, and Blender's name for it is
        // the one that `unweighted_vertices` knows.
        if (0..mesh.num_vertices).any(|point| skin.stored_weights(point).next().is_none() && is_used(mesh, point)) {
            let neutral = gltf.push("nodes", json!({ "name": "neutral_bone" }));
            append(&mut gltf.node(node.index)["children"], neutral);
            joints.push(Joint { node: neutral, root: node.root, inverse_bind: DMat4::IDENTITY });
        }
        gltf.node(node.index)["skin"] = self.all.len().into();
        self.all.push(joints);
        Ok(Some(skin))
    }

    /// Writes the skins. glTF wants the joints of each under one node, so this may put a new root above `nodes.roots`.
    pub(super) fn finish(mut self, scene: &ufbx::Scene, nodes: &mut Nodes, gltf: &mut Builder) -> Result<(), Problem> {
        self.add_bones_without_weights(scene, nodes);
        self.clear_idle_transforms(nodes, gltf);
        for joints in &self.all {
            let mut matrices = Vec::with_capacity(16 * joints.len());
            for joint in joints {
                let mut cells = joint.inverse_bind.to_cols_array().map(|cell| cell as f32 + 0.0);
                cells[15] = 1.0;
                matrices.extend(cells);
            }
            let binds = gltf.floats(&matrices, 16, Usage::Other)?;
            let joints: Vec<usize> = joints.iter().map(|joint| joint.node).collect();
            gltf.push("skins", json!({ "joints": joints, "inverseBindMatrices": binds }));
        }
        if self.all.iter().any(|joints| joints.iter().any(|joint| joint.root != joints[0].root)) {
            nodes.roots = vec![gltf.push("nodes", json!({ "children": nodes.roots }))];
        }
        Ok(())
    }

    /// glTF warns of a transform on a skinned mesh's node, since the joints alone place the mesh.
    fn clear_idle_transforms(&self, nodes: &mut Nodes, gltf: &mut Builder) {
        let joints: BTreeSet<usize> = self.all.iter().flatten().map(|joint| joint.node).collect();
        for (index, node) in gltf.list("nodes").iter_mut().enumerate() {
            if node.has("skin")
                && !node.has("children")
                && !joints.contains(&index)
                && let Value::Object(node) = node
            {
                node.retain(|key, _| !["translation", "rotation", "scale"].contains(&key.as_str()));
                nodes.placed_by_joints.insert(index);
            }
        }
    }

    /// In glTF a node is a bone only if a skin lists it. A socket joins the first skin of its rig, and a rig with no
    /// mesh gets a skin of its own.
    fn add_bones_without_weights(&mut self, scene: &ufbx::Scene, nodes: &Nodes) {
        let mut listed = BTreeSet::new();
        let mut skin_of_root = BTreeMap::new();
        for (skin, joints) in self.all.iter().enumerate() {
            for joint in joints {
                listed.insert(joint.node);
                skin_of_root.entry(joint.root).or_insert(skin);
            }
        }
        for node in &scene.nodes {
            let Some(bone) = nodes.get(node) else { continue };
            // Where a bone's scale is not inherited, its weights are on a helper under it.
            let helper = node.scale_helper.as_deref().and_then(|helper| nodes.get(helper));
            let is_bone = node.bone.is_some() || helper.is_some_and(|helper| listed.contains(&helper.index));
            if !is_bone || listed.contains(&bone.index) {
                continue;
            }
            let skin = *skin_of_root.entry(bone.root).or_insert_with(|| {
                self.all.push(Vec::new());
                self.all.len() - 1
            });
            let inverse_bind = bone.world(node).try_inverse().unwrap_or(DMat4::IDENTITY);
            self.all[skin].push(Joint { node: bone.index, root: bone.root, inverse_bind });
        }
    }
}

fn is_used(mesh: &ufbx::Mesh, point: usize) -> bool {
    mesh.vertex_first_index.get(point).is_some_and(|&corner| (corner as usize) < mesh.num_indices)
}

impl Skin<'_> {
    fn stored_weights(&self, point: usize) -> impl Iterator<Item = Weight> {
        let range = self.deformer.vertices.get(point).map_or(0..0, |vertex| {
            vertex.weight_begin as usize..vertex.weight_begin as usize + vertex.num_weights as usize
        });
        self.deformer.weights.get(range).unwrap_or_default().iter().filter_map(|stored| {
            let joint = self.joint_of_cluster.get(stored.cluster_index as usize).copied()??;
            (stored.weight.is_normal() && stored.weight > 0.0).then_some(Weight { joint, weight: stored.weight })
        })
    }

    /// Each joint once, heaviest first, and adding up to 1.
    fn weights(&self, point: usize) -> Vec<Weight> {
        let mut weights: Vec<Weight> = self.stored_weights(point).collect();
        if weights.is_empty() {
            return vec![Weight { joint: self.neutral_joint, weight: 1.0 }];
        }
        weights.sort_by_key(|one| one.joint);
        weights.dedup_by(|later, earlier| {
            let is_same_joint = later.joint == earlier.joint;
            if is_same_joint {
                earlier.weight += later.weight;
            }
            is_same_joint
        });
        weights.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let total: f64 = weights.iter().map(|one| one.weight).sum();
        for one in &mut weights {
            one.weight /= total;
        }
        weights
    }

    /// Adds `JOINTS_n` and `WEIGHTS_n` for the vertices at these points of the mesh.
    pub(super) fn add_weights(
        &self,
        points: &[usize],
        attributes: &mut Value,
        gltf: &mut Builder,
    ) -> Result<(), Problem> {
        gltf.allowance.spend(points.len(), self.deformer.max_weights_per_vertex * size_of::<Weight>())?;
        let vertices: Vec<Vec<Weight>> = points.iter().map(|&point| self.weights(point)).collect();
        let most = vertices.iter().map(Vec::len).max().unwrap_or(0);
        for set in 0..most.div_ceil(4) {
            let mut joints = Vec::with_capacity(4 * points.len());
            let mut weights = Vec::with_capacity(4 * points.len());
            for vertex in &vertices {
                for slot in 4 * set..4 * set + 4 {
                    let Weight { joint, weight } = vertex.get(slot).copied().unwrap_or_default();
                    joints.push(joint);
                    weights.push(weight as f32);
                }
            }
            attributes[format!("JOINTS_{set}")] = gltf.joints(&joints)?.into();
            attributes[format!("WEIGHTS_{set}")] = gltf.floats(&weights, 4, Usage::Attribute)?.into();
        }
        Ok(())
    }
}
