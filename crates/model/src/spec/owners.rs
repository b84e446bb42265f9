//! Says which object a JSON pointer is about, since an artist cannot look up `/meshes/5`.

use serde_json::Value;

use crate::json::Json;
use crate::problem::{Fault, Problem};
use crate::tree::Tree;

/// The letters of a name that a message shows.
const LONGEST_NAME: usize = 200;

/// Starts the message of a problem with the name of what it is in, if the file gives that a name.
pub(crate) fn name_owner(problem: &mut Problem, root: &Value, tree: &Tree) {
    if !matches!(problem.fault, Fault::Spec(_) | Fault::Unreadable) {
        return;
    }
    if let Some(owner) = problem.pointer.as_deref().and_then(|pointer| Owners { root, tree }.of_pointer(pointer)) {
        problem.message = format!("{owner}: {}", problem.message);
    }
}

/// `object "Crate"`, or `node 5` if it has no name.
pub(super) fn node_label(root: &Value, node: usize) -> String {
    labelled("object", &root["nodes"][node]).unwrap_or_else(|| format!("node {node}"))
}

fn labelled(kind: &str, object: &Value) -> Option<String> {
    let name = object.text("name").filter(|name| !name.is_empty())?;
    Some(format!("{kind} \"{name:.LONGEST_NAME$}\""))
}

struct Owners<'a> {
    root: &'a Value,
    tree: &'a Tree,
}

impl Owners<'_> {
    fn of_pointer(&self, pointer: &str) -> Option<String> {
        let mut steps = pointer.split('/').skip(1);
        let list = steps.next()?;
        let index: usize = steps.next()?.parse().ok()?;
        match list {
            "nodes" => self.of_node(index),
            "meshes" => self.of_attached("mesh", list, index),
            "skins" => self.of_attached("skin", list, index),
            "cameras" => self.of_attached("camera", list, index),
            "materials" => labelled("material", &self.root[list][index]),
            "animations" => labelled("clip", &self.root[list][index]),
            "accessors" => self.of_accessor(index),
            "bufferViews" => self.of_accessor(self.first_user("accessors", "bufferView", index)?),
            _ => None,
        }
    }

    /// Packers move a mesh to a child with no name, which goes by its parent's.
    fn of_node(&self, node: usize) -> Option<String> {
        let own = labelled("object", self.root["nodes"].get(node)?);
        own.or_else(|| labelled("object", &self.root["nodes"][self.tree.parents[node]?]))
    }

    /// A mesh, skin or camera goes by the first object that has it, else by its own name.
    fn of_attached(&self, key: &str, list: &str, index: usize) -> Option<String> {
        let by_node = self.first_user("nodes", key, index).and_then(|node| self.of_node(node));
        by_node.or_else(|| labelled(key, &self.root[list][index]))
    }

    fn of_accessor(&self, accessor: usize) -> Option<String> {
        for (index, mesh) in self.root.list("meshes").iter().enumerate() {
            if let Some(usage) = usage_in_mesh(mesh, accessor) {
                return Some(format!("{usage} of {}", self.of_attached("mesh", "meshes", index)?));
            }
        }
        for clip in self.root.list("animations") {
            let is_user = |sampler: &Value| [sampler.whole("input"), sampler.whole("output")].contains(&Some(accessor));
            if clip.list("samplers").iter().any(is_user) {
                return labelled("clip", clip);
            }
        }
        self.of_attached("skin", "skins", self.first_user("skins", "inverseBindMatrices", accessor)?)
    }

    fn first_user(&self, list: &str, key: &str, index: usize) -> Option<usize> {
        self.root.list(list).iter().position(|user| user.whole(key) == Some(index))
    }
}

/// The attribute that an accessor holds for a mesh, or `indices`.
pub(crate) fn usage_in_mesh(mesh: &Value, accessor: usize) -> Option<&str> {
    for primitive in mesh.list("primitives") {
        if primitive.whole("indices") == Some(accessor) {
            return Some("indices");
        }
        for attributes in [&primitive["attributes"]].into_iter().chain(primitive.list("targets")) {
            if let Some((name, _)) = attributes.entries().find(|(_, index)| index.as_index() == Some(accessor)) {
                return Some(name);
            }
        }
    }
    None
}
