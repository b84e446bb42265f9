use std::collections::BTreeSet;

use model::{Json, Model};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::measures::counts;
use crate::subject::Subject;

/// Hashes by which the models of a class are compared. Each is taken only if a rule asks for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Likeness {
    pub(super) materials: Option<String>,
    pub(super) pictures: Option<String>,
    /// Empty for a model with no triangles, which is the twin of none.
    pub(super) geometry: Option<String>,
}

impl Likeness {
    pub(crate) fn of(subject: &Subject) -> Self {
        let (Some(asked), model) = (&subject.case.rules.together, subject.model) else { return Self::default() };
        let pictures = || digest(counts::pictures(model, true).into_iter().map(|index| picture(model, index)));
        let materials = || digest(model.drawn_materials().into_iter().map(|index| material(model, index)));
        Self {
            materials: asked.same_materials.then(materials).flatten(),
            pictures: asked.same_pictures.then(pictures).flatten(),
            geometry: asked.distinct_geometry.then(|| geometry(model)),
        }
    }
}

fn digest(members: impl Iterator<Item = Option<String>>) -> Option<String> {
    let members: BTreeSet<String> = members.collect::<Option<_>>()?;
    Some(blake3::hash(members.into_iter().collect::<Vec<_>>().join("\n").as_bytes()).to_string())
}

fn picture(model: &Model, index: usize) -> Option<String> {
    model.pictures()[index].hash().map(|hash| hash.to_string())
}

/// Its values with defaults filled in, and each texture as its pictures' hashes.
fn material(model: &Model, index: Option<usize>) -> Option<String> {
    let Some(index) = index else { return Some(String::new()) };
    let (json, material) = (&model.json()["materials"][index], &model.materials[index]);
    let mut text = format!(
        "{:?}",
        (
            material.alpha,
            material.double_sided,
            material.color,
            material.roughness,
            material.metallic,
            material.emission
        )
    );
    for binding in &material.bindings {
        let pictures: Vec<String> =
            binding.pictures.iter().map(|&index| picture(model, index)).collect::<Option<_>>()?;
        let strength = json
            .pointer(&binding.pointer)
            .and_then(|slot| slot.number("scale").or(slot.number("strength")))
            .unwrap_or(1.0);
        text += &format!(
            "{:?}",
            (&binding.pointer, pictures, binding.uv_set, binding.transform, binding.wrap, strength as f32)
        );
    }
    for (name, extension) in json["extensions"].entries() {
        let factors =
            extension.entries().filter(|(_, value)| !value.is_object()).map(|(key, value)| (key, numbers(value)));
        text += &format!("{name}{:?}", factors.collect::<Vec<_>>());
    }
    Some(text)
}

fn numbers(value: &Value) -> Vec<f32> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_f64)
        .map(|number| number as f32)
        .collect()
}

fn geometry(model: &Model) -> String {
    let snapped = model
        .near()
        .flat_map(|part| part.mesh.iter())
        .map(|one| one.map(|corner| corner.to_array().map(|x| (x * 1e4).round() as i64)));
    let mut triangles: Vec<[[i64; 3]; 3]> = snapped.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect();
    triangles.sort_unstable();
    let bytes: Vec<u8> = triangles.iter().flatten().flatten().flat_map(|x| x.to_le_bytes()).collect();
    if bytes.is_empty() { String::new() } else { blake3::hash(&bytes).to_string() }
}
