//! The nodes of a file, with their world transforms.

use geometry::{DMat4, DQuat, DVec3};
use serde_json::Value;

use super::Node;
use super::roles::Role;
use super::tree::Tree;
use crate::json::typed;
use crate::limits::within;
use crate::{Json, Limits, Problem, extensions};

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// Parents come before their children.
    pub(super) order: Vec<usize>,
    /// From `MSFT_lod`: each node's level, and the node that is level 0 of it.
    pub(super) lods: Vec<Option<(u32, usize)>>,
}

impl Graph {
    pub(super) fn read(root: &Value, tree: &Tree, limits: &Limits) -> Result<Self, Problem> {
        if let Some(key) = root.damaged(&["nodes", "scenes", "scene", "meshes"]) {
            return Err(Problem::unreadable(format!("/{key}"), format!("its `{key}` is not valid")));
        }
        if let Some(node) = tree.looped_node() {
            return Err(Problem::unreadable(format!("/nodes/{node}"), format!("node {node} is its own ancestor")));
        }
        if let Some((_, node)) = tree.second_claims.first() {
            return Err(Problem::unreadable(format!("/nodes/{node}"), format!("node {node} has two parents")));
        }
        let json = root.list("nodes");
        let stands_in_for = read_lods(json)?;
        let mut nodes =
            json.iter().enumerate().map(|(index, node)| read_node(index, node)).collect::<Result<Vec<_>, _>>()?;

        // A coarser level follows each level 0 that names it into the scene, under the same parent.
        let leaders = |node: usize| {
            let finest = stands_in_for[node].iter().map(|&(_, finest)| finest);
            tree.parents[node].into_iter().chain(finest.filter(move |_| tree.parents[node].is_none()))
        };
        let mut followers = vec![Vec::new(); nodes.len()];
        (0..nodes.len()).rev().for_each(|node| leaders(node).for_each(|leader| followers[leader].push(node)));
        let mut awaited: Vec<usize> = (0..nodes.len()).map(|node| leaders(node).count()).collect();
        let mut stack: Vec<usize> = (0..nodes.len()).rev().filter(|&node| awaited[node] == 0).collect();
        let listed = listed_in_scene(root, nodes.len())?;
        let (mut order, mut repeated) = (Vec::with_capacity(nodes.len()), 0);
        while let Some(node) = stack.pop() {
            let shown = || leaders(node).map(|leader| &nodes[leader]).filter(|leader| leader.in_scene);
            let leader = shown().next().or(leaders(node).next().map(|leader| &nodes[leader]));
            let parent = tree.parents[node].or(leader.and_then(|leader| leader.parent));
            let depth = parent.map_or(1, |parent| nodes[parent].depth + 1);
            within(depth as u64, limits.node_depth, "node_depth", "nested nodes")?;
            let mut other_frames = Vec::new();
            for frame in other_frames_of(&nodes, shown(), tree.parents[node].is_some()) {
                repeated += 1;
                within(repeated, limits.placed_meshes, "placed_meshes", "placings of shared MSFT_lod levels")?;
                other_frames.push(frame);
            }
            let (above, in_scene) = (world_of(&nodes, parent), listed[node] || shown().next().is_some());
            let own = &mut nodes[node];
            (own.parent, own.depth, own.in_scene, own.world) = (parent, depth, in_scene, above * own.local);
            own.other_frames = other_frames;
            order.push(node);
            for &follower in &followers[node] {
                awaited[follower] -= 1;
                stack.extend((awaited[follower] == 0).then_some(follower));
            }
        }
        if order.len() < nodes.len() {
            return Err(Problem::unreadable("/nodes".into(), "its MSFT_lod levels form a loop"));
        }
        let lod = |node: usize| {
            let coarser = stands_in_for[node].iter().copied().max_by_key(|&(_, finest)| nodes[finest].in_scene);
            coarser.or(json[node].extension(extensions::LOD).map(|_| (0, node)))
        };
        Ok(Self { lods: (0..nodes.len()).map(lod).collect(), nodes, order })
    }
}

fn world_of(nodes: &[Node], parent: Option<usize>) -> DMat4 {
    parent.map_or(DMat4::IDENTITY, |parent| nodes[parent].world)
}

/// A child repeats wherever its parent does. A level also stands beside each of its leaders after the first.
fn other_frames_of<'a>(
    nodes: &'a [Node],
    leaders: impl Iterator<Item = &'a Node>,
    is_child: bool,
) -> impl Iterator<Item = DMat4> {
    leaders.enumerate().flat_map(move |(turn, leader)| {
        let step = if is_child { leader.local } else { DMat4::IDENTITY };
        let beside = (turn > 0).then(|| world_of(nodes, leader.parent));
        leader.other_frames.iter().map(move |frame| *frame * step).chain(beside)
    })
}

fn listed_in_scene(root: &Value, count: usize) -> Result<Vec<bool>, Problem> {
    let index = root.whole("scene").unwrap_or(0);
    let Some(scene) = root.list("scenes").get(index) else { return Ok(vec![true; count]) };
    if scene.damaged(&["nodes"]).is_some() {
        return Err(Problem::unreadable(format!("/scenes/{index}/nodes"), "the scene names a node that is not there"));
    }
    let mut listed = vec![false; count];
    scene.indices("nodes").for_each(|node| listed[node] = true);
    Ok(listed)
}

/// For each node, the level that it is of each node that names it.
fn read_lods(nodes: &[Value]) -> Result<Vec<Vec<(u32, usize)>>, Problem> {
    let mut lods: Vec<Vec<(u32, usize)>> = vec![Vec::new(); nodes.len()];
    for (finest, node) in nodes.iter().enumerate() {
        let Some(lod) = node.extension(extensions::LOD) else { continue };
        if lod.damaged(&["ids"]).is_some() {
            return Err(Problem::unreadable(format!("/nodes/{finest}"), "MSFT_lod names a node that is not there"));
        }
        for (node, level) in lod.indices("ids").zip(1..) {
            lods[node].pop_if(|(_, earlier)| *earlier == finest);
            lods[node].push((level, finest));
        }
    }
    Ok(lods)
}

fn read_node(index: usize, json: &Value) -> Result<Node, Problem> {
    const KEYS: &[&str] = &["matrix", "translation", "rotation", "scale", "mesh", "skin"];
    if let Some(key) = json.damaged(KEYS).or(json.damaged(&["children", "weights"])) {
        return Err(Problem::unreadable(
            format!("/nodes/{index}/{key}"),
            format!("node {index} has an invalid `{key}`"),
        ));
    }
    let node: gltf::json::Node = typed(json, KEYS).unwrap_or_default();
    let vector = |value: [f32; 3]| DVec3::from(value.map(f64::from));
    let local = node.matrix.map_or_else(
        || {
            let rotation = node.rotation.map_or(DQuat::IDENTITY, |turn| DQuat::from_array(turn.0.map(f64::from)));
            transform(node.translation.map_or(DVec3::ZERO, vector), rotation, node.scale.map_or(DVec3::ONE, vector))
        },
        |matrix| DMat4::from_cols_array(&matrix.map(f64::from)),
    );
    Ok(Node {
        name: json.text("name").unwrap_or_default().into(),
        parent: None,
        depth: 0,
        mesh: node.mesh.map(|mesh| mesh.value()),
        skin: node.skin.map(|skin| skin.value()),
        local,
        world: local,
        other_frames: Vec::new(),
        in_scene: false,
        role: Role::Drawn,
        is_convex: false,
        level: None,
        is_near: true,
        is_far: true,
    })
}

pub(super) fn transform(translation: DVec3, rotation: DQuat, scale: DVec3) -> DMat4 {
    let rotation = if rotation.length_squared() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY };
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}
