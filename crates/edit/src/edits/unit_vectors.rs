use std::collections::BTreeSet;

use geometry::{DVec3, DVec4, triangle};
use model::Json;
use serde_json::Value;

use crate::document::array::Array;
use crate::document::geometry::PrimitiveId;
use crate::document::nodes::node_target;
use crate::json::{JsonMut, floats};
use crate::{Document, Result};

/// Just under what the specification's validator allows, which is what rounding to 8 bits can do.
const SLACK: f64 = 0.0067;

/// Makes normals, tangents and rotations of length 1. A normal of no length is taken from its faces.
pub fn normalize_vectors(document: &mut Document) -> Result<()> {
    let mut seen = BTreeSet::new();
    for id in document.primitives() {
        for name in ["NORMAL", "TANGENT"] {
            if let Some(accessor) = document.primitive(id)["attributes"].whole(name).filter(|&n| seen.insert(n)) {
                normalize_attribute(document, id, accessor)?;
            }
        }
    }
    for node in document.json.items_mut("nodes") {
        if let Ok(turn) =
            <[f64; 4]>::try_from(node.list("rotation").iter().filter_map(Value::as_f64).collect::<Vec<_>>())
            && !is_unit(DVec4::from(turn))
        {
            node["rotation"] = floats(&DVec4::from(turn).normalize_or(DVec4::W).to_array());
        }
    }
    for accessor in rotation_keys(document) {
        let keys = document.array(accessor)?;
        if keys.width == 4 && !(0..keys.count()).all(|key| is_unit(keys.vec4(key))) {
            let values = (0..keys.count()).flat_map(|key| keys.vec4(key).normalize_or(DVec4::W).to_array()).collect();
            document.set_array(accessor, Array { values, ..*keys })?;
        }
    }
    Ok(())
}

fn is_unit(vector: DVec4) -> bool {
    (vector.length() - 1.0).abs() <= SLACK
}

/// A cubic spline's curve depends on the length of its keys, so those are left.
fn rotation_keys(document: &Document) -> BTreeSet<usize> {
    let mut accessors = BTreeSet::new();
    for clip in document.json.list("animations") {
        for channel in clip.list("channels").iter().filter(|one| matches!(node_target(one), Some((_, "rotation")))) {
            let sampler = channel.whole("sampler").map(|index| &clip["samplers"][index]);
            accessors.extend(
                sampler.filter(|one| one["interpolation"] != "CUBICSPLINE").and_then(|one| one.whole("output")),
            );
        }
    }
    accessors
}

fn normalize_attribute(document: &mut Document, id: PrimitiveId, accessor: usize) -> Result<()> {
    let old = document.array(accessor)?;
    let is_tangent = old.width == 4;
    let is_sound = |vertex| is_unit(old.vec4(vertex).with_w(0.0)) && (!is_tangent || old.vec4(vertex).w.abs() == 1.0);
    if (0..old.count()).all(is_sound) {
        return Ok(());
    }
    let normals = if is_tangent { stored_normals(document, id) } else { face_normals(document, id)? };
    let mut new = (*old).clone();
    for vertex in 0..old.count() {
        let normal = normals.get(vertex).and_then(|normal| normal.try_normalize()).unwrap_or(DVec3::Y);
        let fallback = if is_tangent { normal.any_orthonormal_vector() } else { normal };
        new.set_vec3(vertex, old.vec3(vertex).normalize_or(fallback));
        if is_tangent {
            new.element_mut(vertex)[3] = if old.vec4(vertex).w < 0.0 { -1.0 } else { 1.0 };
        }
    }
    document.set_array(accessor, new)
}

fn stored_normals(document: &Document, id: PrimitiveId) -> Vec<DVec3> {
    let normals = document.array_at(&document.primitive(id)["attributes"], "NORMAL");
    normals.map_or(Vec::new(), |normals| (0..normals.count()).map(|vertex| normals.vec3(vertex)).collect())
}

/// For each vertex, the sum over the faces that use it.
fn face_normals(document: &Document, id: PrimitiveId) -> Result<Vec<DVec3>> {
    if !document.has_triangles(id) {
        return Ok(Vec::new());
    }
    let positions = document.array_at(&document.primitive(id)["attributes"], "POSITION")?;
    let mut sums = vec![DVec3::ZERO; positions.count()];
    for corners in document.triangles(id)? {
        let normal = triangle::normal(&corners.map(|vertex| positions.vec3(vertex as usize)));
        corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }
    Ok(sums)
}
