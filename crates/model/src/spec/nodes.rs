//! The hierarchy, and each node's transform.

use geometry::{DMat4, DVec4};
use serde_json::Value;

use super::Checker;
use super::meshes::target_count;
use super::owners::node_label;
use super::values::UNIT_QUATERNION_SLACK;
use crate::json::Json;
use crate::tree::{Claim, Tree};

codes! {
    fix: "In Blender, apply the object's transform (Object > Apply > All Transforms), check its parent and Armature modifier, and export again.";
    error NODE_LOOP: "A node is its own ancestor.",
        fix: "A tool or a hand edit broke the hierarchy. Export again, or take the node out of its own descendant's `children`.";
    error NODE_PARENT_OVERRIDE: "A node has two parents.",
        fix: "Give each parent its own copy of the object: copies can share one mesh. In the file, leave the node in one `children` list.";
    error SCENE_NON_ROOT_NODE: "A scene lists a node that has a parent.",
        fix: "In Blender, link the object and its parent to the same scenes, or clear its parent (Object > Parent > Clear and Keep Transformation), and export with Include > Active Scene. In the file, take it out of the scene's `nodes`.";
    error NODE_MATRIX_TRS: "A node has a matrix and also a translation, rotation or scale.",
        fix: "Export again with a current exporter. In the file, keep either `matrix` or `translation`, `rotation` and `scale`.";
    error NODE_MATRIX_NON_TRS: "A node's matrix shears, flattens or projects.",
        fix: "Shear comes from a rotated child of an unevenly scaled parent. In Blender, apply the scale of both (Object > Apply > Scale), and export again. To hide an object, remove it in place of scaling it to 0.";
    error ROTATION_NON_UNIT: "A rotation is not a unit quaternion.",
        fix: "Export again with a current exporter, or divide the four numbers of `rotation` by their length.";
    error NODE_WEIGHTS_INVALID: "A node has another number of weights than its mesh has morph targets.",
        fix: "Export again with a current exporter, or give the node's `weights` one number for each shape key.";
    error NODE_SKIN_WITH_NON_SKINNED_MESH: "A node has a skin, and its mesh has no joints.",
        fix: "In Blender, weight the mesh to its armature (Object > Parent > With Automatic Weights), or remove its Armature modifier, and export again.";
    warning NODE_SKINNED_MESH_WITHOUT_SKIN: "A mesh has joints, and its node has no skin.",
        fix: "In Blender, give the object an Armature modifier, and export it together with that armature.";
    warning NODE_SKINNED_MESH_LOCAL_TRANSFORMS: "A skinned mesh's node has a transform, which engines ignore.";
}

/// The cosine between two axes of a matrix past which it shears. Six decimals in a file stay well under it.
const SHEAR: f64 = 1e-3;

/// Which primitives of a mesh have joints.
struct Jointed {
    all: bool,
    any: bool,
}

impl Jointed {
    fn of(mesh: &Value) -> Self {
        let primitives = mesh.list("primitives");
        let count = primitives.iter().filter(|primitive| primitive.at("attributes").has("JOINTS_0")).count();
        Self { all: count == primitives.len(), any: count > 0 }
    }
}

impl Checker<'_> {
    pub(super) fn nodes(&mut self, tree: &Tree) {
        if let Some(node) = tree.looped_node() {
            breach!(self.log, NODE_LOOP, "/nodes/{node}", "node {node} is its own ancestor");
        }
        for &Claim { parent, child } in &tree.second_claims {
            let label = node_label(self.root, child);
            breach!(
                self.log,
                NODE_PARENT_OVERRIDE,
                "/nodes/{parent}/children",
                "its child, {label}, has a parent already"
            );
        }
        for (index, scene) in self.root.list("scenes").iter().enumerate() {
            for node in scene.indices("nodes") {
                if let Some(parent) = tree.parents[node] {
                    let [node, parent] = [node, parent].map(|node| node_label(self.root, node));
                    let at = format_args!("/scenes/{index}/nodes");
                    breach!(
                        self.log,
                        SCENE_NON_ROOT_NODE,
                        "{at}",
                        "the scene lists {node}, which is a child of {parent}"
                    );
                }
            }
        }
        let jointed: Vec<Jointed> = self.root.list("meshes").iter().map(Jointed::of).collect();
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
            if node.has("skin") && !jointed[mesh].all {
                breach!(self.log, NODE_SKIN_WITH_NON_SKINNED_MESH, "/nodes/{index}", "its mesh has no joints");
            } else if !node.has("skin") && jointed[mesh].any {
                breach!(self.log, NODE_SKINNED_MESH_WITHOUT_SKIN, "/nodes/{index}", "the node has no skin");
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
