//! The nodes of a file, with their world transforms.

use std::sync::Arc;

use geometry::{DMat4, DQuat, DVec3};
use serde_json::Value;

use super::Node;
use super::roles::Role;
use crate::extensions;
use crate::json::Json;
use crate::limits::{Limits, within};
use crate::problem::Problem;
use crate::tree::Tree;

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// Every node. Parents come before their children.
    pub(super) order: Vec<usize>,
    pub(super) stand_ins: Vec<Option<StandIn>>,
}

/// From `MSFT_lod`: a node is this LOD of the node `finest`.
#[derive(Clone, Copy)]
pub(super) struct StandIn {
    pub(super) level: u32,
    pub(super) finest: usize,
}

impl Graph {
    pub(super) fn read(root: &Value, tree: &Tree, limits: &Limits) -> Result<Self, Problem> {
        check_hierarchy(root, tree)?;
        let json = root.list("nodes");
        let stand_ins = read_stand_ins(json)?;
        let mut nodes = read_nodes(root)?;
        let is_listed = listed_in_scene(root, nodes.len())?;

        // A node follows its parent into the scene. A coarser LOD with no parent follows each node that names it.
        let mut leaders: Vec<Vec<usize>> = Vec::with_capacity(nodes.len());
        for (parent, stand_ins) in tree.parents.iter().zip(&stand_ins) {
            leaders.push(match parent {
                Some(parent) => vec![*parent],
                None => stand_ins.iter().map(|stand_in| stand_in.finest).collect(),
            });
        }
        let order = leaders_first(&leaders)?;

        let mut repeats = 0;
        for &index in &order {
            let shown: Vec<usize> = leaders[index].iter().copied().filter(|&leader| nodes[leader].in_scene).collect();
            let first_leader = shown.first().or(leaders[index].first());
            let parent = tree.parents[index].or(first_leader.and_then(|&leader| nodes[leader].parent));
            let depth = parent.map_or(1, |parent| nodes[parent].depth + 1);
            within(depth as u64, limits.node_depth, "node_depth", "nested nodes")?;

            let is_child = tree.parents[index].is_some();
            repeats += shown.iter().map(|&leader| nodes[leader].other_frames.len() as u64).sum::<u64>();
            repeats += shown.len().saturating_sub(1) as u64;
            within(repeats, limits.placed_meshes, "placed_meshes", "instances of shared MSFT_lod nodes")?;
            let other_frames = other_frames(&nodes, &shown, is_child);

            let above = world_of(&nodes, parent);
            let node = &mut nodes[index];
            node.parent = parent;
            node.depth = depth;
            node.in_scene = is_listed[index] || !shown.is_empty();
            node.world = above * node.local;
            node.other_frames = other_frames;
        }

        let mut chosen = Vec::with_capacity(nodes.len());
        for (index, candidates) in stand_ins.iter().enumerate() {
            let as_coarser = candidates.iter().copied().max_by_key(|stand_in| nodes[stand_in.finest].in_scene);
            let as_finest = json[index].extension(extensions::LOD).map(|_| StandIn { level: 0, finest: index });
            chosen.push(as_coarser.or(as_finest));
        }
        Ok(Self { nodes, order, stand_ins: chosen })
    }
}

fn check_hierarchy(root: &Value, tree: &Tree) -> Result<(), Problem> {
    if let Some(key) = root.damaged(&["nodes", "scenes", "scene", "meshes"]) {
        return Err(Problem::unreadable(format!("/{key}"), format!("its `{key}` is not valid")));
    }
    if let Some(node) = tree.looped_node() {
        return Err(Problem::unreadable(format!("/nodes/{node}"), format!("node {node} is its own ancestor")));
    }
    if let Some(claim) = tree.second_claims.first() {
        let node = claim.child;
        return Err(Problem::unreadable(format!("/nodes/{node}"), format!("node {node} has two parents")));
    }
    Ok(())
}

/// Sorts the nodes depth first, each after all of its leaders.
fn leaders_first(leaders: &[Vec<usize>]) -> Result<Vec<usize>, Problem> {
    let count = leaders.len();
    let mut followers = vec![Vec::new(); count];
    for node in (0..count).rev() {
        for &leader in &leaders[node] {
            followers[leader].push(node);
        }
    }
    let mut awaited: Vec<usize> = leaders.iter().map(Vec::len).collect();
    let mut stack: Vec<usize> = (0..count).rev().filter(|&node| awaited[node] == 0).collect();
    let mut order = Vec::with_capacity(count);
    while let Some(node) = stack.pop() {
        order.push(node);
        for &follower in &followers[node] {
            awaited[follower] -= 1;
            if awaited[follower] == 0 {
                stack.push(follower);
            }
        }
    }
    if order.len() < count {
        return Err(Problem::unreadable("/nodes".into(), "its MSFT_lod nodes form a loop"));
    }
    Ok(order)
}

fn world_of(nodes: &[Node], parent: Option<usize>) -> DMat4 {
    parent.map_or(DMat4::IDENTITY, |parent| nodes[parent].world)
}

/// A child repeats wherever its parent does. A coarser LOD also stands beside each of its leaders after the first.
fn other_frames(nodes: &[Node], leaders: &[usize], is_child: bool) -> Vec<DMat4> {
    let mut frames = Vec::new();
    for (number, &leader) in leaders.iter().enumerate() {
        let leader = &nodes[leader];
        let step = if is_child { leader.local } else { DMat4::IDENTITY };
        frames.extend(leader.other_frames.iter().map(|frame| *frame * step));
        if number > 0 {
            frames.push(world_of(nodes, leader.parent));
        }
    }
    frames
}

fn listed_in_scene(root: &Value, count: usize) -> Result<Vec<bool>, Problem> {
    let index = root.whole("scene").unwrap_or(0);
    let Some(scene) = root.list("scenes").get(index) else { return Ok(vec![true; count]) };
    if scene.damaged(&["nodes"]).is_some() {
        return Err(Problem::unreadable(format!("/scenes/{index}/nodes"), "the scene names a node that is not there"));
    }
    let mut listed = vec![false; count];
    for node in scene.indices("nodes") {
        listed[node] = true;
    }
    Ok(listed)
}

/// For each node, the LOD that it is of each node that names it.
fn read_stand_ins(nodes: &[Value]) -> Result<Vec<Vec<StandIn>>, Problem> {
    let mut stand_ins: Vec<Vec<StandIn>> = vec![Vec::new(); nodes.len()];
    for (finest, node) in nodes.iter().enumerate() {
        let Some(lod) = node.extension(extensions::LOD) else { continue };
        if lod.damaged(&["ids"]).is_some() {
            return Err(Problem::unreadable(format!("/nodes/{finest}"), "MSFT_lod names a node that is not there"));
        }
        for (coarser, level) in lod.indices("ids").zip(1..) {
            stand_ins[coarser].pop_if(|earlier| earlier.finest == finest);
            stand_ins[coarser].push(StandIn { level, finest });
        }
    }
    Ok(stand_ins)
}

fn read_nodes(root: &Value) -> Result<Vec<Node>, Problem> {
    let mesh_weights: Vec<Option<Arc<[f64]>>> = root.list("meshes").iter().map(morph_weights).collect();
    let mut nodes = Vec::with_capacity(root.list("nodes").len());
    for (index, json) in root.list("nodes").iter().enumerate() {
        let mut node = read_node(index, json)?;
        if let (None, Some(mesh)) = (&node.weights, node.mesh) {
            node.weights = mesh_weights[mesh].clone();
        }
        nodes.push(node);
    }
    for skin in root.list("skins") {
        for joint in skin.indices("joints") {
            nodes[joint].is_joint = true;
        }
    }
    Ok(nodes)
}

fn morph_weights(owner: &Value) -> Option<Arc<[f64]>> {
    Some(owner.get("weights")?.as_array()?.iter().map(|weight| weight.as_f64().unwrap_or(0.0)).collect())
}

fn read_node(index: usize, json: &Value) -> Result<Node, Problem> {
    const KEYS: &[&str] = &["matrix", "translation", "rotation", "scale", "mesh", "skin", "children", "weights"];
    if let Some(key) = json.damaged(KEYS) {
        let message = format!("node {index} has an invalid `{key}`");
        return Err(Problem::unreadable(format!("/nodes/{index}/{key}"), message));
    }
    let local = matrix_of(json).unwrap_or_else(|| Transform::of_node(json).to_matrix());
    Ok(Node {
        name: json.text("name").unwrap_or_default().into(),
        parent: None,
        depth: 0,
        mesh: json.whole("mesh"),
        skin: json.whole("skin"),
        local,
        world: local,
        other_frames: Vec::new(),
        weights: morph_weights(json),
        in_scene: false,
        is_joint: false,
        role: Role::Drawn,
        is_convex: false,
        level: None,
        is_near: true,
        is_far: true,
    })
}

fn matrix_of(node: &Value) -> Option<DMat4> {
    Some(DMat4::from_cols_array(&floats(node, "matrix")?))
}

/// Rounded to 32 bits, as an engine holds them.
fn floats<const N: usize>(node: &Value, key: &str) -> Option<[f64; N]> {
    let numbers: &[Value; N] = node.list(key).try_into().ok()?;
    Some(numbers.each_ref().map(|number| f64::from(number.as_f64().unwrap_or(0.0) as f32)))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transform {
    pub(crate) translation: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) scale: DVec3,
}

impl Transform {
    pub(crate) fn of_node(node: &Value) -> Self {
        if let Some(matrix) = matrix_of(node) {
            let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
            return Self { translation, rotation, scale };
        }
        Self {
            translation: floats(node, "translation").map_or(DVec3::ZERO, DVec3::from_array),
            rotation: floats(node, "rotation").map_or(DQuat::IDENTITY, DQuat::from_array),
            scale: floats(node, "scale").map_or(DVec3::ONE, DVec3::from_array),
        }
    }

    pub(crate) fn to_matrix(self) -> DMat4 {
        let rotation = if self.rotation.length_squared() > 0.0 { self.rotation.normalize() } else { DQuat::IDENTITY };
        DMat4::from_scale_rotation_translation(self.scale, rotation, self.translation)
    }
}
