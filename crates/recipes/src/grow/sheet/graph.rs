//! Walks and cuts over the edges of a mesh.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::{Add, Mul};

use geometry::{Mesh, triangle};

/// The neighbours of each vertex.
pub(super) struct Graph(Vec<Vec<u32>>);

impl Graph {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let mut neighbours = vec![Vec::with_capacity(6); mesh.positions.len()];
        for (from, to) in mesh.triangles.iter().flat_map(triangle::edges) {
            for (one, other) in [(from, to), (to, from)] {
                if !neighbours[one as usize].contains(&other) {
                    neighbours[one as usize].push(other);
                }
            }
        }
        Self(neighbours)
    }

    /// Each vertex's value, averaged with those of its neighbours this many times.
    pub(super) fn blurred<T: Copy + Add<Output = T> + Mul<f64, Output = T>>(
        &self,
        values: &[T],
        rounds: usize,
    ) -> Vec<T> {
        let mut values = values.to_vec();
        for _ in 0..rounds {
            let mut next = Vec::with_capacity(values.len());
            for (&own, neighbours) in values.iter().zip(&self.0) {
                let sum = neighbours.iter().fold(own, |sum, &other| sum + values[other as usize]);
                next.push(sum * (1.0 / (neighbours.len() + 1) as f64));
            }
            values = next;
        }
        values
    }

    /// The groups of neighbouring vertices that `belongs` accepts.
    pub(super) fn regions(&self, belongs: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut is_visited = vec![false; self.0.len()];
        let mut regions = Vec::new();
        for first in 0..self.0.len() {
            let (mut region, mut waiting) = (Vec::new(), vec![first]);
            while let Some(vertex) = waiting.pop() {
                if !is_visited[vertex] && belongs(vertex) {
                    is_visited[vertex] = true;
                    region.push(vertex);
                    waiting.extend(self.0[vertex].iter().map(|&next| next as usize));
                }
            }
            if !region.is_empty() {
                regions.push(region);
            }
        }
        regions
    }

    /// Dijkstra's algorithm. `times` holds when a walk starts from each vertex, and a step takes its length times
    /// the `slowness` of the vertex that it reaches.
    pub(super) fn arrivals(&self, mesh: &Mesh, mut times: Vec<f64>, slowness: impl Fn(usize) -> f64) -> Vec<f64> {
        // A time is not negative, so its bits sort as it does.
        let mut queue: BinaryHeap<_> = times
            .iter()
            .enumerate()
            .filter(|(_, time)| time.is_finite())
            .map(|(at, time)| Reverse((time.to_bits(), at)))
            .collect();
        while let Some(Reverse((bits, vertex))) = queue.pop() {
            if bits != times[vertex].to_bits() {
                continue;
            }
            for next in self.0[vertex].iter().map(|&next| next as usize) {
                let time = times[vertex] + mesh.positions[vertex].distance(mesh.positions[next]) * slowness(next);
                if time < times[next] {
                    times[next] = time;
                    queue.push(Reverse((time.to_bits(), next)));
                }
            }
        }
        times
    }
}

/// Keeps the part of a mesh where `inside`, which has a value for each vertex, is positive. The vertices along the
/// cut are added at the end.
pub(super) fn cut(mesh: &mut Mesh, inside: &[f64]) {
    let mut on_edges: BTreeMap<(u32, u32), u32> = BTreeMap::new();
    for corners in std::mem::take(&mut mesh.triangles) {
        let mut kept = Vec::with_capacity(4);
        for (from, to) in triangle::edges(&corners) {
            let (start, end) = (inside[from as usize], inside[to as usize]);
            if start > 0.0 {
                kept.push(from);
            }
            if (start > 0.0) != (end > 0.0) {
                kept.push(*on_edges.entry((from.min(to), from.max(to))).or_insert_with(|| {
                    let share = (start / (start - end)).clamp(0.001, 0.999);
                    mesh.positions.push(mesh.positions[from as usize].lerp(mesh.positions[to as usize], share));
                    mesh.positions.len() as u32 - 1
                }));
            }
        }
        for index in 2..kept.len() {
            mesh.triangles.push([kept[0], kept[index - 1], kept[index]]);
        }
    }
}
