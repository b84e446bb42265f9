//! Which extensions an edit can see through.

use std::collections::{BTreeMap, BTreeSet};

use model::Json;
use serde_json::{Value, json};

use crate::json::JsonMut;

pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";
pub(crate) const MESHOPT: &str = "EXT_meshopt_compression";
pub(crate) const ANY_MESHOPT: [&str; 2] = [MESHOPT, "KHR_meshopt_compression"];
pub(crate) const QUANTIZATION: &str = "KHR_mesh_quantization";
pub(crate) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(crate) const LOD: &str = "MSFT_lod";
pub(crate) const POINTER: &str = "KHR_animation_pointer";
pub(crate) use model::extensions::{LIGHTS, VARIANTS};

/// The reader accepts these, but they hold indices that [`super::references`] does not list.
const OPAQUE: &[&str] = &[
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_gaussian_splatting",
    "KHR_interactivity",
];

fn is_understood(name: &str) -> bool {
    model::extensions::KNOWN.contains(&name) && !OPAQUE.contains(&name)
}

/// The first extension on an object whose meaning is not known.
pub(crate) fn unknown_on(object: &Value) -> Option<&str> {
    object["extensions"].entries().map(|(name, _)| name).find(|name| !is_understood(name))
}

/// Visits each extension object in the document. `extras` are the user's own, whatever their keys.
fn visit<'a>(value: &'a Value, found: &mut impl FnMut(&'a str, &'a Value)) {
    for item in value.as_array().into_iter().flatten() {
        visit(item, found);
    }
    for (key, member) in value.entries().filter(|(key, _)| *key != "extras") {
        if key == "extensions" {
            member.entries().for_each(|(name, body)| found(name, body));
        }
        visit(member, found);
    }
}

pub(crate) fn present(root: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    visit(root, &mut |name, _| {
        if !names.contains(name) {
            names.insert(name.to_owned());
        }
    });
    names
}

/// Each whole number that an unknown extension holds, with that extension's name. Any of them may be an index.
pub(super) fn possible_indices(root: &Value) -> BTreeMap<usize, String> {
    let mut held = BTreeMap::new();
    visit(root, &mut |name, body| {
        if !is_understood(name) {
            whole_numbers(body, &mut |number| {
                held.entry(number).or_insert_with(|| name.to_owned());
            });
        }
    });
    held
}

fn whole_numbers(value: &Value, found: &mut impl FnMut(usize)) {
    match value {
        Value::Number(_) => value.as_index().into_iter().for_each(found),
        // A JSON pointer, such as `/nodes/3/scale`.
        Value::String(text) if text.starts_with(['/', '#']) => {
            text.split('/').filter_map(|step| step.parse().ok()).for_each(found);
        }
        Value::Array(items) => items.iter().for_each(|item| whole_numbers(item, found)),
        Value::Object(members) => {
            for (key, member) in members {
                key.parse().into_iter().for_each(&mut *found);
                whole_numbers(member, found);
            }
        }
        _ => {}
    }
}

pub(crate) fn declare(root: &mut Value, key: &str, name: &str) {
    if !root.list(key).iter().any(|listed| listed == name) {
        root.push_item(key, json!(name));
    }
}

pub(crate) fn require(root: &mut Value, name: &str) {
    declare(root, "extensionsUsed", name);
    declare(root, "extensionsRequired", name);
}

pub(crate) fn undeclare(root: &mut Value, name: &str) {
    for key in ["extensionsUsed", "extensionsRequired"] {
        root.retain_items(key, |listed| listed != name);
    }
}

/// Stops declaring the extensions that the edits removed the last use of.
pub(super) fn undeclare_removed(old: &Value, new: &mut Value) {
    for name in present(old).difference(&present(new)) {
        undeclare(new, name);
    }
}
