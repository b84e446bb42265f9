//! The hierarchy, and each node's transform.

use geometry::{DMat4, DVec4};
use serde_json::Value;

use super::Checker;
use super::meshes::target_count;
use super::values::UNIT_QUATERNION_SLACK;
use crate::Json;
use crate::scene::tree::Tree;

codes! {
    fix: "In Blender, apply the object's transform (Object > Apply > All Transforms), check its parent and Armature modifier, and export again.";
    error NODE_LOOP: "A node is its own ancestor.";
    error NODE_PARENT_OVERRIDE: "A node has two parents.";
    error SCENE_NON_ROOT_NODE: "A scene lists a node that has a parent.";
    error NODE_MATRIX_TRS: "A node has a matrix and also a translation, rotation or scale.";
    error NODE_MATRIX_NON_TRS: "A node's matrix shears, flattens or projects.";
    error ROTATION_NON_UNIT: "A rotation is not a unit quaternion.";
    error NODE_WEIGHTS_INVALID: "A node has another number of weights than its mesh has morph targets.";
    error NODE_SKIN_WITH_NON_SKINNED_MESH: "A node has a skin, and its mesh has no joints.";
    warning NODE_SKINNED_MESH_WITHOUT_SKIN: "A mesh has joints, and its node has no skin.";
    warning NODE_SKINNED_MESH_LOCAL_TRANSFORMS: "A skinned mesh's node has a transform, which engines ignore.";
}

/// The cosine between two axes of a matrix past which it shears. Six decimals in a file stay well under it.
const SHEAR: f64 = 1e-3;

impl Checker<'_> {
    pub(super) fn nodes(&mut self, tree: &Tree) {
        if let Some(node) = tree.looped_node() {
            breach!(self.log, NODE_LOOP, "/nodes/{node}", "node {node} is its own ancestor");
        }
        for (parent, child) in &tree.second_claims {
            breach!(self.log, NODE_PARENT_OVERRIDE, "/nodes/{parent}/children", "node {child} has a parent already");
        }
        for (s, scene) in self.root.list("scenes").iter().enumerate() {
            for node in scene.indices("nodes").filter(|&node| tree.parents[node].is_some()) {
                breach!(self.log, SCENE_NON_ROOT_NODE, "/scenes/{s}/nodes", "node {node} has a parent");
            }
        }
        // For each mesh, whether all of its primitives have joints, and whether any has.
        let jointed = |mesh: &Value| {
            let mut each = mesh.list("primitives").iter().map(|primitive| primitive["attributes"].has("JOINTS_0"));
            (each.clone().all(|has| has), each.any(|has| has))
        };
        let jointed: Vec<(bool, bool)> = self.root.list("meshes").iter().map(jointed).collect();
        for (index, node) in self.root.list("nodes").iter().enumerate() {
            self.transform(index, node);
            let Some(mesh) = node.whole("mesh") else { continue };
            let targets = target_count(&self.root["meshes"][mesh]);
            if !node.list("weights").is_empty() && node.list("weights").len() != targets {
                breach!(
                    self.log,
                    NODE_WEIGHTS_INVALID,
                    "/nodes/{index}/weights",
                    "its mesh has {targets} morph targets"
                );
            }
            match (node.has("skin"), jointed[mesh]) {
                (true, (false, _)) => {
                    breach!(self.log, NODE_SKIN_WITH_NON_SKINNED_MESH, "/nodes/{index}", "mesh {mesh} has no joints")
                }
                (false, (_, true)) => {
                    breach!(self.log, NODE_SKINNED_MESH_WITHOUT_SKIN, "/nodes/{index}", "the node has no skin")
                }
                _ => {}
            }
        }
    }

    fn transform(&mut self, index: usize, node: &Value) {
        let has_parts = ["translation", "rotation", "scale"].iter().any(|key| node.has(key));
        if node.has("matrix") && has_parts {
            breach!(self.log, NODE_MATRIX_TRS, "/nodes/{index}/matrix", "the node has two kinds of transform");
        }
        if let Some(length) = numbers(node, "rotation").map(|turn| DVec4::from(turn).length())
            && (length - 1.0).abs() > UNIT_QUATERNION_SLACK
        {
            breach!(self.log, ROTATION_NON_UNIT, "/nodes/{index}/rotation", "the quaternion has length {length:.4}");
        }
        let matrix = numbers(node, "matrix").map(|cells| DMat4::from_cols_array(&cells));
        if matrix.is_some_and(|matrix| !is_decomposable(&matrix)) {
            breach!(
                self.log,
                NODE_MATRIX_NON_TRS,
                "/nodes/{index}/matrix",
                "it is not a translation, rotation and scale"
            );
        }
        let moves = matrix.is_some_and(|matrix| matrix != DMat4::IDENTITY)
            || numbers(node, "translation").is_some_and(|by| by != [0.0; 3])
            || numbers(node, "rotation").is_some_and(|by| by != [0.0, 0.0, 0.0, 1.0])
            || numbers(node, "scale").is_some_and(|by| by != [1.0; 3]);
        if moves && node.has("skin") {
            breach!(
                self.log,
                NODE_SKINNED_MESH_LOCAL_TRANSFORMS,
                "/nodes/{index}",
                "its joints place this mesh, not its own transform"
            );
        }
    }
}

fn numbers<const N: usize>(node: &Value, key: &str) -> Option<[f64; N]> {
    node.get(key)?.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn is_decomposable(matrix: &DMat4) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).truncate().normalize_or_zero());
    matrix.row(3) == DVec4::W
        && matrix.as_mat4().is_finite()
        && matrix.determinant() != 0.0
        && [x.dot(y), y.dot(z), z.dot(x)].iter().all(|dot| dot.abs() < SHEAR)
}
