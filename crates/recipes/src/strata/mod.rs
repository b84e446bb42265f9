//! The `strata` recipe: a model from parts that are made of layers.

mod mesh;
mod options;
#[cfg(test)]
mod tests;
mod textures;

use std::collections::BTreeMap;

use geometry::{DQuat, DVec3, EulerRot};
use model::write::Writer;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use self::options::{Substance, WrittenPart};
use crate::parameters::{Count, vector};
use crate::recipe::{Diagnostic, Files, Order, Recipe};

const MAX_PARTS: usize = 256;
const CLAMP_TO_EDGE: u32 = 33071;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Strata {
    /// The model's parts. Each is a node that stores its StrataMap.
    parts: Vec<WrittenPart>,
    /// Materials by name. The name of a kind that needs no other key is a material already.
    #[serde(default)]
    materials: BTreeMap<String, Substance>,
    /// The side of each texture in pixels. The default is 64.
    picture_size: Option<Count<32, 1024>>,
    /// Chooses the bumps and the mottling.
    #[serde(default)]
    seed: u64,
}

impl Strata {
    fn position(&self, name: &str) -> Option<usize> {
        self.parts.iter().position(|part| part.name == name)
    }
}

impl Recipe for Strata {
    fn revision(&self) -> u32 {
        1
    }

    fn errors(&self) -> Vec<Diagnostic> {
        if !(1..=MAX_PARTS).contains(&self.parts.len()) {
            return vec![Diagnostic::new("parts", format!("a model has from 1 to {MAX_PARTS} parts"))];
        }
        let mut errors = Vec::new();
        for (name, substance) in &self.materials {
            if let Err(error) = substance.kind() {
                errors.push(error.under(&format!("materials.{name}")));
            }
        }
        for (index, part) in self.parts.iter().enumerate() {
            let mut own = part.errors(&self.materials);
            if self.position(&part.name) != Some(index) {
                own.push(Diagnostic::new("name", format!("there are two parts called `{}`", part.name)));
            }
            if let Some(name) = &part.parent
                && self.position(name).is_none_or(|parent| parent >= index)
            {
                own.push(Diagnostic::new("parent", format!("there is no earlier part `{name}`")));
            }
            errors.extend(own.into_iter().map(|error| error.under(&format!("parts.{index}"))));
        }
        errors
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let (mut writer, mut stored) = (Writer::default(), Vec::new());
        let mut painter = textures::Painter::new(self.picture_size.map_or(64, |size| size.0), self.seed);
        for written in &self.parts {
            let part = written.part(&self.materials, self.seed).map_err(|why| format!("{}: {why}", written.name))?;
            let [surface, cut] = mesh::of(&part);
            let mut primitives = vec![(&surface, Some(painter.surface(&written.name, &part, &mut writer)))];
            if !cut.mesh.triangles.is_empty() {
                primitives.push((&cut, Some(painter.cut(&written.name, &part, &mut writer))));
            }
            let mesh = writer.mesh(&written.name, primitives);
            // Nodes are numbered as the parts are.
            let parent = written.parent.as_deref().and_then(|name| self.position(name));
            let node = writer.node(&written.name, Some(mesh), parent);
            let [x, y, z] = written.turn.map(|angle| angle.0.to_radians());
            writer.place(node, vector(written.at), DQuat::from_euler(EulerRot::ZYX, z, y, x), DVec3::ONE);
            stored.push((node, part));
        }
        let bytes = writer.finish_with(|document| {
            // A texture covers its part once, and must not bleed round from the far edge.
            document["samplers"] = json!([{ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }]);
            for texture in document["textures"].as_array_mut().into_iter().flatten() {
                texture["sampler"] = json!(0);
            }
            for (node, part) in stored {
                document["nodes"][node]["extras"] = json!({ strata::KEY: part });
            }
        });
        Ok([(order.file_name.into(), bytes)].into())
    }
}
