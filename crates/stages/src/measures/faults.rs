//! Turns a list of faulty things into a count that says where the first is, and marks them all.

use std::collections::BTreeSet;

use geometry::{DVec3, Mark, triangle};
use model::Part;

use super::Reading;
use crate::core::units::place;
use crate::core::{Target, node_label};
use crate::subject::Subject;

/// A count whose first fault lies at a point of a part.
pub(super) fn located(subject: &Subject, count: usize, part: &Part, at: DVec3) -> Reading {
    let detail = format!("the first is in {} at {}", node_label(subject.model, part.node), place(at));
    Reading::of(count).noting(detail).on_node(part.node).at(at)
}

/// Each triangle is given as its part, and its index in the part's mesh.
pub(super) fn triangles<'a>(subject: &Subject, found: impl IntoIterator<Item = (&'a Part, usize)>) -> Reading {
    let found: Vec<(&Part, usize)> = found.into_iter().collect();
    let Some(&(part, index)) = found.first() else { return Reading::of(0) };
    let targets = found.iter().map(|&(part, index)| Target::Triangle { node: part.node, index }).collect();
    Reading { targets, ..located(subject, found.len(), part, triangle::center(&part.mesh.triangle(index))) }
        .marking(subject, || Mark::Triangles(found.iter().map(|&(part, index)| part.mesh.triangle(index)).collect()))
}

/// The edges with a number of triangles that `is_faulty` picks.
pub(super) fn edges(subject: &Subject, is_faulty: fn(usize) -> bool) -> Reading {
    let mut found = Vec::new();
    let mut first_part = None;
    for (part, edges) in subject.edges() {
        for sides in edges.iter().filter(|sides| is_faulty(sides.len())) {
            found.push(sides[0].ends.map(|end| part.mesh.positions[end as usize]));
            first_part.get_or_insert(part);
        }
    }
    let Some(part) = first_part else { return Reading::of(0) };
    let [from, to] = found[0];
    located(subject, found.len(), part, from.midpoint(to)).marking(subject, || Mark::Edges(found))
}

/// The distinct nodes of some parts.
pub(super) fn nodes<'a>(subject: &Subject, found: impl Iterator<Item = &'a Part>) -> Reading {
    let parts: Vec<&Part> = found.collect();
    let nodes: BTreeSet<usize> = parts.iter().map(|part| part.node).collect();
    let Some(&first) = nodes.first() else { return Reading::of(0) };
    let targets = nodes.iter().map(|&node| Target::Node(node)).collect();
    Reading { targets, ..Reading::of(nodes.len()) }
        .noting(format!("the first is {}", node_label(subject.model, first)))
        .on_node(first)
        .marking(subject, || Mark::Triangles(parts.iter().flat_map(|part| part.mesh.iter()).collect()))
}

pub(super) fn names(found: impl IntoIterator<Item = String>) -> Reading {
    let mut found = found.into_iter();
    match found.next() {
        Some(first) => Reading::of(1 + found.count()).noting(format!("the first is {first}")),
        None => Reading::of(0),
    }
}
