//! The drawn vertices, laid out so that posing them thousands of times is quick.
//!
//! Vertices with the same weights form a group. A pose blends one matrix for each group, and not for each vertex.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use geometry::{DMat4, DVec3, Mesh};
use gltf::json::accessor::Type;

use super::Pose;
use super::influences::{Influence, normalize};
use crate::document::Document;
use crate::json::Json;
use crate::scene::mesh::vertex_data;
use crate::scene::place::Instances;
use crate::scene::skin::{self, JointWeight};
use crate::scene::{Model, Part, Primitive};

/// The drawn near vertices, part after part. A model with none has a point for each node in its scene.
#[derive(Debug)]
pub struct Points {
    rest: Mesh,
    parts: Vec<PartSpan>,
    /// Each point in its mesh's own space, before any morph.
    stored: Vec<DVec3>,
    group_of: Vec<u32>,
    groups: Vec<Group>,
    carriers: Vec<Carrier>,
    morphs: Vec<Morph>,
    document: Arc<Document>,
}

/// Where one part lies among the points.
#[derive(Clone, Debug)]
pub struct PartSpan {
    /// Its place in [`Model::parts`].
    pub part: usize,
    pub points: Range<usize>,
    pub triangles: Range<usize>,
}

/// A joint with its inverse bind matrix, or a node that carries a whole mesh.
#[derive(Debug)]
struct Carrier {
    /// `None` for what no pose moves.
    node: Option<usize>,
    offset: DMat4,
}

#[derive(Debug)]
struct Share {
    carrier: usize,
    weight: f64,
}

/// Points of one part that every pose moves by the same matrix.
#[derive(Debug)]
struct Group {
    /// The node that holds their mesh.
    node: usize,
    /// Empty for vertices with no weight, which stay where they are stored.
    shares: Vec<Share>,
    influences: Vec<Influence>,
    points: Vec<u32>,
}

/// The morph targets of one placed primitive.
#[derive(Debug)]
struct Morph {
    node: usize,
    first_point: usize,
    primitives: Arc<[Primitive]>,
    primitive: usize,
    /// The accessor of each target's offsets, if it moves positions.
    targets: Vec<Option<usize>>,
}

impl Points {
    /// The positions at rest, and the triangles that every pose shares.
    pub fn rest(&self) -> &Mesh {
        &self.rest
    }

    pub fn parts(&self) -> &[PartSpan] {
        &self.parts
    }

    /// The node that holds a point's mesh, or that is the point.
    pub fn node(&self, point: usize) -> usize {
        self.group(point).node
    }

    /// Heaviest first, and adding up to 1. Empty for a point that is not skinned, or has no weight.
    pub fn influences(&self, point: usize) -> &[Influence] {
        &self.group(point).influences
    }

    /// The node that does most to move a point: its heaviest joint, or else its own node.
    pub fn mover(&self, point: usize) -> usize {
        self.influences(point).first().map_or(self.node(point), |heaviest| heaviest.node)
    }

    /// For each point, the first that is in the same place in every pose.
    pub fn twins(&self) -> Vec<u32> {
        let mut is_morphed = vec![false; self.stored.len()];
        for morph in &self.morphs {
            is_morphed[morph.first_point..][..morph.primitives[morph.primitive].used.len()].fill(true);
        }
        let mut firsts = foldhash::HashMap::default();
        let mut twins: Vec<u32> = (0..self.stored.len() as u32).collect();
        for point in (0..self.stored.len()).filter(|&point| !is_morphed[point]) {
            let key = (self.group_of[point], self.stored[point].to_array().map(f64::to_bits));
            twins[point] = *firsts.entry(key).or_insert(point as u32);
        }
        twins
    }

    /// Replaces the content of `positions` with the points in a pose, numbered as at rest.
    pub fn pose(&self, pose: &Pose, positions: &mut Vec<DVec3>) {
        // Without a morph, each point is read from where it is stored, which saves a copy.
        let is_morphed = !self.morphs.is_empty();
        if is_morphed || positions.len() != self.stored.len() {
            positions.clone_from(&self.stored);
        }
        for morph in &self.morphs {
            self.apply_morph(morph, pose.weights(morph.node), positions);
        }
        let mut matrices = Vec::with_capacity(self.carriers.len());
        for carrier in &self.carriers {
            matrices.push(carrier.node.map_or(carrier.offset, |node| pose.world[node] * carrier.offset));
        }
        for group in &self.groups {
            let mut blend = if group.shares.is_empty() { DMat4::IDENTITY } else { DMat4::ZERO };
            for share in &group.shares {
                blend += matrices[share.carrier] * share.weight;
            }
            let [x, y, z, origin] =
                [blend.x_axis, blend.y_axis, blend.z_axis, blend.w_axis].map(|axis| axis.truncate());
            for &point in &group.points {
                let own = if is_morphed { positions[point as usize] } else { self.stored[point as usize] };
                positions[point as usize] = x * own.x + y * own.y + z * own.z + origin;
            }
        }
    }

    fn group(&self, point: usize) -> &Group {
        &self.groups[self.group_of[point] as usize]
    }

    fn apply_morph(&self, morph: &Morph, weights: &[f64], positions: &mut [DVec3]) {
        for (&target, &weight) in morph.targets.iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            let Some(offsets) = self.document.accessor(target) else { continue };
            let mut point = morph.first_point;
            offsets.each_vector(morph.primitives[morph.primitive].elements(), |_, offset| {
                positions[point] += offset.truncate() * weight;
                point += 1;
            });
        }
    }
}

impl Model {
    /// Build them once, and pose them for each frame.
    pub fn points(&self) -> Points {
        let points = Points {
            rest: Mesh::default(),
            parts: Vec::new(),
            stored: Vec::new(),
            group_of: Vec::new(),
            groups: Vec::new(),
            carriers: Vec::new(),
            morphs: Vec::new(),
            document: Arc::clone(&self.document),
        };
        let mut builder = Builder { model: self, points, first_carrier_of_skin: BTreeMap::new() };
        for (index, part) in self.parts.iter().enumerate() {
            if self.is_near(part) {
                builder.add_part(index, part);
            }
        }
        if builder.points.parts.is_empty() {
            builder.add_nodes();
        }
        builder.points
    }
}

/// Placing the parts has shown that their positions, skins and instances can be read.
struct Builder<'a> {
    model: &'a Model,
    points: Points,
    first_carrier_of_skin: BTreeMap<usize, usize>,
}

impl Builder<'_> {
    fn add_nodes(&mut self) {
        for (index, node) in self.model.nodes.iter().enumerate() {
            if node.in_scene {
                let group = self.add_rigid_group(index, Carrier { node: Some(index), offset: DMat4::IDENTITY });
                self.points.rest.positions.push(node.position());
                self.points.stored.push(DVec3::ZERO);
                self.join(group);
            }
        }
    }

    fn add_part(&mut self, index: usize, part: &Part) {
        let rest = &mut self.points.rest;
        let (first_point, first_triangle) = (rest.positions.len(), rest.triangles.len());
        rest.append(&part.mesh);
        let (points, triangles) = (first_point..rest.positions.len(), first_triangle..rest.triangles.len());
        self.points.parts.push(PartSpan { part: index, points, triangles });
        self.points.stored.extend(self.model.stored_positions(&part.primitives));

        for (number, primitive) in part.primitives.iter().enumerate() {
            self.add_morph(part, number, first_point + primitive.vertices().start);
            if part.is_skinned && primitive.accessor("JOINTS_0").is_some() {
                self.add_skinned(part, primitive);
                continue;
            }
            let group = self.add_rigid_group(part.node, self.rigid_carrier(part));
            for _ in primitive.vertices() {
                self.join(group);
            }
        }
    }

    fn rigid_carrier(&self, part: &Part) -> Carrier {
        if part.is_lod_repeat {
            return Carrier { node: None, offset: part.transform };
        }
        let offset = match (part.instance, Instances::read(&self.model.document, part.node)) {
            (Some(instance), Ok(Some(instances))) => instances.transform(instance),
            _ => DMat4::IDENTITY,
        };
        Carrier { node: Some(part.node), offset }
    }

    fn add_rigid_group(&mut self, node: usize, carrier: Carrier) -> usize {
        let shares = vec![Share { carrier: self.points.carriers.len(), weight: 1.0 }];
        self.points.carriers.push(carrier);
        self.points.groups.push(Group { node, shares, influences: Vec::new(), points: Vec::new() });
        self.points.groups.len() - 1
    }

    fn add_skinned(&mut self, part: &Part, primitive: &Primitive) {
        let model = self.model;
        let first_carrier = self.carriers_of_skin(model.nodes[part.node].skin.expect("the part is skinned"));
        let sets = model.weight_sets(part, primitive).expect("the weights were read when the part was placed");
        let mut group_by_weights: HashMap<Vec<(usize, u64)>, usize> = HashMap::new();
        let mut weights = Vec::new();
        for &element in &primitive.used {
            sets.read_element(element, &mut weights);
            normalize(&mut weights);
            let key = weights.iter().map(|bound| (bound.joint, bound.weight.to_bits())).collect();
            let new_group = || self.add_skinned_group(part.node, first_carrier, &weights);
            let group = *group_by_weights.entry(key).or_insert_with(new_group);
            self.join(group);
        }
    }

    /// Returns the carrier of the skin's first joint. The others follow it.
    fn carriers_of_skin(&mut self, skin: usize) -> usize {
        *self.first_carrier_of_skin.entry(skin).or_insert_with(|| {
            let first = self.points.carriers.len();
            for joint in skin::joints(&self.model.document, skin).expect("the skin was read when the part was placed") {
                self.points.carriers.push(Carrier { node: Some(joint.node), offset: joint.inverse_bind });
            }
            first
        })
    }

    fn add_skinned_group(&mut self, node: usize, first_carrier: usize, weights: &[JointWeight]) -> usize {
        let mut group = Group { node, shares: Vec::new(), influences: Vec::new(), points: Vec::new() };
        for &JointWeight { joint, weight } in weights {
            let carrier = first_carrier + joint;
            group.shares.push(Share { carrier, weight });
            if let Some(node) = self.points.carriers[carrier].node {
                group.influences.push(Influence { node, weight });
            }
        }
        self.points.groups.push(group);
        self.points.groups.len() - 1
    }

    /// Puts the next point in a group.
    fn join(&mut self, group: usize) {
        self.points.groups[group].points.push(self.points.group_of.len() as u32);
        self.points.group_of.push(group as u32);
    }

    /// A target that cannot be read has a `spec/` finding, and moves nothing here.
    fn add_morph(&mut self, part: &Part, number: usize, first_point: usize) {
        let primitive = &part.primitives[number];
        let mut targets = Vec::new();
        for target in self.model.primitive_json(part, primitive).list("targets") {
            let is_readable = vertex_data(&self.model.document, target, "POSITION", Type::Vec3, primitive).is_ok();
            targets.push(if is_readable { target.whole("POSITION") } else { None });
        }
        if !targets.is_empty() {
            let primitives = Arc::clone(&part.primitives);
            self.points.morphs.push(Morph { node: part.node, first_point, primitives, primitive: number, targets });
        }
    }
}
