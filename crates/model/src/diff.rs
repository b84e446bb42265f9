//! Where two models differ, in a model's own terms.

use serde_json::Value;

use crate::json::escape;
use crate::{Accessor, Json, Model, Picture};

/// The first difference: in vertex data or a picture if there is one, since those also change lengths and bounds.
pub fn first_difference(a: &Model, b: &Model) -> Option<String> {
    let accessors = || {
        (0..a.document.accessors.len()).find_map(|index| {
            let place = in_accessors(a.accessor(index)?, b.accessor(index)?)?;
            Some(format!("accessor {index}{}, {place}", purpose(a.json(), index).unwrap_or_default()))
        })
    };
    let pictures = || a.pictures().iter().zip(b.pictures()).find_map(|(a, b)| in_pictures(a, b));
    let json = |skipped: &[&str]| {
        let keys =
            a.json().entries().chain(b.json().entries()).map(|(key, _)| key).filter(|key| !skipped.contains(key));
        keys.into_iter().find_map(|key| in_json(&a.json()[key], &b.json()[key], format!("/{}", escape(key))))
    };
    accessors().or_else(pictures).or_else(|| json(&["accessors", "bufferViews", "buffers"])).or_else(|| json(&[]))
}

fn purpose(root: &Value, accessor: usize) -> Option<String> {
    root.list("meshes").iter().enumerate().find_map(|(number, mesh)| {
        let mut uses =
            mesh.list("primitives").iter().flat_map(|p| p["attributes"].entries().chain([("indices", &p["indices"])]));
        let (name, _) = uses.find(|(_, index)| index.as_index() == Some(accessor))?;
        Some(format!(
            " ({name} of mesh {})",
            mesh.text("name").map_or(number.to_string(), |name| format!("\"{name}\""))
        ))
    })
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

fn in_json(a: &Value, b: &Value, pointer: String) -> Option<String> {
    match (a, b) {
        _ if a == b => None,
        (Value::Object(first), Value::Object(second)) => first
            .keys()
            .chain(second.keys())
            .find_map(|key| in_json(&a[key], &b[key], format!("{pointer}/{}", escape(key)))),
        (Value::Array(first), Value::Array(second)) => {
            (0..first.len().max(second.len())).find_map(|n| in_json(&a[n], &b[n], format!("{pointer}/{n}")))
        }
        // The values are left out: a stamp or a date would make the report differ from run to run.
        _ => None,
    }
    .or_else(|| (a != b).then_some(pointer))
}
