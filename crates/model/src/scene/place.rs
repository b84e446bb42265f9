//! Puts meshes in world space: morphs, skins, GPU instances and node transforms.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use geometry::{DMat4, DQuat, DVec3, DVec4, Mesh};
use gltf::json::accessor::Type;
use serde_json::Value;

use super::mesh::{self, Source, Topology, needed};
use super::{Node, Part, Primitive, graph};
use crate::document::Document;
use crate::limits::{Allowance, within};
use crate::{Accessor, Json, Limits, Problem, extensions};

/// Squares of distances must stay finite, and no game world is this large.
const FARTHEST_M: f64 = 1e15;

pub(super) fn all(
    document: &Document,
    nodes: &[Node],
    limits: &Limits,
    allowance: &mut Allowance,
) -> Result<Vec<Part>, Problem> {
    let mut sources = BTreeMap::new();
    let (mut placements, mut triangles, mut placed) = (Vec::new(), 0_u64, 0_u64);
    for (index, node) in nodes.iter().enumerate() {
        let Some(mesh) = node.mesh.filter(|_| node.in_scene) else { continue };
        if let Entry::Vacant(entry) = sources.entry(mesh) {
            let found = mesh::sources(document, mesh)?;
            let count =
                found.iter().fold(0_u64, |sum, source| sum.saturating_add(Source::triangle_count(source) as u64));
            entry.insert((found, count));
        }
        let instances = Instances::read(document, index)?;
        let copies = instances.as_ref().map_or(1, |instances| instances.count as u64);
        let copies = copies.saturating_mul(1 + node.other_frames.len() as u64);
        if sources[&mesh].1 > 0 {
            triangles = triangles.saturating_add(sources[&mesh].1.saturating_mul(copies));
            placed = placed.saturating_add(copies);
            placements.push((index, mesh, instances));
        }
    }
    within(triangles, limits.triangles, "triangles", "triangles after instancing")?;
    within(placed, limits.placed_meshes, "placed_meshes", "placed meshes")?;

    let mut topologies = BTreeMap::new();
    for (&index, (sources, _)) in &sources {
        topologies.insert(index, mesh::topology(index, sources)?);
    }
    let mut placer = Placer { document, nodes, allowance, joints: BTreeMap::new() };
    let mut parts = Vec::with_capacity(placed as usize);
    for (node, mesh, instances) in placements {
        let others = nodes[node].other_frames.iter().map(|frame| *frame * nodes[node].local);
        for world in [nodes[node].world].into_iter().chain(others) {
            for instance in 0..instances.as_ref().map_or(1, |instances| instances.count) {
                let offset = instances.as_ref().map(|instances| (instance, instances.transform(instance)));
                parts.push(placer.place(node, world, mesh, &topologies[&mesh], offset)?);
            }
        }
    }
    Ok(parts)
}

struct Instances<'a> {
    count: usize,
    columns: [Option<&'a Accessor>; 3],
}

impl<'a> Instances<'a> {
    fn read(document: &'a Document, node: usize) -> Result<Option<Self>, Problem> {
        let Some(extension) = document.json["nodes"][node].extension(extensions::INSTANCING) else { return Ok(None) };
        let attributes = &extension["attributes"];
        let column = |name, shape| attributes.has(name).then(|| needed(document, attributes, name, shape)).transpose();
        let columns =
            [column("TRANSLATION", Type::Vec3)?, column("ROTATION", Type::Vec4)?, column("SCALE", Type::Vec3)?];
        let mut counts =
            attributes.entries().map(|(_, index)| document.accessor(index.as_index()).map(Accessor::count));
        match counts.next().flatten() {
            Some(count) if counts.all(|other| other == Some(count)) => Ok(Some(Self { count, columns })),
            _ => Err(Problem::unreadable(format!("/nodes/{node}"), "its GPU instances have no one count")),
        }
    }

    fn transform(&self, instance: usize) -> DMat4 {
        let [translation, rotation, scale] = self.columns.map(|column| column.map(|values| values.vector(instance)));
        graph::transform(
            translation.map_or(DVec3::ZERO, DVec4::truncate),
            rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
            scale.map_or(DVec3::ONE, DVec4::truncate),
        )
    }
}

struct Placer<'a> {
    document: &'a Document,
    nodes: &'a [Node],
    allowance: &'a mut Allowance,
    /// For each skin met so far, what each joint does to a vertex.
    joints: BTreeMap<usize, Vec<DMat4>>,
}

impl<'a> Placer<'a> {
    fn place(
        &mut self,
        node: usize,
        world: DMat4,
        mesh: usize,
        topology: &Topology,
        instance: Option<(usize, DMat4)>,
    ) -> Result<Part, Problem> {
        let root = &self.document.json;
        let weights = root["nodes"][node].get("weights").unwrap_or(&root["meshes"][mesh]["weights"]);
        let rigid = world * instance.map_or(DMat4::IDENTITY, |(_, offset)| offset);
        let (mut transform, mut is_skinned) = (rigid, false);
        let mut placed =
            Mesh { positions: Vec::with_capacity(topology.vertices), triangles: topology.triangles.clone() };
        for primitive in topology.primitives.iter() {
            let json = &root["meshes"][mesh]["primitives"][primitive.index];
            let stored = self.column(&json["attributes"], "POSITION", Type::Vec3, primitive)?;
            let used = primitive.used.iter().map(|&vertex| vertex as usize);
            stored.each_vector(used, |_, position| placed.positions.push(position.truncate()));
            let positions = &mut placed.positions[primitive.vertices()];
            self.morph(json, weights, primitive, positions)?;
            let applied = match self.nodes[node].skin.filter(|_| json["attributes"].has("JOINTS_0")) {
                Some(skin) => {
                    (transform, is_skinned) = (self.pose(skin, &json["attributes"], primitive, positions)?, true);
                    transform
                }
                None => {
                    positions.iter_mut().for_each(|position| *position = rigid.transform_point3(*position));
                    rigid
                }
            };
            if applied.determinant() < 0.0 {
                placed.triangles[primitive.triangles.clone()].iter_mut().for_each(|corners| corners.swap(1, 2));
            }
        }
        if !placed.positions.iter().all(|position| position.abs().cmplt(DVec3::splat(FARTHEST_M)).all()) {
            let message = format!("a vertex of mesh {mesh} is not a number, or is infinitely far away");
            return Err(Problem::unreadable(format!("/nodes/{node}"), message));
        }
        let (instance, primitives) = (instance.map(|(number, _)| number), Arc::clone(&topology.primitives));
        Ok(Part { node, instance, mesh: Arc::new(placed), primitives, transform, is_skinned })
    }

    /// An accessor with an element for each vertex of the primitive, which is about to be read.
    fn column(
        &mut self,
        owner: &Value,
        key: &str,
        shape: Type,
        primitive: &Primitive,
    ) -> Result<&'a Accessor, Problem> {
        let accessor = needed(self.document, owner, key, shape)?;
        self.allowance.spend(primitive.used.len(), size_of::<DVec3>())?;
        if primitive.used.last().is_some_and(|&last| last as usize >= accessor.count) {
            return Err(Problem::unreadable("/meshes".into(), format!("the {key} data has too few vertices")));
        }
        Ok(accessor)
    }

    fn morph(
        &mut self,
        json: &Value,
        weights: &Value,
        primitive: &Primitive,
        positions: &mut [DVec3],
    ) -> Result<(), Problem> {
        self.allowance.spend(json.list("targets").len(), size_of::<DVec3>())?;
        for (number, target) in json.list("targets").iter().enumerate() {
            let weight = weights[number].as_f64().unwrap_or(0.0);
            if weight != 0.0 && target.has("POSITION") {
                let offsets = self.column(target, "POSITION", Type::Vec3, primitive)?;
                for (position, &vertex) in positions.iter_mut().zip(&primitive.used) {
                    *position += offsets.vector(vertex as usize).truncate() * weight;
                }
            }
        }
        Ok(())
    }

    /// Moves each vertex by its joints, and returns what they did to the first.
    fn pose(
        &mut self,
        skin: usize,
        attributes: &Value,
        primitive: &Primitive,
        positions: &mut [DVec3],
    ) -> Result<DMat4, Problem> {
        let mut sets = Vec::new();
        while attributes.has(&format!("JOINTS_{}", sets.len())) {
            let mut column = |name| self.column(attributes, &format!("{name}_{}", sets.len()), Type::Vec4, primitive);
            sets.push((column("JOINTS")?, column("WEIGHTS")?));
        }
        if !self.joints.contains_key(&skin) {
            self.joints.insert(skin, self.joint_matrices(skin)?);
        }
        let mut first = None;
        for (position, &vertex) in positions.iter_mut().zip(&primitive.used) {
            let (mut blend, mut total) = (DMat4::ZERO, 0.0);
            for (joints, weights) in &sets {
                let (joints, weights) = (joints.vector(vertex as usize), weights.vector(vertex as usize));
                for slot in (0..4).filter(|&slot| weights[slot] != 0.0) {
                    let Some(matrix) = self.joints[&skin].get(joints[slot] as usize) else {
                        let message = format!("a vertex is bound to joint {}, which the skin lacks", joints[slot]);
                        return Err(Problem::unreadable(format!("/skins/{skin}"), message));
                    };
                    (blend, total) = (blend + *matrix * weights[slot], total + weights[slot]);
                }
            }
            let blend = if total == 0.0 { DMat4::IDENTITY } else { blend * total.recip() };
            *position = (blend * position.extend(1.0)).truncate();
            first.get_or_insert(blend);
        }
        Ok(first.unwrap_or(DMat4::IDENTITY))
    }

    fn joint_matrices(&self, skin: usize) -> Result<Vec<DMat4>, Problem> {
        const BINDS: &str = "inverseBindMatrices";
        let json = &self.document.json["skins"][skin];
        let binds = json.has(BINDS).then(|| needed(self.document, json, BINDS, Type::Mat4)).transpose()?;
        let joints: Vec<usize> = json.indices("joints").collect();
        if json.damaged(&["joints"]).is_some() || binds.is_some_and(|binds| binds.count < joints.len()) {
            return Err(Problem::unreadable(format!("/skins/{skin}"), "the skin lacks a joint or its bind matrix"));
        }
        let bind = |n: usize| {
            binds.map_or(DMat4::IDENTITY, |binds| {
                DMat4::from_cols_array(&std::array::from_fn(|cell| binds.raw(n, cell)))
            })
        };
        Ok(joints.iter().enumerate().map(|(n, &joint)| self.nodes[joint].world * bind(n)).collect())
    }
}
