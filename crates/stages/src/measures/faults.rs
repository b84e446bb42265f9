//! Turns a list of faulty things into a count that says where the first is.

use std::collections::BTreeMap;

use geometry::{DVec3, Triangle, triangle};
use model::Part;

use super::Reading;
use crate::core::node_label;
use crate::core::units::place;
use crate::subject::Subject;
use geometry::Mark;

/// A triangle's height over its longest edge.
pub(super) fn narrowest(one: &Triangle) -> f64 {
    let longest = triangle::edges(one).iter().map(|(from, to)| from.distance(*to)).fold(f64::MIN_POSITIVE, f64::max);
    2.0 * triangle::area(one) / longest
}

pub(super) fn is_degenerate(one: &Triangle) -> bool {
    narrowest(one) < 1e-6
}

fn located(subject: &Subject, count: usize, first: Option<(&Part, DVec3)>, mark: Mark) -> Reading {
    let detail =
        first.map(|(part, at)| format!("the first is in {} at {}", node_label(subject.model, part.node), place(at)));
    Reading { value: count as f64, detail, node: first.map(|(part, _)| part.node), mark: Some(mark) }
}

pub(super) fn triangles<'a>(subject: &Subject, found: impl IntoIterator<Item = (&'a Part, usize)>) -> Reading {
    let found: Vec<(&Part, Triangle)> =
        found.into_iter().map(|(part, index)| (part, part.mesh.triangle(index))).collect();
    let first = found.first().map(|(part, one)| (*part, triangle::center(one)));
    located(subject, found.len(), first, Mark::Triangles(found.into_iter().map(|(_, one)| one).collect()))
}

/// The edges with a number of triangles that `is_faulty` picks.
pub(super) fn edges(subject: &Subject, is_faulty: fn(usize) -> bool) -> Reading {
    let found = subject.edges().flat_map(|(part, edges)| {
        let faulty = edges.iter().filter(move |sides| is_faulty(sides.len()));
        faulty.map(move |sides| (part, sides[0].ends.map(|end| part.mesh.positions[end as usize])))
    });
    let found: Vec<(&Part, [DVec3; 2])> = found.collect();
    let first = found.first().map(|(part, [from, to])| (*part, from.midpoint(*to)));
    located(subject, found.len(), first, Mark::Edges(found.into_iter().map(|(_, ends)| ends).collect()))
}

/// The distinct nodes of some parts.
pub(super) fn nodes<'a>(subject: &Subject, found: impl Iterator<Item = &'a Part>) -> Reading {
    let nodes: BTreeMap<usize, &Part> = found.map(|part| (part.node, part)).collect();
    let mark = subject.wants_marks.then(|| Mark::Triangles(nodes.values().flat_map(|part| part.mesh.iter()).collect()));
    Reading {
        node: nodes.keys().next().copied(),
        mark,
        ..names(nodes.keys().map(|&node| node_label(subject.model, node)))
    }
}

pub(super) fn names(found: impl IntoIterator<Item = String>) -> Reading {
    let mut found = found.into_iter();
    found.next().map_or(Reading::of(0), |first| Reading::of(1 + found.count()).noting(format!("the first is {first}")))
}
