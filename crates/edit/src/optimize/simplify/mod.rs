//! Brings meshes down to a number of triangles between them, taking from each what shows least.

mod subject;
mod values;

use std::collections::BTreeMap;

use geometry::DMat4;
use model::Json;
use serde_json::json;

use self::subject::Subject;
use crate::document::references::List;
use crate::{Document, Result};

/// Halvings of the range in which the common error is looked for.
const SEARCH_STEPS: usize = 10;

/// What simplifying may give up. Each allows all that the one before does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Freedom {
    /// Open edges keep every vertex, so that the pieces of a kit still meet.
    KeepBorders,
    /// Open edges and seams keep their line, and may lose vertices along it.
    KeepSeams,
    /// A seam in the UVs may move. No triangle ever lies across one.
    MoveSeams,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub(super) triangles: usize,
    /// An error under this is not worth more work.
    pub(super) enough_m: f64,
    pub(super) freedom: Freedom,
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

pub(super) fn fit_budget(document: &mut Document, goal: Goal) -> Result<()> {
    let meshes = near_meshes(document);
    if count_triangles(document, &meshes)? <= goal.triangles {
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
    reduce(document, &meshes, goal).map(drop)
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

/// Goes as near to the goal as it can, and returns about how far that moved the surface. No mesh is left empty.
pub(super) fn reduce(document: &mut Document, meshes: &BTreeMap<usize, Placed>, goal: Goal) -> Result<f64> {
    let mut subjects = Vec::new();
    for (&mesh, &placed) in meshes {
        subjects.push(Subject::new(document, mesh, placed, goal.freedom)?);
    }
    subjects.retain(|subject| !subject.indices.is_empty());
    let whole: Vec<Vec<u32>> = subjects.iter().map(|subject| subject.indices.clone()).collect();
    let total = |results: &[Vec<u32>]| -> usize {
        subjects.iter().zip(results).map(|(subject, indices)| subject.placed.copies * indices.len() / 3).sum()
    };
    let budget = goal.triangles.saturating_sub(count_triangles(document, meshes)? - total(&whole));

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
    let mut allowed: Vec<usize> = under.iter().map(|indices| indices.len() / 3).collect();
    for (number, subject) in subjects.iter().enumerate() {
        let (had, copies) = (under[number].len() / 3, subject.placed.copies);
        let wanted = (had + spare / copies).min(over[number].len() / 3);
        if wanted > had || had == 0 {
            let result = subject.simplified(wanted, f64::MAX)?;
            if had == 0 || (had..=wanted).contains(&(result.len() / 3)) {
                spare = spare.saturating_sub((wanted - had) * copies);
                allowed[number] = wanted;
                under[number] = result;
            }
        }
    }
    let mut error_m = 0.0_f64;
    for ((mut subject, indices), allowed) in subjects.into_iter().zip(under).zip(allowed) {
        let refined = subject.refine(indices, allowed, goal.enough_m)?;
        error_m = error_m.max(refined.error_m);
        subject.store(document, &refined.indices)?;
    }
    Ok(error_m)
}
