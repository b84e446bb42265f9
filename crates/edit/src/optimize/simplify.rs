//! Brings meshes down to a number of triangles between them, taking from each what shows least.

use std::collections::BTreeMap;

use geometry::DMat4;
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags, simplify_with_attributes,
};
use model::Json;
use serde_json::json;

use crate::document::Packing;
use crate::document::array::{Array, Format};
use crate::document::geometry::{Geometry, PrimitiveId, first_equal};
use crate::document::references::List;
use crate::{Document, Result};

/// The columns of the values that the simplifier tries to keep, beside positions.
const NORMAL: usize = 0;
const UV: usize = 3;
const COLOR: usize = 5;
const SKIN: usize = 9;
const MORPH: usize = 13;
const WEIGHTS: [f32; 19] =
    [0.02, 0.02, 0.02, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];
/// Halvings of the range in which the common error is looked for.
const SEARCH_STEPS: usize = 10;

/// What simplifying may give up. Each allows all that the one before does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Freedom {
    /// Open edges keep every vertex, so that the pieces of a kit still meet.
    KeepBorders,
    /// Open edges and seams keep their line, and may lose vertices along it.
    KeepSeams,
    /// Small pieces may go altogether.
    DropDetail,
}

/// How a mesh is placed in the near geometry.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placed {
    pub(super) copies: usize,
    /// The most that one of its own units is, in metres.
    pub(super) scale: f64,
}

pub(super) fn largest_scale(transform: &DMat4) -> f64 {
    (0..3).map(|axis| transform.col(axis).truncate().length()).fold(0.0, f64::max)
}

/// The meshes of the near geometry as the document has them now.
pub(super) fn near_meshes(document: &Document) -> BTreeMap<usize, Placed> {
    let mut meshes: BTreeMap<usize, Placed> = BTreeMap::new();
    for part in document.source.near() {
        if let Some(mesh) = document.json["nodes"][part.node].whole("mesh") {
            let placed = meshes.entry(mesh).or_default();
            placed.copies += 1;
            placed.scale = placed.scale.max(largest_scale(&document.placement(part)));
        }
    }
    meshes
}

pub(super) fn fit_budget(document: &mut Document, budget: usize, freedom: Freedom) -> Result<()> {
    let meshes = near_meshes(document);
    if count_triangles(document, &meshes)? <= budget {
        return Ok(());
    }
    // A collider or a coarser LOD that shares a near mesh keeps it as it was.
    let mut copies = BTreeMap::new();
    for (index, node) in document
        .source
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| !(node.in_scene && node.is_near && node.role.is_drawn()))
    {
        if let Some(mesh) =
            document.json["nodes"][index].whole("mesh").filter(|mesh| meshes.contains_key(mesh) && node.in_scene)
        {
            let copy = *copies
                .entry(mesh)
                .or_insert_with(|| document.add(List::Meshes, document.json["meshes"][mesh].clone()));
            document.json["nodes"][index]["mesh"] = json!(copy);
        }
    }
    reduce(document, &meshes, budget, freedom)
}

pub(super) fn count_triangles(document: &Document, meshes: &BTreeMap<usize, Placed>) -> Result<usize> {
    let mut count = 0;
    for (&mesh, placed) in meshes {
        for id in document.primitives_of(mesh).into_iter().filter(|&id| document.has_triangles(id)) {
            count += document.triangles(id)?.len() * placed.copies;
        }
    }
    Ok(count)
}

/// Goes as near to `budget` as it can. No mesh is left empty.
pub(super) fn reduce(
    document: &mut Document,
    meshes: &BTreeMap<usize, Placed>,
    budget: usize,
    freedom: Freedom,
) -> Result<()> {
    let mut subjects = Vec::new();
    for (&mesh, &placed) in meshes {
        subjects.push(Subject::new(document, mesh, placed, freedom)?);
    }
    subjects.retain(|subject| !subject.indices.is_empty());
    let whole: Vec<Vec<u32>> = subjects.iter().map(|subject| subject.indices.clone()).collect();
    let total = |results: &[Vec<u32>]| -> usize {
        subjects.iter().zip(results).map(|(subject, indices)| subject.placed.copies * indices.len() / 3).sum()
    };
    let budget = budget.saturating_sub(count_triangles(document, meshes)? - total(&whole));

    // Find the least error that, allowed to every mesh, meets the budget.
    let size = subjects.iter().map(|subject| subject.size_m).fold(0.0, f64::max);
    let within =
        |error_m: f64| subjects.iter().map(|subject| subject.simplified(0, error_m)).collect::<Result<Vec<_>>>();
    let (mut low, mut high) = (size * 1e-5, size);
    let (mut over, mut under) = (whole, vec![Vec::new(); subjects.len()]);
    if subjects.len() > 1 {
        under = within(high)?;
        for _ in 0..SEARCH_STEPS {
            let middle = (low * high).sqrt();
            let results = within(middle)?;
            if total(&results) <= budget {
                (high, under) = (middle, results);
            } else {
                (low, over) = (middle, results);
            }
        }
    }
    // Give back what the budget still has room for.
    let mut spare = budget.saturating_sub(total(&under));
    for (number, subject) in subjects.iter().enumerate() {
        let (had, copies) = (under[number].len() / 3, subject.placed.copies);
        let wanted = (had + spare / copies).min(over[number].len() / 3);
        if wanted > had || had == 0 {
            let result = subject.simplified(wanted, f64::MAX)?;
            if had == 0 || (had..=wanted).contains(&(result.len() / 3)) {
                spare = spare.saturating_sub((result.len() / 3 - had) * copies);
                under[number] = result;
            }
        }
    }
    subjects.into_iter().zip(under).try_for_each(|(subject, indices)| subject.store(document, &indices))
}

/// The primitives of a mesh as one set of vertices, so that no crack opens between its materials.
struct Subject {
    placed: Placed,
    primitives: Vec<(PrimitiveId, Geometry)>,
    /// For each vertex, its primitive and its number there.
    origins: Vec<(usize, u32)>,
    /// Scaled to a size of 1, so that the weights mean the same in every mesh.
    positions: Vec<[f32; 3]>,
    /// For each vertex, the first at its position.
    places: Vec<u32>,
    values: Vec<[f32; WEIGHTS.len()]>,
    flags: Vec<VertexFlags>,
    indices: Vec<u32>,
    size_m: f64,
    options: SimplifyOptions,
}

impl Subject {
    fn new(document: &Document, mesh: usize, placed: Placed, freedom: Freedom) -> Result<Self> {
        let (mut primitives, mut origins, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        let mut all = Array::of_floats(3, Vec::new());
        for id in document.editable_primitives(mesh) {
            let geometry = document.geometry(id)?;
            indices.extend(geometry.triangles.as_flattened().iter().map(|corner| corner + origins.len() as u32));
            origins.extend((0..geometry.vertex_count() as u32).map(|vertex| (primitives.len(), vertex)));
            all.values.extend(&geometry.positions().values);
            primitives.push((id, geometry));
        }
        let bounds = geometry::Bounds::of((0..all.count()).map(|vertex| all.vec3(vertex)));
        let size = bounds.size().max_element().max(f64::MIN_POSITIVE);
        let positions = (0..all.count()).map(|n| ((all.vec3(n) - bounds.min) / size).as_vec3().to_array()).collect();
        let places = first_equal([&all], all.count());
        let values: Vec<_> = primitives.iter().flat_map(|(_, geometry)| kept_values(geometry, size)).collect();

        // A seam is where the vertices at one position differ in more than their normals.
        let mut is_seam = vec![false; origins.len()];
        for (vertex, place) in places.iter().map(|&place| place as usize).enumerate() {
            let ((primitive, own), (other_primitive, other)) = (origins[vertex], origins[place]);
            let differs = |(name, array): (&String, &Array)| {
                name != "NORMAL" && name != "TANGENT" && array.element(own as usize) != array.element(other as usize)
            };
            is_seam[place] |= primitive != other_primitive || primitives[primitive].1.attributes.iter().any(differs);
        }
        let flag = |&place: &u32| if is_seam[place as usize] { VertexFlags::PROTECT } else { VertexFlags::EMPTY };
        let flags = places.iter().map(flag).collect();

        let mut options = SimplifyOptions::PERMISSIVE;
        match freedom {
            Freedom::KeepBorders => options = options | SimplifyOptions::LOCK_BORDER,
            Freedom::KeepSeams => {}
            Freedom::DropDetail => options = options | SimplifyOptions::PRUNE,
        }
        // Long thin triangles bend badly.
        if primitives.iter().any(|(_, geometry)| !geometry.deformers().is_empty()) {
            options = options | SimplifyOptions::REGULARIZE_LIGHT;
        }
        let size_m = size * placed.scale;
        Ok(Self { placed, primitives, origins, positions, places, values, flags, indices, size_m, options })
    }

    /// Stops at whichever limit it meets first.
    fn simplified(&self, triangles: usize, error_m: f64) -> Result<Vec<u32>> {
        let (count, width) = (self.values.len(), WEIGHTS.len());
        let mut target = 3 * triangles.max(1);
        // Asked for very few triangles, the simplifier may leave none.
        while target < self.indices.len() {
            let settings = SimplifySettings {
                target_index_count: target,
                target_error: (error_m / self.size_m).min(1.0) as f32,
                options: self.options,
            };
            let result = simplify_with_attributes(
                &self.indices,
                Positions::from_packed(&self.positions),
                Attributes::from_interleaved(self.values.as_flattened(), count, width, width, 0)?,
                &WEIGHTS,
                Some(&self.flags),
                settings,
                &mut Packing::workspace(),
            )?;
            if !result.indices.is_empty() {
                return Ok(result.indices);
            }
            target *= 2;
        }
        Ok(self.indices.clone())
    }

    fn store(mut self, document: &mut Document, indices: &[u32]) -> Result<()> {
        let mut at_place = foldhash::HashMap::default();
        for (&(primitive, own), &place) in self.origins.iter().zip(&self.places) {
            at_place.entry((primitive, place)).or_insert(own);
        }
        self.primitives.iter_mut().for_each(|(_, geometry)| geometry.triangles.clear());
        for corners in indices.as_chunks::<3>().0 {
            // A corner on a seam may have come back as its twin in the next primitive.
            let within = |primitive: usize| {
                let own = corners.map(|corner| match self.origins[corner as usize] {
                    (of, own) if of == primitive => Some(own),
                    _ => at_place.get(&(primitive, self.places[corner as usize])).copied(),
                });
                Some((primitive, [own[0]?, own[1]?, own[2]?]))
            };
            if let Some((primitive, triangle)) =
                corners.iter().find_map(|&corner| within(self.origins[corner as usize].0))
            {
                self.primitives[primitive].1.triangles.push(triangle);
            }
        }
        for (id, mut geometry) in self.primitives.into_iter().rev() {
            geometry.compact();
            if geometry.triangles.is_empty() {
                document.remove_primitive(id)?;
            } else {
                document.set_geometry(id, geometry)?;
            }
        }
        Ok(())
    }
}

/// A fixed number from -1 to 1 that has nothing to do with its neighbours'.
fn scatter(item: usize, column: usize) -> f64 {
    libm::sin((item * 7 + column + 1).pow(2) as f64 * 12.9898)
}

/// Any number of joints and of morph targets are each mixed down to a few values that differ where they do.
fn kept_values(geometry: &Geometry, size: f64) -> Vec<[f32; WEIGHTS.len()]> {
    let mut rows = vec![[0.0_f32; WEIGHTS.len()]; geometry.vertex_count()];
    for (name, first, width) in [("NORMAL", NORMAL, 3), ("TEXCOORD_0", UV, 2), ("COLOR_0", COLOR, 4)] {
        let Some(array) = geometry.attributes.get(name) else { continue };
        // Tiled UVs are scaled down to the same range.
        let [least, most] = Array { format: Format::FLOAT, ..array.clone() }.bounds();
        let range = if first == UV {
            least.iter().zip(most).map(|(least, most)| most - least).fold(1.0, f64::max)
        } else {
            1.0
        };
        for (vertex, row) in rows.iter_mut().enumerate() {
            for (value, stored) in row[first..first + width].iter_mut().zip(array.element(vertex)) {
                *value = (stored / range) as f32;
            }
        }
    }
    let set = |n| geometry.attributes.get(&format!("JOINTS_{n}")).zip(geometry.attributes.get(&format!("WEIGHTS_{n}")));
    for (joints, weights) in (0..).map_while(set) {
        for (vertex, row) in rows.iter_mut().enumerate() {
            for (&joint, &weight) in
                joints.element(vertex).iter().zip(weights.element(vertex)).filter(|(_, weight)| **weight != 0.0)
            {
                (0..4).for_each(|column| row[SKIN + column] += (weight * scatter(joint as usize, column)) as f32);
            }
        }
    }
    for (target, offsets) in geometry.targets.iter().filter_map(|target| target.get("POSITION")).enumerate() {
        let shares = [1.0_f64.copysign(scatter(target, 0)), scatter(target, 1)];
        for (vertex, row) in rows.iter_mut().enumerate() {
            for column in 0..6 {
                row[MORPH + column] += (offsets.vec3(vertex)[column % 3] / size * shares[column / 3]) as f32;
            }
        }
    }
    rows
}
