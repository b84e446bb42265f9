//! What a node is for, from its name.

use serde_json::Value;

use super::Node;
use super::names::Names;
use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Drawn,
    /// A collider that is not drawn.
    Solid,
    DrawnAndSolid,
    /// Godot's `-noimp`, `-navmesh` and `-occonly`.
    NotDrawn,
    /// A rig's bone shape.
    Helper,
}

impl Role {
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Drawn | Self::DrawnAndSolid)
    }

    pub fn is_solid(self) -> bool {
        matches!(self, Self::Solid | Self::DrawnAndSolid)
    }
}

/// A role, and how far down the tree it passes.
#[derive(Clone, Copy)]
struct Assigned {
    role: Role,
    is_convex: bool,
    /// It passes to every descendant. Any other role passes only to children with no name, which is where gltfpack
    /// leaves a mesh.
    covers_subtree: bool,
}

impl Assigned {
    const DRAWN: Self = Self { role: Role::Drawn, is_convex: false, covers_subtree: false };

    fn subtree(role: Role) -> Self {
        Self { role, is_convex: false, covers_subtree: true }
    }

    fn collider(role: Role, name: &str, names: &Names) -> Self {
        Self { role, is_convex: names.convex.is_match(name), covers_subtree: false }
    }
}

/// What a mesh adds to the role of each node that places it.
struct MeshFacts {
    has_material: bool,
    role: Option<Assigned>,
}

impl MeshFacts {
    fn of(mesh: &Value, names: &Names) -> Self {
        let name = Names::stem(mesh.text("name").unwrap_or_default());
        Self {
            has_material: mesh.list("primitives").iter().any(|primitive| primitive.has("material")),
            role: names.mesh_adds_collider(name).then(|| Assigned::collider(Role::DrawnAndSolid, name, names)),
        }
    }
}

/// `order` holds the nodes of the scene, parents first.
pub(super) fn assign(nodes: &mut [Node], order: &[usize], root: &Value, names: &Names) {
    let meshes: Vec<MeshFacts> = root.list("meshes").iter().map(|mesh| MeshFacts::of(mesh, names)).collect();
    let has_skins = !root.list("skins").is_empty();
    let mut assigned = vec![Assigned::DRAWN; nodes.len()];
    for &index in order {
        let node = &nodes[index];
        let from_parent = node.parent.map_or(Assigned::DRAWN, |parent| assigned[parent]);
        let mesh = node.mesh.map(|mesh| &meshes[mesh]);
        let is_bare_mesh = node.skin.is_none() && mesh.is_some_and(|mesh| !mesh.has_material);

        let own = if from_parent.covers_subtree {
            from_parent
        } else if let Some(own) = role_of_name(Names::stem(&node.name), names) {
            own
        } else if node.name.is_empty() && from_parent.role != Role::Drawn {
            from_parent
        } else if has_skins && is_bare_mesh && has_bone_shape_name(node, nodes) {
            Assigned::subtree(Role::Helper)
        } else {
            mesh.and_then(|mesh| mesh.role).unwrap_or(Assigned::DRAWN)
        };
        assigned[index] = own;
        nodes[index].role = own.role;
        nodes[index].is_convex = own.is_convex;
    }
}

fn role_of_name(name: &str, names: &Names) -> Option<Assigned> {
    if names.not_imported.is_match(name) {
        Some(Assigned::subtree(Role::NotDrawn))
    } else if names.helper.is_match(name) {
        Some(Assigned::subtree(Role::Helper))
    } else if names.solid.is_match(name) {
        Some(Assigned::collider(Role::Solid, name, names))
    } else if names.drawn_and_solid.is_match(name) {
        Some(Assigned::collider(Role::DrawnAndSolid, name, names))
    } else if names.not_drawn.is_match(name) {
        Some(Assigned { role: Role::NotDrawn, ..Assigned::DRAWN })
    } else {
        None
    }
}

/// Blender's importer gives every bone this shape, and it is then exported by mistake. `gltfpack -kn` keeps the name,
/// and moves the mesh to a child with none.
fn has_bone_shape_name(node: &Node, nodes: &[Node]) -> bool {
    let name = match node.parent {
        Some(parent) if node.name.is_empty() => &nodes[parent].name,
        _ => &node.name,
    };
    Names::stem(name).eq_ignore_ascii_case("Icosphere")
}
