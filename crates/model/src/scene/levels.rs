//! Which LOD each node is, and so whether it is drawn near, far, both or neither.

use std::collections::{BTreeMap, BTreeSet};

use super::Node;
use super::graph::StandIn;
use super::names::Names;
use super::roles::Role;

/// What the LODs of one thing have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Object {
    /// By the first node with the name, so that the nodes under it need no copy of a name of any length.
    Named(usize),
    /// By the node that has `MSFT_lod`.
    Extension(usize),
}

#[derive(Clone, Copy, Debug)]
struct Lod {
    level: u32,
    object: Object,
}

/// `order` holds the nodes of the scene, parents first. They have their roles already.
pub(super) fn assign(nodes: &mut [Node], order: &[usize], stand_ins: &[Option<StandIn>], names: &Names) {
    let mut lods: Vec<Option<Lod>> = vec![None; nodes.len()];
    let mut objects: BTreeMap<String, Object> = BTreeMap::new();
    for &index in order {
        let node = &nodes[index];
        lods[index] = if let Some(stand_in) = stand_ins[index] {
            Some(Lod { level: stand_in.level, object: Object::Extension(stand_in.finest) })
        } else if let Some(named) = names.level_of(name_for_level(node, names)) {
            Some(Lod { level: named.level, object: *objects.entry(named.object).or_insert(Object::Named(index)) })
        } else {
            node.parent.and_then(|parent| lods[parent])
        };
    }
    if lods.iter().any(Option::is_some) {
        add_unmarked_finest(nodes, order, names, &objects, &mut lods);
        choose_near_and_far(nodes, &lods);
    }
}

/// `UCX_Body_LOD1` is a collider, and no LOD of anything.
fn name_for_level<'a>(node: &'a Node, names: &Names) -> &'a str {
    match node.role {
        Role::Drawn | Role::DrawnAndSolid => names.without_collider_hint(Names::stem(&node.name)),
        Role::Solid | Role::NotDrawn | Role::Helper => "",
    }
}

/// `Body` beside `Body_LOD1` is its LOD 0.
fn add_unmarked_finest(
    nodes: &[Node],
    order: &[usize],
    names: &Names,
    objects: &BTreeMap<String, Object>,
    lods: &mut [Option<Lod>],
) {
    let has_coarser: BTreeSet<Object> =
        lods.iter().flatten().filter(|lod| lod.level > 0).map(|lod| lod.object).collect();
    // A group that holds the LODs, or a bone, may share the name. Its other children are no LOD of it.
    let mut is_group: Vec<bool> = nodes.iter().map(|node| node.is_joint).collect();
    for &index in order.iter().rev() {
        if let Some(parent) = nodes[index].parent {
            is_group[parent] |= is_group[index] || lods[index].is_some();
        }
    }
    for &index in order {
        if lods[index].is_some() {
            continue;
        }
        // `Body-col` is the finest of both `Body-col_LOD1` and `Body_LOD1`, and `Body.001` of `Body.001_LOD1`.
        let node = &nodes[index];
        let spellings = [&node.name, Names::stem(&node.name), name_for_level(node, names)];
        let object = spellings.into_iter().find_map(|name| objects.get(&name.to_lowercase()));
        lods[index] = match (object, node.parent) {
            (Some(&object), _) if has_coarser.contains(&object) => Some(Lod { level: 0, object }),
            (_, Some(parent)) if !is_group[parent] => lods[parent],
            _ => None,
        };
    }
}

fn choose_near_and_far(nodes: &mut [Node], lods: &[Option<Lod>]) {
    let mut coarsest: BTreeMap<Object, u32> = BTreeMap::new();
    let mut finest = u32::MAX;
    for (node, lod) in nodes.iter().zip(lods) {
        if let Some(lod) = lod
            && node.mesh.is_some()
            && node.role.is_drawn()
        {
            finest = finest.min(lod.level);
            let level = coarsest.entry(lod.object).or_default();
            *level = lod.level.max(*level);
        }
    }
    let has_far = coarsest.values().any(|&level| level > 0);
    for (node, lod) in nodes.iter_mut().zip(lods) {
        if let Some(Lod { level, object }) = lod {
            node.level = Some(*level);
            node.is_near = *level == finest;
            node.is_far = !has_far || (*level > 0 && coarsest.get(object) == Some(level));
        }
    }
}
