//! The triangles of one mesh of the file, whatever their mode.

use std::sync::Arc;

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
use serde_json::Value;

use super::Primitive;
use crate::document::Document;
use crate::document::accessor::Accessor;
use crate::extensions;
use crate::json::Json;
use crate::problem::Problem;

/// What every placement of a mesh shares.
pub(super) struct Topology {
    pub(super) primitives: Arc<[Primitive]>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) vertices: usize,
}

/// A primitive that draws triangles, and whose positions and indices can be read.
pub(super) struct Source<'a> {
    index: usize,
    json: &'a Value,
    mode: u32,
    positions: &'a Accessor,
    indices: Option<&'a Accessor>,
}

impl Source<'_> {
    fn corners(&self) -> usize {
        self.indices.unwrap_or(self.positions).count
    }

    fn triangle_count(&self) -> usize {
        if self.mode == TRIANGLES { self.corners() / 3 } else { self.corners().saturating_sub(2) }
    }
}

pub(super) fn triangle_count(sources: &[Source]) -> u64 {
    sources.iter().map(|source| source.triangle_count() as u64).fold(0, u64::saturating_add)
}

/// The accessor that `owner[key]` names, which must be readable and of the given shape.
pub(super) fn needed<'a>(
    document: &'a Document,
    owner: &Value,
    key: &str,
    shape: Type,
) -> Result<&'a Accessor, Problem> {
    let Some(index) = owner.whole(key) else {
        return Err(Problem::unreadable("/accessors".into(), format!("{key} names an accessor that is not there")));
    };
    let cause = match document.accessor(Some(index)) {
        Some(accessor) if accessor.layout.shape != shape => "it has the wrong type",
        Some(accessor) => match accessor.broken() {
            Some(cause) => cause,
            None => return Ok(accessor),
        },
        None => "its type or count is not valid",
    };
    Err(Problem::unreadable(format!("/accessors/{index}"), format!("the {key} data cannot be read: {cause}")))
}

/// As [`needed`], and with an element for each vertex of the primitive.
pub(crate) fn vertex_data<'a>(
    document: &'a Document,
    owner: &Value,
    key: &str,
    shape: Type,
    primitive: &Primitive,
) -> Result<&'a Accessor, Problem> {
    let accessor = needed(document, owner, key, shape)?;
    if !primitive.is_covered_by(accessor) {
        let pointer = format!("/accessors/{}", owner[key]);
        return Err(Problem::unreadable(pointer, format!("the {key} data has too few vertices")));
    }
    Ok(accessor)
}

pub(super) fn sources(document: &Document, mesh: usize) -> Result<Vec<Source<'_>>, Problem> {
    let json = &document.json["meshes"][mesh];
    let invalid =
        |key: &str| Problem::unreadable(format!("/meshes/{mesh}"), format!("mesh {mesh} has an invalid `{key}`"));
    if let Some(key) = json.damaged(&["primitives", "weights"]) {
        return Err(invalid(key));
    }
    let mut sources = Vec::new();
    for (index, json) in json.list("primitives").iter().enumerate() {
        if let Some(key) = json.damaged(&["attributes", "mode", "targets"]) {
            return Err(invalid(key));
        }
        let mode = json.whole("mode").map_or(TRIANGLES, |mode| mode as u32);
        if [TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN].contains(&mode) && json.at("attributes").has("POSITION") {
            let positions = needed(document, json.at("attributes"), "POSITION", Type::Vec3)?;
            let indices =
                if json.has("indices") { Some(needed(document, json, "indices", Type::Scalar)?) } else { None };
            if indices.is_some_and(|indices| indices.layout.component == ComponentType::F32) {
                return Err(invalid("indices"));
            }
            // Draco gives a list of triangles, even for a primitive that was a strip.
            let is_unpacked = json.extension(extensions::DRACO).is_some()
                && indices.is_some_and(|indices| indices.rounding.is_some());
            let mode = if is_unpacked { TRIANGLES } else { mode };
            sources.push(Source { index, json, mode, positions, indices });
        }
    }
    sources.retain(|source| source.triangle_count() > 0);
    Ok(sources)
}

pub(super) fn topology(mesh: usize, sources: &[Source]) -> Result<Topology, Problem> {
    let mut triangles = Vec::with_capacity(sources.iter().map(Source::triangle_count).sum());
    let mut primitives = Vec::new();
    let mut vertices = 0;
    for source in sources {
        let mut corners = corners(source).map_err(|index| {
            let message = format!("a triangle uses vertex {index}, and there are only {}", source.positions.count);
            Problem::unreadable(format!("/meshes/{mesh}/primitives/{}/indices", source.index), message)
        })?;
        let used = renumber(&mut corners, vertices as u32);
        let first = triangles.len();
        let steps = 0..source.triangle_count();
        match source.mode {
            TRIANGLE_STRIP => {
                triangles.extend(steps.map(|n| [corners[n], corners[n + 1 + n % 2], corners[n + 2 - n % 2]]))
            }
            TRIANGLE_FAN => triangles.extend(steps.map(|n| [corners[n + 1], corners[n + 2], corners[0]])),
            _ => triangles.extend_from_slice(corners.as_chunks().0),
        }
        let attributes =
            source.json.at("attributes").entries().filter_map(|(name, index)| Some((name.into(), index.as_index()?)));
        let mappings = source.json["extensions"][extensions::VARIANTS].list("mappings");
        let first_vertex = vertices;
        vertices += used.len();
        primitives.push(Primitive {
            index: source.index,
            material: source.json.whole("material"),
            variants: mappings.iter().filter_map(|mapping| mapping.whole("material")).collect(),
            triangles: first..triangles.len(),
            indices: source.json.whole("indices"),
            attributes: attributes.collect(),
            first_vertex,
            used,
        });
    }
    Ok(Topology { primitives: primitives.into(), triangles, vertices })
}

/// The corners that make whole triangles, or one that is out of range.
fn corners(source: &Source) -> Result<Vec<u32>, i64> {
    let count = if source.mode == TRIANGLES { source.triangle_count() * 3 } else { source.corners() };
    let Some(indices) = source.indices else { return Ok((0..count as u32).collect()) };
    if let Some(mut corners) = indices.packed_indices()
        && (corners.iter().fold(0, |most, &corner| most.max(corner)) as usize) < source.positions.count
    {
        corners.resize(count, 0);
        return Ok(corners);
    }
    let mut corners = Vec::with_capacity(indices.count);
    let mut out_of_range = None;
    indices.scan(0, |index| {
        if index < 0.0 || index >= source.positions.count as f64 {
            out_of_range = Some(index as i64);
        }
        corners.push(index as u32);
    });
    corners.resize(count, 0);
    match out_of_range {
        Some(index) => Err(index),
        None => Ok(corners),
    }
}

/// Numbers the vertices in use from `first`, and returns their old numbers, ascending.
fn renumber(corners: &mut [u32], first: u32) -> Vec<u32> {
    if corners.is_empty() {
        return Vec::new();
    }
    let (low, high) = corners.iter().fold((u32::MAX, 0), |(low, high), &corner| (low.min(corner), high.max(corner)));
    // Many small primitives may share one large accessor, so the work must not grow with its size.
    if (high - low) as usize > 8 * corners.len() {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        for corner in corners {
            *corner = first + used.partition_point(|old| old < corner) as u32;
        }
        return used;
    }
    // At first 1 for each vertex in use, and then its new number.
    let mut numbers = vec![0; (high - low) as usize + 1];
    for corner in corners.iter() {
        numbers[(corner - low) as usize] = 1;
    }
    if !numbers.contains(&0) {
        if low != first {
            for corner in corners {
                *corner = *corner - low + first;
            }
        }
        return (low..=high).collect();
    }
    let mut used = Vec::with_capacity(numbers.len());
    for (number, old) in numbers.iter_mut().zip(low..=high) {
        if *number == 1 {
            *number = first + used.len() as u32;
            used.push(old);
        }
    }
    for corner in corners {
        *corner = numbers[(*corner - low) as usize];
    }
    used
}
