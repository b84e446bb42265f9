use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use model::{Binding, Json, Model};
use serde_json::{Value, json};

use super::change::{Change, Kind};
use super::pairs::{NEW, OLD, Pairs};
use super::textures::Textures;
use crate::document::extensions::LOD;

/// Well under one step of an 8-bit colour.
const SAME_FACTOR: f64 = 1e-4;
const NEAREST_FILTER: usize = 9728;

pub(super) struct Materials<'a> {
    models: [&'a Model; 2],
    textures: &'a Textures<'a>,
    pairs: Pairs,
    /// The answers of [`Self::is_same_one`], which is asked for every triangle.
    known: RefCell<BTreeMap<[Option<usize>; 2], bool>>,
}

pub(super) fn compare<'a>(models: [&'a Model; 2], textures: &'a Textures<'a>) -> Materials<'a> {
    let mut materials = Materials { models, textures, pairs: Pairs::default(), known: RefCell::default() };
    let name = |side: usize, index: usize| models[side].materials[index].name.as_str();
    let is_alike = |old, new| materials.differences([Some(old), Some(new)]).is_empty();
    let mut pairs = Pairs::new(models.map(|model| model.possible_materials().into_iter().flatten().collect()));
    pairs.pair_where(|old, new| name(OLD, old) == name(NEW, new) && is_alike(old, new));
    // A second copy under the same name is a matter of encoding, as is an unnamed copy of the default.
    let Pairs { paired, left: [old_left, new_left] } = &mut pairs;
    old_left.retain(|&old| !paired.values().any(|&new| name(OLD, old) == name(NEW, new) && is_alike(old, new)));
    new_left.retain(|&new| !paired.keys().any(|&old| name(OLD, old) == name(NEW, new) && is_alike(old, new)));
    pairs.pair_by(|side, index| Some(name(side, index)));
    pairs.pair_where(is_alike);
    pairs.left[OLD].retain(|&old| !name(OLD, old).is_empty() || !materials.differences([Some(old), None]).is_empty());
    pairs.left[NEW].retain(|&new| !name(NEW, new).is_empty() || !materials.differences([None, Some(new)]).is_empty());
    materials.pairs = pairs;
    materials
}

impl Materials<'_> {
    /// Whether a triangle that had the one and has the other still has the same material, changed or not.
    pub(super) fn is_same_one(&self, both: [Option<usize>; 2]) -> bool {
        *self.known.borrow_mut().entry(both).or_insert_with(|| {
            let name = |side: usize| both[side].map_or("", |index| &self.models[side].materials[index].name);
            let is_paired =
                both[NEW].is_some() && both[OLD].and_then(|old| self.pairs.paired.get(&old).copied()) == both[NEW];
            is_paired || (name(OLD) == name(NEW) && self.differences(both).is_empty())
        })
    }

    /// A packer undoes its rounding of UVs with a texture transform, so that counts only if some surface changed.
    pub(super) fn changes(&self, has_changed_surface: bool) -> Vec<Change> {
        let name = |side: usize, index: usize| self.models[side].materials[index].name.as_str();
        let mut changes = self.pairs.changes(|_, _| Kind::Material, name);
        for (&old, &new) in &self.pairs.paired {
            let mut parts = self.differences([Some(old), Some(new)]);
            for before in &self.models[OLD].materials[old].bindings {
                let after = self.models[NEW].materials[new].binding(&before.slot);
                if has_changed_surface
                    && after.is_some_and(|after| !after.transform.abs_diff_eq(before.transform, 1e-5))
                {
                    parts.insert(before.slot.clone());
                }
            }
            if !parts.is_empty() {
                changes.push(Change::changed(Kind::Material, name(NEW, new), Vec::from_iter(parts).join(", ")));
            }
        }
        changes
    }

    /// The keys in which two materials differ.
    fn differences(&self, both: [Option<usize>; 2]) -> BTreeSet<String> {
        let [old, new] = [OLD, NEW].map(|side| {
            let mut found = BTreeMap::new();
            if let Some(index) = both[side] {
                settings(&self.models[side].json()["materials"][index], "", &mut found);
            }
            if found.get("/alphaMode").is_none_or(|mode| **mode != "MASK") {
                found.remove("/alphaCutoff");
            }
            found
        });
        let mut keys = BTreeSet::new();
        for path in old.keys().chain(new.keys()) {
            let key = path.rsplit('/').next().unwrap_or_default();
            let default = default_of(key);
            if !is_close(old.get(path).unwrap_or(&&default), new.get(path).unwrap_or(&&default)) {
                keys.insert(key.escape_debug().to_string());
            }
        }
        let bindings =
            [OLD, NEW].map(|side| both[side].map_or(&[][..], |index| &self.models[side].materials[index].bindings));
        for slot in bindings.into_iter().flatten().map(|binding| &binding.slot) {
            let [old, new] = [OLD, NEW].map(|side| {
                let binding = bindings[side].iter().find(|binding| binding.slot == *slot)?;
                Some((*binding.pictures.first()?, (binding.wrap, is_blocky(self.models[side], both[side]?, binding))))
            });
            let is_same = match (old, new) {
                (Some((old, old_sampler)), Some((new, new_sampler))) => {
                    old_sampler == new_sampler && self.textures.is_same_one(old, new)
                }
                _ => old.is_none() && new.is_none(),
            };
            if !is_same {
                keys.insert(slot.escape_debug().to_string());
            }
        }
        keys
    }
}

fn is_blocky(model: &Model, material: usize, binding: &Binding) -> bool {
    let root = model.json();
    let texture = root["materials"][material].pointer(&binding.pointer).and_then(|slot| slot.whole("index"));
    let sampler = texture.and_then(|texture| root["textures"][texture].whole("sampler"));
    sampler.and_then(|sampler| root["samplers"][sampler].whole("magFilter")) == Some(NEAREST_FILTER)
}

/// Each value that sets the look, by its path. Which texture a slot has, and where it lies, is compared elsewhere.
fn settings<'a>(object: &'a Value, path: &str, found: &mut BTreeMap<String, &'a Value>) {
    for (key, value) in object.entries() {
        let is_elsewhere = path.ends_with("Texture") && ["index", "texCoord", "extensions"].contains(&key);
        if is_elsewhere || ["name", "extras", LOD].contains(&key) {
            continue;
        }
        // These two change the whole model of shading by being there.
        if !value.is_object() || ["KHR_materials_unlit", "KHR_materials_pbrSpecularGlossiness"].contains(&key) {
            found.insert(format!("{path}/{key}"), if value.is_object() { &Value::Bool(true) } else { value });
        }
        settings(value, &format!("{path}/{key}"), found);
    }
}

fn default_of(key: &str) -> Value {
    match key {
        "alphaMode" => json!("OPAQUE"),
        "alphaCutoff" => json!(0.5),
        "doubleSided" => json!(false),
        "ior" => json!(1.5),
        "baseColorFactor" | "diffuseFactor" => json!([1, 1, 1, 1]),
        "specularColorFactor" | "attenuationColor" => json!([1, 1, 1]),
        "emissiveFactor" | "sheenColorFactor" => json!([0, 0, 0]),
        "metallicFactor" | "roughnessFactor" | "scale" | "strength" | "emissiveStrength" | "specularFactor"
        | "glossinessFactor" => json!(1),
        "clearcoatFactor"
        | "clearcoatRoughnessFactor"
        | "transmissionFactor"
        | "thicknessFactor"
        | "sheenRoughnessFactor"
        | "iridescenceFactor"
        | "anisotropyStrength"
        | "anisotropyRotation" => json!(0),
        _ => Value::Null,
    }
}

/// Equal, but for the rounding of numbers.
pub(super) fn is_close(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b)),
        (Value::Object(first), Value::Object(second)) => {
            first.keys().chain(second.keys()).all(|key| key == "name" || key == "extras" || is_close(&a[key], &b[key]))
        }
        _ => a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() <= SAME_FACTOR * a.abs().max(1.0)),
    }
}
