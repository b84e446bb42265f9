//! The `room` recipe: hosts and their layers, assembled into one scene.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DQuat, DVec3};
use model::write::{Finish, Vertices, Writer};
use model::{Binding, Material, Model};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::recipe::{Files, Order, Recipe};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoomScene {
    /// The name of a `[[room]]`.
    room: String,
    #[serde(skip)]
    instances: Vec<Instance>,
}

/// One model in its place.
#[derive(Debug)]
pub struct Instance {
    pub name: String,
    pub file: String,
    pub position: [f64; 3],
    pub quarter_turns: usize,
}

impl RoomScene {
    pub fn new(room: &str, instances: Vec<Instance>) -> Self {
        Self { room: room.into(), instances }
    }
}

impl Recipe for RoomScene {
    fn revision(&self) -> u32 {
        1
    }

    fn room(&self) -> Option<&str> {
        Some(&self.room)
    }

    fn inputs(&self) -> Vec<String> {
        self.instances.iter().map(|one| one.file.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let mut copier = Copier::default();
        let meshes: BTreeMap<&str, Option<usize>> =
            order.models.iter().map(|(file, model)| (*file, copier.mesh(file, model))).collect();
        for one in &self.instances {
            let node = copier.writer.node(&one.name, meshes[one.file.as_str()], None);
            let turn = DQuat::from_rotation_y(one.quarter_turns as f64 * std::f64::consts::FRAC_PI_2);
            copier.writer.place(node, one.position.into(), turn, DVec3::ONE);
        }
        Ok([(order.file_name.into(), copier.writer.finish())].into())
    }
}

/// Copies models' near geometry, and stores each texture and material once.
#[derive(Default)]
struct Copier {
    writer: Writer,
    textures: BTreeMap<[u8; 32], usize>,
    materials: BTreeMap<String, usize>,
}

impl Copier {
    /// Core glTF has only PNG and JPEG, so another format is written again.
    fn texture(&mut self, model: &Model, binding: Option<&Binding>) -> Option<usize> {
        let picture = &model.pictures()[*binding?.pictures.last()?];
        let hash = *picture.hash()?.as_bytes();
        if !self.textures.contains_key(&hash) {
            let is_core = matches!(picture.format, Some(model::Format::Png | model::Format::Jpeg));
            let bytes = if is_core { picture.bytes()?.to_vec() } else { model::write::png(picture.pixels().ok()?) };
            self.textures.insert(hash, self.writer.embed(&format!("picture {}", self.textures.len()), &bytes));
        }
        Some(self.textures[&hash])
    }

    fn mesh(&mut self, file: &str, model: &Model) -> Option<usize> {
        let mut primitives = Vec::new();
        for part in model.near() {
            for primitive in part.primitives.iter() {
                let mut vertices = Vertices::of(model, part, primitive);
                let mut material = None;
                if let Some(source) = model.material(primitive) {
                    let finish = self.finish(model, source, &vertices);
                    if finish.normal_picture.is_some() {
                        vertices = vertices.with_tangents();
                    }
                    let known = self.materials.entry(format!("{finish:?}"));
                    material = Some(*known.or_insert_with(|| self.writer.material(&finish)));
                }
                primitives.push((vertices, material));
            }
        }
        if primitives.is_empty() {
            return None;
        }
        Some(self.writer.mesh(file, primitives.iter().map(|(vertices, material)| (vertices, *material))))
    }

    /// A mesh with no UVs gets no textures.
    fn finish(&mut self, model: &Model, material: &Material, vertices: &Vertices) -> Finish {
        let mut texture = |binding| self.texture(model, binding).filter(|_| !vertices.uvs.is_empty());
        Finish {
            color: material.color.to_array().map(|value| value as f32),
            roughness: material.roughness as f32,
            metallic: material.metallic as f32,
            alpha: material.alpha,
            double_sided: material.double_sided,
            color_picture: texture(material.base_color()),
            normal_picture: texture(material.binding("normalTexture")),
            roughness_picture: texture(material.binding("metallicRoughnessTexture")),
            ..Finish::named(&material.name)
        }
    }
}
