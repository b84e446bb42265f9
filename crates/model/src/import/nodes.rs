//! The hierarchy, with its LOD groups, cameras, lights and custom properties.

use std::collections::BTreeSet;

use geometry::{DMat4, DQuat, DVec3};
use serde_json::{Map, Value, json};
use ufbx::{ElementType, LightType, PropFlags, PropType};

use super::builder::{Builder, append};
use super::space::{self, NodeSpace, Space};
use crate::extensions;
use crate::problem::{Fault, Problem};
use crate::scene::names::Names;

/// Exporters leave this much on a node that the artist never turned or scaled.
const ROUNDING: f64 = 1e-6;

/// What became of one node of the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Converted {
    /// In the glTF.
    pub(super) index: usize,
    /// The glTF's root node above it.
    pub(super) root: usize,
    pub(super) space: NodeSpace,
}

impl Converted {
    pub(super) fn world(&self, node: &ufbx::Node) -> DMat4 {
        space::matrix(&node.node_to_world) * self.space.space.matrix().inverse()
    }
}

pub(super) struct Nodes {
    /// By `typed_id`.
    converted: Vec<Option<Converted>>,
    pub(super) roots: Vec<usize>,
    /// Skinned meshes whose own transform moves nothing, by their place in the glTF.
    pub(super) placed_by_joints: BTreeSet<usize>,
}

impl Nodes {
    pub(super) fn get(&self, node: &ufbx::Node) -> Option<Converted> {
        self.converted[node.element.typed_id as usize]
    }
}

pub(super) fn add_all(scene: &ufbx::Scene, names: &Names, gltf: &mut Builder) -> Result<Nodes, Problem> {
    let mut nodes =
        Nodes { converted: vec![None; scene.nodes.len()], roots: Vec::new(), placed_by_joints: BTreeSet::new() };
    // `ufbx` lists parents first.
    for node in &scene.nodes {
        if node.is_root || is_viewport_camera(node) {
            continue;
        }
        let parent = node.parent.as_deref().and_then(|parent| nodes.get(parent));
        let space = match parent {
            Some(parent) => NodeSpace { space: parent.space.space, is_root: false },
            None => NodeSpace { space: Space::of(scene, node), is_root: true },
        };
        let json = node_json(node, space, gltf)?;
        let index = gltf.push("nodes", json);
        match parent {
            Some(parent) => append(&mut gltf.node(parent.index)["children"], index),
            None => nodes.roots.push(index),
        }
        let root = parent.map_or(index, |parent| parent.root);
        nodes.converted[node.element.typed_id as usize] = Some(Converted { index, root, space });
    }
    for node in &scene.nodes {
        if node.attrib_type == ElementType::LodGroup {
            add_lod_group(node, &nodes, names, gltf);
        }
    }
    Ok(nodes)
}

/// FBX 6 stores the modelling program's own views as nodes.
fn is_viewport_camera(node: &ufbx::Node) -> bool {
    let is_view = node.camera.is_some() && node.element.name.starts_with("Producer ");
    node.mesh.is_none() && node.children.is_empty() && (is_view || node.attrib_type == ElementType::CameraSwitcher)
}

fn node_json(node: &ufbx::Node, space: NodeSpace, gltf: &mut Builder) -> Result<Value, Problem> {
    let mut json = json!({});
    if !node.element.name.is_empty() {
        json["name"] = (*node.element.name).into();
    }
    let translation = space.translation(node.local_transform.translation);
    let rotation = space.rotation(node.local_transform.rotation);
    let scale = space.scale(node.local_transform.scale);
    if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
        let message = format!("the transform of object \"{}\" is not a number", node.element.name);
        return Err(Problem::new(Fault::Unreadable, message));
    }
    if translation != DVec3::ZERO {
        json["translation"] = json!(translation.to_array());
    }
    if rotation.xyz().length() > ROUNDING {
        json["rotation"] = json!(DQuat::normalize(rotation).to_array());
    }
    if !scale.abs_diff_eq(DVec3::ONE, ROUNDING) {
        json["scale"] = json!(scale.to_array());
    }
    if let Some(extras) = user_properties(&node.element.props) {
        json["extras"] = extras;
    }

    // Rules count cameras and lights, and ask nothing more of them.
    if node.camera.is_some() {
        let camera = json!({ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } });
        json["camera"] = gltf.push("cameras", camera).into();
    }
    if let Some(light) = &node.light {
        let kind = match light.type_ {
            LightType::Directional => "directional",
            LightType::Spot => "spot",
            LightType::Point | LightType::Area | LightType::Volume => "point",
        };
        json["extensions"][extensions::LIGHTS]["light"] = gltf.push("lights", json!({ "type": kind })).into();
    }
    Ok(json)
}

/// The children of a LOD group are its LODs, finest first. Where their names give LODs, the names decide.
fn add_lod_group(group: &ufbx::Node, nodes: &Nodes, names: &Names, gltf: &mut Builder) {
    let holder = group.scale_helper.as_deref().unwrap_or(group);
    let mut levels = Vec::new();
    for child in &holder.children {
        if names.level_of(Names::stem(&child.element.name)).is_some() {
            return;
        }
        if !child.is_geometry_transform_helper {
            levels.extend(nodes.get(child).map(|child| child.index));
        }
    }
    if let [finest, coarser @ ..] = &levels[..]
        && !coarser.is_empty()
    {
        gltf.node(*finest)["extensions"][extensions::LOD]["ids"] = coarser.into();
    }
}

/// Custom properties, which are what glTF calls `extras`.
pub(super) fn user_properties(props: &ufbx::Props) -> Option<Value> {
    let mut extras = Map::new();
    for prop in &props.props {
        if !prop.flags.has_any(PropFlags::USER_DEFINED) {
            continue;
        }
        let ufbx::Vec4 { x, y, z, w } = prop.value_vec4;
        let value = match prop.type_ {
            PropType::Boolean => json!(prop.value_int != 0),
            PropType::Integer => json!(prop.value_int),
            PropType::Number | PropType::Distance => json!(x),
            PropType::Vector | PropType::Color => json!([x, y, z]),
            PropType::ColorWithAlpha => json!([x, y, z, w]),
            PropType::String => json!(*prop.value_str),
            _ => continue,
        };
        extras.insert(prop.name.to_string(), value);
    }
    if extras.is_empty() { None } else { Some(extras.into()) }
}
