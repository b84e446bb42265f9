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
        let lods = read_lods(json)?;
        let mut nodes =
            json.iter().enumerate().map(|(index, node)| read_node(index, node)).collect::<Result<Vec<_>, _>>()?;

        // A coarser level follows its level 0 into the scene, under the same parent.
        let mut followers = vec![Vec::new(); nodes.len()];
        let mut stack = Vec::new();
        for node in (0..nodes.len()).rev() {
            match (tree.parents[node], lods[node]) {
                (Some(parent), _) => followers[parent].push(node),
                (None, Some((1.., finest))) => followers[finest].push(node),
                (None, _) => stack.push((node, None)),
            }
        }
        let listed = listed_in_scene(root, nodes.len())?;
        let mut order = Vec::with_capacity(nodes.len());
        while let Some((node, leader)) = stack.pop() {
            let parent = tree.parents[node].or(leader.and_then(|leader: usize| nodes[leader].parent));
            let (depth, above) =
                parent.map_or((1, DMat4::IDENTITY), |parent| (nodes[parent].depth + 1, nodes[parent].world));
            within(depth as u64, limits.node_depth, "node_depth", "nested nodes")?;
            let in_scene = listed[node] || leader.is_some_and(|leader| nodes[leader].in_scene);
            let own = &mut nodes[node];
            (own.parent, own.depth, own.in_scene, own.world) = (parent, depth, in_scene, above * own.local);
            order.push(node);
            stack.extend(followers[node].iter().map(|&follower| (follower, Some(node))));
        }
        if order.len() < nodes.len() {
            return Err(Problem::unreadable("/nodes".into(), "its MSFT_lod levels form a loop"));
        }
        Ok(Self { nodes, order, lods })
    }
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

fn read_lods(nodes: &[Value]) -> Result<Vec<Option<(u32, usize)>>, Problem> {
    let mut lods = vec![None; nodes.len()];
    for (finest, node) in nodes.iter().enumerate() {
        let Some(lod) = node.extension(extensions::LOD) else { continue };
        if lod.damaged(&["ids"]).is_some() {
            return Err(Problem::unreadable(format!("/nodes/{finest}"), "MSFT_lod names a node that is not there"));
        }
        lods[finest].get_or_insert((0, finest));
        lod.indices("ids").zip(1..).for_each(|(node, level)| lods[node] = Some((level, finest)));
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
