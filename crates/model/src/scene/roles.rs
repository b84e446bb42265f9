//! What a node is for, and at which level it is drawn, from its name.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Node;
use super::graph::Graph;
use super::names::{NamePattern, Names};
use crate::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Drawn,
    Solid,
    DrawnAndSolid,
    /// Godot's `-noimp`, `-navmesh` and `-occonly`.
    NotDrawn,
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

impl Names {
    /// The role that a name gives, if any, and the name that is left to hold a level.
    fn role<'a>(&self, name: &'a str) -> (Option<Role>, &'a str) {
        if self.helper.is_match(name) {
            (Some(Role::Helper), "")
        } else if self.solid.is_match(name) {
            (Some(Role::Solid), "")
        } else if let Some(found) = self.drawn_and_solid.find(name) {
            (Some(Role::DrawnAndSolid), if found.start > 0 { &name[..found.start] } else { &name[found.end..] })
        } else {
            (None, name)
        }
    }

    /// The level that a name gives, if any, and the name of its object.
    fn level(&self, name: &str) -> Option<(u32, String)> {
        let named = |level, pattern: &NamePattern| pattern.find(name).map(|found| (level, found));
        let (level, found) =
            self.numbered_level(name).or_else(|| named(0, &self.near)).or_else(|| named(1, &self.far))?;
        Some((level, [&name[..found.start], &name[found.end..]].concat().to_lowercase()))
    }
}

/// What the levels of one thing have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Object {
    /// By the first node with the name, so that the nodes under it need no copy of a name of any length.
    Named(usize),
    Lod(usize),
}

pub(super) fn assign(graph: &mut Graph, root: &Value, names: &Names) {
    let order: Vec<usize> = graph.order.iter().copied().filter(|&node| graph.nodes[node].in_scene).collect();
    let mut levels: Vec<Option<(u32, Object)>> = vec![None; graph.nodes.len()];
    let mut objects: BTreeMap<String, Object> = BTreeMap::new();
    let is_bare = |mesh: &Value| mesh.list("primitives").iter().all(|primitive| !primitive.has("material"));
    let bare_meshes: Vec<bool> = root.list("meshes").iter().map(is_bare).collect();
    for &index in &order {
        let node = &graph.nodes[index];
        let (own_role, rest) = names.role(Names::stem(&node.name));
        let own_level = graph.lods[index].map(|(level, finest)| (level, Object::Lod(finest))).or_else(|| {
            names.level(rest).map(|(level, name)| (level, *objects.entry(name).or_insert(Object::Named(index))))
        });
        let role = match own_role {
            Some(role) => role,
            None if is_bone_shape(node, root, &bare_meshes) => Role::Helper,
            None if own_level.is_some() => Role::Drawn,
            None => node.parent.map_or(Role::Drawn, |parent| graph.nodes[parent].role),
        };
        levels[index] = own_level.or_else(|| node.parent.and_then(|parent| levels[parent]));
        let inherits_convex = || node.parent.is_some_and(|parent| graph.nodes[parent].is_convex);
        let is_convex = role.is_solid()
            && own_role.map_or_else(inherits_convex, |_| names.convex.is_match(Names::stem(&node.name)));
        (graph.nodes[index].role, graph.nodes[index].is_convex) = (role, is_convex);
    }
    if levels.iter().any(Option::is_some) {
        add_plain_finest(&graph.nodes, &order, root, names, &objects, &mut levels);
        choose_levels(&mut graph.nodes, &levels);
    }
}

/// Blender's importer gives every bone this shape, and it is then exported by mistake.
fn is_bone_shape(node: &Node, root: &Value, bare_meshes: &[bool]) -> bool {
    Names::stem(&node.name).eq_ignore_ascii_case("Icosphere")
        && node.skin.is_none()
        && !root.list("skins").is_empty()
        && node.mesh.is_some_and(|mesh| bare_meshes[mesh])
}

/// `Body` beside `Body_LOD1` is its level 0.
fn add_plain_finest(
    nodes: &[Node],
    order: &[usize],
    root: &Value,
    names: &Names,
    objects: &BTreeMap<String, Object>,
    levels: &mut [Option<(u32, Object)>],
) {
    let coarse: BTreeSet<Object> =
        levels.iter().flatten().filter(|(level, _)| *level > 0).map(|(_, object)| *object).collect();
    // A group that holds the levels, or a bone, may share the name. Its other children are no level of it.
    let mut is_frame = vec![false; nodes.len()];
    root.list("skins").iter().flat_map(|skin| skin.indices("joints")).for_each(|joint| is_frame[joint] = true);
    for &index in order.iter().rev() {
        if let Some(parent) = nodes[index].parent {
            is_frame[parent] |= is_frame[index] || levels[index].is_some();
        }
    }
    for &index in order {
        if levels[index].is_none() {
            // `Body-col` is the finest of both `Body-col_LOD1` and `Body_LOD1`, and `Body.001` of `Body.001_LOD1`.
            let stem = Names::stem(&nodes[index].name);
            let spellings = [&nodes[index].name, stem, names.role(stem).1];
            let object = spellings.into_iter().find_map(|name| objects.get(&name.to_lowercase()));
            let inherited =
                || nodes[index].parent.filter(|&parent| !is_frame[parent]).and_then(|parent| levels[parent]);
            levels[index] =
                object.filter(|object| coarse.contains(object)).map(|&object| (0, object)).or_else(inherited);
        }
    }
}

fn choose_levels(nodes: &mut [Node], levels: &[Option<(u32, Object)>]) {
    let mut coarsest: BTreeMap<&Object, u32> = BTreeMap::new();
    let mut finest = u32::MAX;
    let drawn = nodes.iter().zip(levels).filter(|(node, _)| node.mesh.is_some() && node.role.is_drawn());
    for (level, object) in drawn.filter_map(|(_, level)| level.as_ref()) {
        finest = finest.min(*level);
        coarsest.entry(object).and_modify(|most| *most = (*most).max(*level)).or_insert(*level);
    }
    let has_far = coarsest.values().any(|&level| level > 0);
    for (node, level) in nodes.iter_mut().zip(levels) {
        if let Some((level, object)) = level {
            node.level = Some(*level);
            node.is_near = *level == finest;
            node.is_far = !has_far || (*level > 0 && coarsest.get(object) == Some(level));
        }
    }
}
