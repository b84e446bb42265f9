//! The `room` recipe: hosts and their layers, assembled into one scene.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DQuat, DVec3};
use model::write::{Finish, Vertices, Writer};
use model::{Binding, Model};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Files, Order, Recipe};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Room {
    /// The name of a `[[room]]`.
    room: String,
    #[serde(skip)]
    standing: Vec<Standing>,
}

/// One model in its place.
#[derive(Debug)]
pub struct Standing {
    pub name: String,
    pub file: String,
    pub position: [f64; 3],
    pub quarter_turns: usize,
}

impl Room {
    pub fn new(room: &str, standing: Vec<Standing>) -> Self {
        Self { room: room.into(), standing }
    }
}

impl Recipe for Room {
    fn revision(&self) -> u32 {
        1
    }

    fn room(&self) -> Option<&str> {
        Some(&self.room)
    }

    fn inputs(&self) -> Vec<String> {
        self.standing.iter().map(|one| one.file.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let mut copier = Copier::default();
        let meshes: BTreeMap<&str, Option<usize>> =
            order.models.iter().map(|(file, model)| (*file, copier.mesh(file, model))).collect();
        for one in &self.standing {
            let node = copier.writer.node(&one.name, meshes[one.file.as_str()], None);
            let turn = DQuat::from_rotation_y(one.quarter_turns as f64 * std::f64::consts::FRAC_PI_2);
            copier.writer.place(node, one.position.into(), turn, DVec3::ONE);
        }
        Ok([(order.file_name.into(), copier.writer.finish())].into())
    }
}

/// Copies models' near geometry, and stores each picture and material once.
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
        for (part, primitive) in
            model.near().flat_map(|part| part.primitives.iter().map(move |primitive| (part, primitive)))
        {
            let mut vertices = Vertices::of(model, part, primitive);
            let finish = model.material(primitive).map(|material| {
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
            });
            if finish.as_ref().is_some_and(|finish| finish.normal_picture.is_some()) {
                vertices = vertices.with_tangents();
            }
            let material = finish.map(|finish| {
                *self.materials.entry(format!("{finish:?}")).or_insert_with(|| self.writer.material(&finish))
            });
            primitives.push((vertices, material));
        }
        (!primitives.is_empty())
            .then(|| self.writer.mesh(file, primitives.iter().map(|(vertices, material)| (vertices, *material))))
    }
}
