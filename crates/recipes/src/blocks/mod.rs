//! The `blocks` recipe: a model from boxes, cylinders and spheres.

mod finish;
mod shape;

use std::collections::BTreeMap;

use geometry::{DMat4, DQuat, DVec3};
use model::write::{Vertices, Writer};
use schemars::JsonSchema;
use serde::Deserialize;

use self::finish::Material;
use self::shape::{Shape, turn};
use crate::noise::Chance;
use crate::parameters::{Signed, vector};
use crate::{Files, Order, Recipe};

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
}

impl Recipe for Blocks {
    fn revision(&self) -> u32 {
        1
    }

    fn mistakes(&self) -> Vec<(String, String)> {
        let mut mistakes = Vec::new();
        if self.shapes.is_empty() {
            mistakes.push(("shapes".into(), "there are no shapes".into()));
        }
        if self.joints.len() > 256 {
            mistakes.push(("joints".into(), "there are more than 256 joints".into()));
        }
        for (index, joint) in self.joints.iter().enumerate() {
            if joint.parent.as_deref().map_or(index > 0, |name| self.joint(name).is_none_or(|parent| parent >= index)) {
                mistakes.push((
                    format!("joints.{index}.parent"),
                    "each joint but the first needs an earlier one as its parent".into(),
                ));
            }
        }
        for (index, shape) in self.shapes.iter().enumerate() {
            let mut blame = |key: &str, message: String| mistakes.push((format!("shapes.{index}.{key}"), message));
            shape.mistake().into_iter().for_each(|message| blame("", message.into()));
            self.material_of(shape)
                .filter(|name| !self.materials.contains_key(*name))
                .into_iter()
                .for_each(|name| blame("material", format!("there is no material `{name}`")));
            shape
                .joint
                .iter()
                .filter(|name| self.joint(name).is_none())
                .for_each(|name| blame("joint", format!("there is no joint `{name}`")));
            if self.shapes.iter().any(|other| other.node == shape.node && other.joint.is_some())
                && shape.joint.is_none()
            {
                blame("", "other shapes of its node have a joint, so it needs one too".into());
            }
        }
        mistakes
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let stem = order.file_name.split('.').next().unwrap_or_default();
        let mut nodes: BTreeMap<&str, BTreeMap<Option<&String>, Vertices>> = BTreeMap::new();
        for (index, shape) in self.shapes.iter().enumerate() {
            let material = self.material_of(shape);
            let tile = material.and_then(|name| self.materials[name].tile());
            let mut vertices =
                Vertices::shaded(&shape.mesh(&mut Chance::new(self.seed, "shape", index)), shape.crease(), tile);
            if let Some(joint) = shape.joint.as_deref().and_then(|name| self.joint(name)) {
                vertices.joints = vec![joint as u8; vertices.normals.len()];
            }
            nodes
                .entry(shape.node.as_deref().unwrap_or(stem))
                .or_default()
                .entry(material)
                .or_default()
                .append(&vertices);
        }
        let (mut writer, mut files, mut written) = (Writer::default(), Files::new(), BTreeMap::new());
        let joints = self.write_joints(&mut writer);
        for (name, primitives) in &nodes {
            let mut material = |name: &String| {
                *written
                    .entry(name.clone())
                    .or_insert_with(|| self.materials[name].write(name, &mut writer, &mut files))
            };
            let primitives: Vec<_> =
                primitives.iter().map(|(name, vertices)| (vertices, name.map(&mut material))).collect();
            let mesh = writer.mesh(name, primitives.iter().copied());
            let node = writer.node(name, Some(mesh), None);
            if primitives.iter().any(|(vertices, _)| !vertices.joints.is_empty()) {
                writer.skin(node, &joints);
            }
        }
        files.insert(order.file_name.into(), writer.finish());
        Ok(files)
    }
}
