//! The `blocks` recipe: a model from boxes, cylinders and spheres.

mod material;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DMat4, DQuat, DVec3};
use model::write::{Vertices, Writer};
use schemars::JsonSchema;
use serde::Deserialize;

use self::material::Material;
use self::shape::{Shape, turn};
use crate::noise::Rng;
use crate::parameters::{Signed, vector};
use crate::recipe::{Diagnostic, Files, Order, Recipe};

/// These bound the time and memory of a build.
const MAX_TRIANGLES: usize = 5_000_000;
const MAX_JOINTS: usize = 256;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Blocks {
    /// The model's shapes.
    shapes: Vec<Shape>,
    /// Materials by name. Only those that a shape uses are written.
    #[serde(default)]
    materials: BTreeMap<String, Material>,
    /// The material of shapes that name none.
    material: Option<String>,
    /// The joints of a skin, each after its parent.
    #[serde(default)]
    joints: Vec<Joint>,
    /// Chooses the jitter.
    #[serde(default)]
    seed: u64,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Joint {
    name: String,
    /// An earlier joint. Only the first has none.
    parent: Option<String>,
    /// Where it is at rest, in the model's space.
    at: [Signed; 3],
    /// The pose: degrees about X, then Y, then Z.
    #[serde(default)]
    turn: [Signed; 3],
    /// The pose: how far it is moved.
    #[serde(default)]
    shift: [Signed; 3],
}

/// The vertices of one node, by the name of their material.
type Primitives<'a> = BTreeMap<Option<&'a String>, Vertices>;

impl Blocks {
    fn joint(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// Shapes that are not drawn get no material.
    fn material_of<'a>(&'a self, shape: &'a Shape) -> Option<&'a String> {
        shape.material.as_ref().or(self.material.as_ref()).filter(|name| !name.is_empty())
    }

    /// Each joint's node and its place at rest.
    fn write_joints(&self, writer: &mut Writer) -> Vec<(usize, DMat4)> {
        let mut written: Vec<(usize, DMat4)> = Vec::new();
        for joint in &self.joints {
            let parent = joint.parent.as_deref().and_then(|name| self.joint(name));
            let node = writer.node(&joint.name, None, parent.map(|parent| written[parent].0));
            let from = parent.map_or(DVec3::ZERO, |parent| vector(self.joints[parent].at));
            let rotation: DQuat = turn(joint.turn);
            writer.place(node, vector(joint.at) - from + vector(joint.shift), rotation, DVec3::ONE);
            written.push((node, DMat4::from_translation(vector(joint.at))));
        }
        written
    }

    fn joint_errors(&self) -> Vec<Diagnostic> {
        if self.joints.len() > MAX_JOINTS {
            return vec![Diagnostic::new("joints", format!("there are more than {MAX_JOINTS} joints"))];
        }
        let mut errors = Vec::new();
        for (index, joint) in self.joints.iter().enumerate() {
            let is_in_order = match &joint.parent {
                Some(name) => self.joint(name).is_some_and(|parent| parent < index),
                None => index == 0,
            };
            if !is_in_order {
                let message = "each joint but the first needs an earlier one as its parent";
                errors.push(Diagnostic::new(format!("joints.{index}.parent"), message));
            }
        }
        errors
    }

    fn shape_errors(&self, shape: &Shape, skinned_nodes: &BTreeSet<&Option<String>>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        if !shape.has_one_kind() {
            errors.push(Diagnostic::new("", "a shape is one of `box`, `cylinder` and `sphere`"));
        }
        if let Some(name) = self.material_of(shape)
            && !self.materials.contains_key(name)
        {
            errors.push(Diagnostic::new("material", format!("there is no material `{name}`")));
        }
        match &shape.joint {
            Some(name) if self.joint(name).is_none() => {
                errors.push(Diagnostic::new("joint", format!("there is no joint `{name}`")));
            }
            None if skinned_nodes.contains(&shape.node) => {
                errors.push(Diagnostic::new("", "other shapes of its node have a joint, so it needs one too"));
            }
            _ => {}
        }
        errors
    }

    /// The shapes, joined by node and by material.
    fn nodes<'a>(&'a self, default_name: &'a str) -> BTreeMap<&'a str, Primitives<'a>> {
        let mut nodes: BTreeMap<&str, Primitives> = BTreeMap::new();
        for (index, shape) in self.shapes.iter().enumerate() {
            let material = self.material_of(shape);
            let tile = material.and_then(|name| self.materials[name].tile());
            let mesh = shape.mesh(&mut Rng::new(self.seed, "shape", index));
            let mut vertices = Vertices::shaded(&mesh, shape.crease(), tile);
            if let Some(joint) = shape.joint.as_deref().and_then(|name| self.joint(name)) {
                vertices.joints = vec![joint as u8; vertices.normals.len()];
            }
            let node = nodes.entry(shape.node.as_deref().unwrap_or(default_name)).or_default();
            node.entry(material).or_default().append(&vertices);
        }
        nodes
    }
}

impl Recipe for Blocks {
    fn revision(&self) -> u32 {
        1
    }

    fn errors(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        if self.shapes.is_empty() {
            errors.push(Diagnostic::new("shapes", "there are no shapes"));
        }
        errors.extend(self.joint_errors());
        let skinned_nodes = self.shapes.iter().filter(|shape| shape.joint.is_some()).map(|shape| &shape.node).collect();
        for (index, shape) in self.shapes.iter().enumerate() {
            for error in self.shape_errors(shape, &skinned_nodes) {
                errors.push(error.under(&format!("shapes.{index}")));
            }
        }
        errors
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let triangles: usize = self.shapes.iter().map(Shape::triangles).sum();
        if triangles > MAX_TRIANGLES {
            return Err(format!(
                "its shapes have {triangles} triangles, and `blocks` makes at most {MAX_TRIANGLES}: lower a `count` or `sides`"
            ));
        }
        let mut writer = Writer::default();
        let mut files = Files::new();
        let mut materials: BTreeMap<&String, usize> = BTreeMap::new();
        let joints = self.write_joints(&mut writer);
        let stem = order.file_name.split('.').next().unwrap_or_default();
        for (name, by_material) in &self.nodes(stem) {
            let mut primitives = Vec::new();
            for (material, vertices) in by_material {
                let index = material.map(|name| {
                    *materials.entry(name).or_insert_with(|| self.materials[name].write(name, &mut writer, &mut files))
                });
                primitives.push((vertices, index));
            }
            let mesh = writer.mesh(name, primitives);
            let node = writer.node(name, Some(mesh), None);
            if by_material.values().any(|vertices| !vertices.joints.is_empty()) {
                writer.skin(node, &joints);
            }
        }
        files.insert(order.file_name.into(), writer.finish());
        Ok(files)
    }
}
