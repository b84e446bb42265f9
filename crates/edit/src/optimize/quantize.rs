//! Rounds vertices and keys to the precision that shows.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{Bounds, DMat4, DVec3};
use meshoptimizer_rs::codec;
use model::Json;
use serde_json::json;

use super::Compress;
use super::simplify::largest_scale;
use crate::document::Packing;
use crate::document::array::{Array, Component, Filter, Format};
use crate::document::extensions::INSTANCING;
use crate::document::geometry::Geometry;
use crate::document::references::List;
use crate::edits::weights::balance;
use crate::json::JsonMut;
use crate::{Document, Result};

/// The steps across a mesh that its positions get, at least.
const POSITION_STEPS: f64 = 8192.0;
/// The steps across a texture, at least. Each texel gets four or more.
const UV_STEPS: f64 = 4096.0;
/// The step of a scale or a morph weight, and in metres of a translation.
const KEY_STEP: f64 = 1.0 / 16384.0;

pub(super) fn quantize(document: &mut Document, compress: Compress, allowed_m: f64) -> Result<()> {
    let sides = (0..document.list(List::Images).len()).filter_map(|image| document.picture(image).longest_side());
    let uv_step = 1.0 / UV_STEPS.max(4.0 * f64::from(sides.max().unwrap_or(0)));
    let meshes = placed_meshes(document);
    let size_m = document.source.bounds().size().max_element().max(0.0);
    // One grid for the whole model keeps its parts together. A corner is at most 0.87 of a step from the grid.
    let step_m = (size_m / POSITION_STEPS).min(allowed_m / 8.0);
    for (mesh, placed) in meshes.into_iter().filter(|(_, placed)| !placed.is_collider) {
        let ids = document.editable_primitives(mesh);
        let mut all: Vec<Geometry> = ids.iter().map(|&id| document.geometry(id)).collect::<Result<_>>()?;
        let step = step_m / placed.scale;
        if compress == Compress::Quantize
            && placed.can_move
            && ids.len() == document.primitives_of(mesh).len()
            && let Some(matrix) = to_whole_numbers(&mut all, step)
        {
            move_to_children(document, &placed.nodes, matrix)?;
        }
        for (id, mut geometry) in ids.into_iter().zip(all).filter(|(_, geometry)| !geometry.triangles.is_empty()) {
            round_attributes(&mut geometry, compress, step, uv_step)?;
            document.set_geometry(id, geometry)?;
        }
    }
    round_keys(document, compress)
}

struct PlacedMesh {
    nodes: Vec<usize>,
    /// The most that one of its own units is, in metres.
    scale: f64,
    /// Only a collider, whose faces must stay flat.
    is_collider: bool,
    /// Whether it can be put under a node of its own, to be scaled there.
    can_move: bool,
}

fn placed_meshes(document: &Document) -> BTreeMap<usize, PlacedMesh> {
    let source = document.source;
    let mut scales: BTreeMap<usize, f64> = BTreeMap::new();
    for part in &source.parts {
        let scale = scales.entry(part.node).or_default();
        *scale = scale.max(largest_scale(&document.placement(part)));
    }
    // The nodes that were added are LODs, under their near node, and colliders.
    let nodes = document.list(List::Nodes);
    let mut origins: Vec<Option<usize>> =
        (0..nodes.len()).map(|node| (node < source.nodes.len()).then_some(node)).collect();
    for (parent, node) in nodes.iter().enumerate() {
        node.indices("children")
            .filter(|&child| child >= source.nodes.len())
            .for_each(|child| origins[child] = Some(parent));
    }
    let mut meshes = BTreeMap::new();
    for (index, node) in nodes.iter().enumerate() {
        let Some(mesh) = node.whole("mesh") else { continue };
        let role = origins[index].map_or(model::Role::Solid, |origin| source.nodes[origin].role);
        let scale = origins[index]
            .map_or(1.0, |origin| scales.get(&origin).copied().unwrap_or(largest_scale(&source.nodes[origin].world)));
        let placed =
            meshes.entry(mesh).or_insert(PlacedMesh { nodes: vec![], scale: 1e-12, is_collider: true, can_move: true });
        let has_volume = |primitive: &serde_json::Value| {
            primitive
                .whole("material")
                .is_some_and(|index| document.json["materials"][index].extension("KHR_materials_volume").is_some())
        };
        placed.nodes.push(index);
        placed.scale = placed.scale.max(scale);
        placed.is_collider &= role == model::Role::Solid;
        // An engine looks for a hinted node's mesh on that node.
        placed.can_move &= role == model::Role::Drawn
            && !node.has("skin")
            && node.extension(INSTANCING).is_none()
            && !document.json["meshes"][mesh]
                .list("primitives")
                .iter()
                .any(|one| one.has("targets") || has_volume(one));
    }
    meshes
}

/// Makes the positions 16-bit, and returns what turns them back. `None` if that is coarser than `step`.
fn to_whole_numbers(all: &mut [Geometry], step: f64) -> Option<DMat4> {
    let points = all.iter().flat_map(|one| (0..one.vertex_count()).map(|vertex| one.positions().vec3(vertex)));
    let bounds = Bounds::of(points);
    // A power of two, on a grid through the origin, keeps round coordinates exact, so the pieces of a kit still meet.
    let own_step = libm::exp2(libm::log2(bounds.size().max_element() / 65533.0).ceil());
    if bounds.is_empty() || !(own_step > 0.0 && own_step <= step) {
        return None;
    }
    let origin = (bounds.min / own_step).floor() * own_step;
    for positions in all.iter_mut().filter_map(|geometry| geometry.attributes.get_mut("POSITION")) {
        for vertex in 0..positions.count() {
            positions.set_vec3(vertex, (positions.vec3(vertex) - origin) / own_step);
        }
        positions.round_to(Format::plain(Component::U16));
    }
    Some(DMat4::from_translation(origin) * DMat4::from_scale(DVec3::splat(own_step)))
}

/// An unnamed child takes each node's mesh, so the node's own transform, clips and children stay as they were.
fn move_to_children(document: &mut Document, nodes: &[usize], matrix: DMat4) -> Result<()> {
    for &node in nodes {
        let mesh = document.json["nodes"][node].take_key("mesh");
        let child = document.add(List::Nodes, json!({ "mesh": mesh }));
        document.set_local(child, matrix)?;
        document.json["nodes"][node].push_item("children", json!(child));
    }
    Ok(())
}

/// Rounds floats to a power of two that is at most `step`, if meshopt's 24 bits can hold them.
fn round_floats(array: &mut Array, step: f64) {
    let exponent = libm::log2(step).floor();
    let reach = array.values.iter().fold(0.0, |reach: f64, value| reach.max(value.abs()));
    if array.format.component == Component::F32 && exponent.abs() < 100.0 && reach / libm::exp2(exponent) < 8e6 {
        array.round_to(Format { filter: Filter::Exponential(exponent as i8), ..Format::FLOAT });
    }
}

fn round_attributes(geometry: &mut Geometry, compress: Compress, step: f64, uv_step: f64) -> Result<()> {
    let is_meshopt = compress == Compress::Meshopt;
    for (name, array) in &mut geometry.attributes {
        let is_float = array.format.component == Component::F32;
        let is_share = array.values.iter().all(|value| (0.0..=1.0).contains(value));
        match name.split('_').next().unwrap_or_default() {
            "POSITION" if is_meshopt => round_floats(array, step),
            "NORMAL" | "TANGENT" if is_meshopt => round_to_octahedron(array)?,
            "NORMAL" | "TANGENT" => array.round_to(Format::normalized(Component::I8)),
            "TEXCOORD" if is_meshopt => round_floats(array, uv_step),
            "TEXCOORD" if is_share && is_float => array.round_to(Format::normalized(Component::U16)),
            // Colours are linear, so 8 bits would band in the dark.
            "COLOR" if is_share && is_float => array.round_to(Format::normalized(Component::U16)),
            "JOINTS" if array.values.iter().all(|&joint| joint < 256.0) => array.round_to(Format::plain(Component::U8)),
            _ => {}
        }
    }
    for (name, array) in geometry.targets.iter_mut().flatten().filter(|_| is_meshopt) {
        match name.as_str() {
            "POSITION" => round_floats(array, step),
            "NORMAL" | "TANGENT" => round_floats(array, 1.0 / 256.0),
            _ => {}
        }
    }
    round_weights(geometry);
    Ok(())
}

fn round_to_octahedron(array: &mut Array) -> Result<()> {
    let (count, workspace) = (array.count(), &mut Packing::workspace());
    let mut bytes = codec::encode_filter_oct(count, 4, 8, array.to_floats::<4>().as_flattened(), workspace)?;
    codec::decode_filter_oct(&mut bytes, count, 4, workspace)?;
    array.values = bytes
        .chunks(4)
        .flat_map(|vector| &vector[..array.width.min(4)])
        .map(|&byte| f64::from(byte as i8) / 127.0)
        .collect();
    array.format = Format { filter: Filter::Octahedral, ..Format::normalized(Component::I8) };
    Ok(())
}

fn round_weights(geometry: &mut Geometry) {
    let sets = |kind: &str| -> Vec<Array> {
        (0..).map_while(|n| geometry.attributes.get(&format!("{kind}_{n}")).cloned()).collect()
    };
    let (mut joints, mut weights) = (sets("JOINTS"), sets("WEIGHTS"));
    weights.iter_mut().for_each(|set| set.round_to(Format::normalized(Component::U8)));
    if !weights.is_empty() && joints.len() == weights.len() && balance(&mut joints, &mut weights).is_ok() {
        for (set, (mut joints, weights)) in joints.into_iter().zip(weights).enumerate() {
            // A slot with no weight must name joint 0.
            joints
                .values
                .iter_mut()
                .zip(&weights.values)
                .filter(|(_, weight)| **weight == 0.0)
                .for_each(|(joint, _)| *joint = 0.0);
            geometry.attributes.extend([(format!("JOINTS_{set}"), joints), (format!("WEIGHTS_{set}"), weights)]);
        }
    }
}

fn round_keys(document: &mut Document, compress: Compress) -> Result<()> {
    let mut clips = document.json.take_items("animations");
    for clip in &mut clips {
        let mut seen = BTreeSet::new();
        for channel in clip.list("channels").to_vec() {
            let Some(index) = channel.whole("sampler").filter(|&index| seen.insert(index)) else { continue };
            let sampler = &mut clip["samplers"][index];
            let Some(node) = channel["target"].whole("node").filter(|_| sampler["interpolation"] != "CUBICSPLINE")
            else {
                continue;
            };
            let mut values = (*document.array_at(sampler, "output")?).clone();
            let nodes = &document.source.nodes;
            let above =
                nodes.get(node).and_then(|node| node.parent).map_or(1.0, |parent| largest_scale(&nodes[parent].world));
            let reach = values.values.iter().fold(0.0, |reach: f64, value| reach.max(value.abs()));
            match (channel["target"].text("path"), compress) {
                (Some("rotation"), Compress::Quantize) => values.round_to(Format::normalized(Component::I16)),
                (Some("rotation"), Compress::Meshopt) if values.width == 4 => {
                    values.round_to(Format { filter: Filter::Quaternion, ..Format::normalized(Component::I16) });
                }
                (Some("translation"), Compress::Meshopt) => round_floats(&mut values, KEY_STEP / above),
                (Some("scale"), Compress::Meshopt) => round_floats(&mut values, KEY_STEP * (2.0 * reach).min(1.0)),
                (Some("weights"), Compress::Meshopt) => round_floats(&mut values, KEY_STEP),
                _ => continue,
            }
            sampler["output"] = json!(document.add_array(values));
        }
    }
    document.json.set_items("animations", clips);
    Ok(())
}
