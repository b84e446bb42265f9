//! Puts meshes in world space: morphs, skins, GPU instances and node transforms.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use geometry::{DMat4, DQuat, DVec3, DVec4, Mesh};
use gltf::json::accessor::Type;
use serde_json::Value;

use super::graph::Transform;
use super::mesh::{self, Source, Topology, needed, vertex_data};
use super::skin::{self, WeightSets};
use super::{Node, Part, Primitive};
use crate::document::Document;
use crate::document::accessor::Accessor;
use crate::extensions;
use crate::json::Json;
use crate::limits::{Allowance, Limits, within};
use crate::problem::Problem;

/// Squares of distances must stay finite, and no game world is this large.
pub(crate) const FARTHEST_M: f64 = 1e15;

/// A node in the scene whose mesh has triangles.
struct Placement<'a> {
    node: usize,
    mesh: usize,
    instances: Option<Instances<'a>>,
}

/// One copy of a placement's mesh.
#[derive(Clone, Copy)]
struct MeshCopy {
    /// From the mesh's own space to the world, unless a skin moves it.
    transform: DMat4,
    instance: Option<usize>,
    is_lod_repeat: bool,
}

pub(crate) fn all(
    document: &Document,
    nodes: &[Node],
    limits: &Limits,
    allowance: &mut Allowance,
) -> Result<Vec<Part>, Problem> {
    // Everything is counted before any triangle is read.
    let mut sources: BTreeMap<usize, Vec<Source>> = BTreeMap::new();
    let mut triangle_counts = BTreeMap::new();
    let mut placements = Vec::new();
    let mut triangles = 0_u64;
    let mut placed = 0_u64;
    for (index, node) in nodes.iter().enumerate() {
        let (Some(mesh), true) = (node.mesh, node.in_scene) else { continue };
        if let Entry::Vacant(entry) = sources.entry(mesh) {
            let found = entry.insert(mesh::sources(document, mesh)?);
            triangle_counts.insert(mesh, mesh::triangle_count(found));
        }
        let instances = Instances::read(document, index)?;
        let copies = instances.as_ref().map_or(1, |instances| instances.count as u64);
        let copies = copies.saturating_mul(1 + node.other_frames.len() as u64);
        if triangle_counts[&mesh] > 0 {
            triangles = triangles.saturating_add(triangle_counts[&mesh].saturating_mul(copies));
            placed = placed.saturating_add(copies);
            placements.push(Placement { node: index, mesh, instances });
        }
    }
    within(triangles, limits.triangles, "triangles", "triangles after instancing")?;
    within(placed, limits.placed_meshes, "placed_meshes", "placed meshes")?;

    let mut topologies = BTreeMap::new();
    for (&mesh, sources) in &sources {
        topologies.insert(mesh, mesh::topology(mesh, sources)?);
    }
    let mut placer = Placer { document, nodes, allowance, joint_matrices: BTreeMap::new() };
    let mut parts = Vec::with_capacity(placed as usize);
    for placement in &placements {
        for copy in placement.copies(&nodes[placement.node]) {
            parts.push(placer.place(placement, copy, &topologies[&placement.mesh])?);
        }
    }
    Ok(parts)
}

impl Placement<'_> {
    fn copies(&self, node: &Node) -> Vec<MeshCopy> {
        let mut worlds = vec![node.world];
        worlds.extend(node.other_frames.iter().map(|frame| *frame * node.local));
        let mut copies = Vec::new();
        for (number, world) in worlds.into_iter().enumerate() {
            let is_lod_repeat = number > 0;
            let Some(instances) = &self.instances else {
                copies.push(MeshCopy { transform: world, instance: None, is_lod_repeat });
                continue;
            };
            for instance in 0..instances.count {
                let transform = world * instances.transform(instance);
                copies.push(MeshCopy { transform, instance: Some(instance), is_lod_repeat });
            }
        }
        copies
    }
}

/// The `EXT_mesh_gpu_instancing` of one node.
pub(crate) struct Instances<'a> {
    count: usize,
    translations: Option<&'a Accessor>,
    rotations: Option<&'a Accessor>,
    scales: Option<&'a Accessor>,
}

impl<'a> Instances<'a> {
    pub(crate) fn read(document: &'a Document, node: usize) -> Result<Option<Self>, Problem> {
        let Some(extension) = document.json["nodes"][node].extension(extensions::INSTANCING) else { return Ok(None) };
        let attributes = extension.at("attributes");
        let optional = |name, shape| {
            if attributes.has(name) { needed(document, attributes, name, shape).map(Some) } else { Ok(None) }
        };
        let translations = optional("TRANSLATION", Type::Vec3)?;
        let rotations = optional("ROTATION", Type::Vec4)?;
        let scales = optional("SCALE", Type::Vec3)?;
        let mut counts =
            attributes.entries().map(|(_, index)| document.accessor(index.as_index()).map(Accessor::count));
        match counts.next().flatten() {
            Some(count) if counts.all(|other| other == Some(count)) => {
                Ok(Some(Self { count, translations, rotations, scales }))
            }
            _ => Err(Problem::unreadable(format!("/nodes/{node}"), "its GPU instances have no one count")),
        }
    }

    pub(crate) fn transform(&self, instance: usize) -> DMat4 {
        let value = |accessor: Option<&Accessor>| accessor.map(|values| values.vector(instance));
        let transform = Transform {
            translation: value(self.translations).map_or(DVec3::ZERO, DVec4::truncate),
            rotation: value(self.rotations).map_or(DQuat::IDENTITY, DQuat::from_vec4),
            scale: value(self.scales).map_or(DVec3::ONE, DVec4::truncate),
        };
        transform.to_matrix()
    }
}

/// False if a number is NaN.
fn are_near_the_origin(positions: &[DVec3]) -> bool {
    // A sum has no branch, and nearly always shows that each of its terms is small enough.
    let sum: DVec3 = positions.iter().map(|position| position.abs()).sum();
    let is_near = |position: &DVec3| position.abs().cmplt(DVec3::splat(FARTHEST_M)).all();
    is_near(&sum) || positions.iter().all(is_near)
}

struct Placer<'a> {
    document: &'a Document,
    nodes: &'a [Node],
    allowance: &'a mut Allowance,
    /// For each skin met so far, what each joint does to a vertex.
    joint_matrices: BTreeMap<usize, Vec<DMat4>>,
}

impl<'a> Placer<'a> {
    fn place(&mut self, placement: &Placement, copy: MeshCopy, topology: &Topology) -> Result<Part, Problem> {
        let node = &self.nodes[placement.node];
        let mut mesh = Mesh { positions: Vec::with_capacity(topology.vertices), triangles: topology.triangles.clone() };
        let mut skin_transform = None;
        for primitive in topology.primitives.iter() {
            let json = &self.document.json["meshes"][placement.mesh]["primitives"][primitive.index];
            let stored = self.positions_of(json.at("attributes"), primitive)?;
            stored.append_vec3s(&primitive.used, &mut mesh.positions);
            let positions = &mut mesh.positions[primitive.vertices()];
            self.morph(json, node.weights.as_deref().unwrap_or_default(), primitive, positions)?;

            let applied = if let Some(skin) = node.skin
                && json.at("attributes").has("JOINTS_0")
            {
                *skin_transform.insert(self.skin(skin, json.at("attributes"), primitive, positions)?)
            } else {
                for position in positions {
                    *position = copy.transform.transform_point3(*position);
                }
                copy.transform
            };
            if applied.determinant() < 0.0 {
                for corners in &mut mesh.triangles[primitive.triangles.clone()] {
                    corners.swap(1, 2);
                }
            }
        }
        if !are_near_the_origin(&mesh.positions) {
            let message = "a vertex is not a number, or is infinitely far away";
            return Err(Problem::unreadable(format!("/nodes/{}", placement.node), message));
        }
        Ok(Part {
            node: placement.node,
            instance: copy.instance,
            mesh: Arc::new(mesh),
            primitives: Arc::clone(&topology.primitives),
            transform: skin_transform.unwrap_or(copy.transform),
            is_skinned: skin_transform.is_some(),
            is_lod_repeat: copy.is_lod_repeat,
        })
    }

    /// The `POSITION` of a primitive or of a morph target, which is about to be read.
    fn positions_of(&mut self, owner: &Value, primitive: &Primitive) -> Result<&'a Accessor, Problem> {
        self.allowance.spend(primitive.used.len(), size_of::<DVec3>())?;
        vertex_data(self.document, owner, "POSITION", Type::Vec3, primitive)
    }

    fn morph(
        &mut self,
        json: &Value,
        weights: &[f64],
        primitive: &Primitive,
        positions: &mut [DVec3],
    ) -> Result<(), Problem> {
        self.allowance.spend(json.list("targets").len(), size_of::<DVec3>())?;
        for (target, &weight) in json.list("targets").iter().zip(weights) {
            if weight != 0.0 && target.has("POSITION") {
                let offsets = self.positions_of(target, primitive)?;
                for (position, element) in positions.iter_mut().zip(primitive.elements()) {
                    *position += offsets.vector(element).truncate() * weight;
                }
            }
        }
        Ok(())
    }

    /// Moves each vertex by its joints, and returns what they did to the first.
    fn skin(
        &mut self,
        skin: usize,
        attributes: &Value,
        primitive: &Primitive,
        positions: &mut [DVec3],
    ) -> Result<DMat4, Problem> {
        let sets = WeightSets::read(self.document, attributes, primitive)?;
        self.allowance.spend(primitive.used.len(), 2 * sets.count() * size_of::<DVec3>())?;
        if let Entry::Vacant(entry) = self.joint_matrices.entry(skin) {
            let joints = skin::joints(self.document, skin)?;
            entry.insert(joints.iter().map(|joint| self.nodes[joint.node].world * joint.inverse_bind).collect());
        }
        let matrices = &self.joint_matrices[&skin];

        let mut first = None;
        let mut weights = Vec::new();
        for (position, &element) in positions.iter_mut().zip(&primitive.used) {
            sets.read_element(element, &mut weights);
            let mut sum = DMat4::ZERO;
            let mut total = 0.0;
            for bound in &weights {
                let Some(matrix) = matrices.get(bound.joint) else {
                    let message = format!("a vertex is bound to joint {}, which the skin lacks", bound.joint);
                    return Err(Problem::unreadable(format!("/skins/{skin}"), message));
                };
                sum += *matrix * bound.weight;
                total += bound.weight;
            }
            let blend = if total == 0.0 { DMat4::IDENTITY } else { sum * total.recip() };
            *position = (blend * position.extend(1.0)).truncate();
            first.get_or_insert(blend);
        }
        Ok(first.unwrap_or(DMat4::IDENTITY))
    }
}
