//! Where two models differ, in a model's own terms.

use serde_json::Value;

use crate::document::accessor::Accessor;
use crate::json::{Json, escape};
use crate::picture::Picture;
use crate::scene::Model;
use crate::spec::usage_in_mesh;

/// The first difference: in vertex data or a texture if there is one, since those also change lengths and bounds.
pub fn first_difference(a: &Model, b: &Model) -> Option<String> {
    for index in 0..a.document.accessors.len() {
        if let (Some(first), Some(second)) = (a.accessor(index), b.accessor(index))
            && let Some(place) = in_accessors(first, second)
        {
            return Some(format!("accessor {index}{}, {place}", purpose(a.json(), index)));
        }
    }
    for (first, second) in a.pictures().iter().zip(b.pictures()) {
        if let Some(place) = in_pictures(first, second) {
            return Some(place);
        }
    }
    // How the data is laid out follows from the rest, so it comes last.
    let mut keys: Vec<&str> = a.json().entries().chain(b.json().entries()).map(|(key, _)| key).collect();
    keys.sort_by_key(|key| ["accessors", "bufferViews", "buffers"].contains(key));
    keys.into_iter().find_map(|key| in_json(&a.json()[key], &b.json()[key], format!("/{}", escape(key))))
}

/// Empty if no mesh uses the accessor.
fn purpose(root: &Value, accessor: usize) -> String {
    for (number, mesh) in root.list("meshes").iter().enumerate() {
        if let Some(usage) = usage_in_mesh(mesh, accessor) {
            return match mesh.text("name") {
                Some(name) => format!(" ({usage} of mesh \"{name}\")"),
                None => format!(" ({usage} of mesh {number})"),
            };
        }
    }
    String::new()
}

fn in_accessors(a: &Accessor, b: &Accessor) -> Option<String> {
    if a.layout != b.layout {
        return None;
    }
    let differs =
        |&element: &usize| (0..a.layout.width()).any(|n| a.raw(element, n).to_bits() != b.raw(element, n).to_bits());
    match (0..a.count.min(b.count)).find(differs) {
        Some(element) => Some(format!("element {element}")),
        None => (a.count != b.count).then(|| format!("{} elements, then {}", a.count, b.count)),
    }
}

fn in_pictures(a: &Picture, b: &Picture) -> Option<String> {
    if a.bytes() == b.bytes() {
        return None;
    }
    let place = match (a.pixels(), b.pixels()) {
        (Ok(first), Ok(second)) if first.dimensions() == second.dimensions() => {
            match first.enumerate_pixels().find(|&(x, y, pixel)| pixel != second.get_pixel(x, y)) {
                Some((x, y, _)) => format!("from pixel ({x}, {y})"),
                None => "in its encoding or metadata, with the same pixels".into(),
            }
        }
        (Ok(_), Ok(_)) => "in its size".into(),
        _ => "in its bytes".into(),
    };
    Some(format!("{}, {place}", a.label))
}

/// The values are left out: a stamp or a date would make the report differ from run to run.
fn in_json(a: &Value, b: &Value, pointer: String) -> Option<String> {
    if a == b {
        return None;
    }
    let deeper = match (a, b) {
        (Value::Object(first), Value::Object(second)) => {
            let mut keys = first.keys().chain(second.keys());
            keys.find_map(|key| in_json(&a[key], &b[key], format!("{pointer}/{}", escape(key))))
        }
        (Value::Array(first), Value::Array(second)) => {
            (0..first.len().max(second.len())).find_map(|n| in_json(&a[n], &b[n], format!("{pointer}/{n}")))
        }
        _ => None,
    };
    Some(deeper.unwrap_or(pointer))
}
