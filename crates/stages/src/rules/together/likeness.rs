use std::collections::BTreeSet;

use model::{Binding, Json, Material, Model};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Together;
use crate::subject::contents;

/// Hashes by which the models of a class are compared. Each is taken only if a rule asks for it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Likeness {
    pub(super) materials: Option<String>,
    pub(super) pictures: Option<String>,
    /// Empty for a model with no triangles, which is the twin of none.
    pub(super) geometry: Option<String>,
}

impl Likeness {
    pub(crate) fn of(model: &Model, asked: &Together) -> Self {
        let mut likeness = Self::default();
        if asked.same_materials {
            likeness.materials = digest(model.possible_materials().into_iter().map(|index| material(model, index)));
        }
        if asked.same_pictures {
            likeness.pictures = digest(contents::pictures(model, true).into_iter().map(|index| picture(model, index)));
        }
        if asked.distinct_geometry {
            likeness.geometry = Some(geometry(model));
        }
        likeness
    }
}

/// Of a set, in any order. `None` if a member is not known.
fn digest(members: impl Iterator<Item = Option<String>>) -> Option<String> {
    let members: BTreeSet<String> = members.collect::<Option<_>>()?;
    Some(blake3::hash(members.into_iter().collect::<Vec<_>>().join("\n").as_bytes()).to_string())
}

fn picture(model: &Model, index: usize) -> Option<String> {
    model.pictures()[index].hash().map(|hash| hash.to_string())
}

/// Its values with defaults filled in, and each texture as the hashes of its encodings.
fn material(model: &Model, index: Option<usize>) -> Option<String> {
    let Some(index) = index else { return Some(String::new()) };
    let json = &model.json()["materials"][index];
    let Material { alpha, double_sided, color, roughness, metallic, emission, bindings, .. } = &model.materials[index];
    let mut text = format!("{alpha:?} {double_sided} {color} {roughness} {metallic} {emission}");
    for Binding { pointer, pictures, uv_set, transform, wrap, .. } in bindings {
        let hashes: Vec<String> = pictures.iter().map(|&index| picture(model, index)).collect::<Option<_>>()?;
        let slot = json.pointer(pointer);
        let strength = slot.and_then(|slot| slot.number("scale").or(slot.number("strength"))).unwrap_or(1.0) as f32;
        text += &format!(" {pointer:?} {hashes:?} {uv_set} {transform} {wrap:?} {strength}");
    }
    for (name, extension) in json["extensions"].entries() {
        text += &format!(" {name:?}");
        for (key, value) in extension.entries().filter(|(_, value)| !value.is_object()) {
            text += &format!(" {key:?} {:?}", numbers(value));
        }
    }
    Some(text)
}

/// Of a number, or of a list of them.
fn numbers(value: &Value) -> Vec<f32> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_f64).map(|number| number as f32).collect()
}

fn geometry(model: &Model) -> String {
    const STEPS_PER_METRE: f64 = 1e4;
    let mut triangles: Vec<[[i64; 3]; 3]> = Vec::new();
    for one in model.near().flat_map(|part| part.mesh.iter()) {
        let [a, b, c] = one.map(|corner| corner.to_array().map(|x| (x * STEPS_PER_METRE).round() as i64));
        // The same triangle may start at any corner.
        triangles.push([a, b, c].min([b, c, a]).min([c, a, b]));
    }
    triangles.sort_unstable();
    let bytes: Vec<u8> = triangles.iter().flatten().flatten().flat_map(|x| x.to_le_bytes()).collect();
    if bytes.is_empty() { String::new() } else { blake3::hash(&bytes).to_string() }
}
