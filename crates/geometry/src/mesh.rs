use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use glam::{DMat4, DVec3};

use crate::bounds::Bounds;
use crate::sets::DisjointSets;
use crate::triangle::Triangle;

/// Indexed triangles. Every index is in range.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A mesh in which no two triangles share a vertex.
    pub fn from_triangles(triangles: &[Triangle]) -> Self {
        let corners = (0..triangles.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]);
        Self { positions: triangles.as_flattened().to_vec(), triangles: corners.collect() }
    }

    #[inline]
    pub fn triangle(&self, index: usize) -> Triangle {
        self.triangles[index].map(|vertex| self.positions[vertex as usize])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Triangle> + '_ {
        (0..self.triangles.len()).map(|index| self.triangle(index))
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.positions.iter().copied())
    }

    pub fn append(&mut self, other: &Self) {
        let base = self.positions.len() as u32;
        self.positions.extend(&other.positions);
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|vertex| vertex + base)));
    }

    /// Moves the mesh. Its faces keep facing out, also through a mirror.
    pub fn transformed(mut self, matrix: &DMat4) -> Self {
        for position in &mut self.positions {
            *position = matrix.transform_point3(*position);
        }
        if matrix.determinant() < 0.0 { self.flipped() } else { self }
    }

    pub fn flipped(mut self) -> Self {
        for corners in &mut self.triangles {
            corners.swap(1, 2);
        }
        self
    }

    /// For each vertex, the first one at exactly its position.
    pub fn weld(&self) -> Vec<u32> {
        // An open table of indices is far smaller than a map keyed by position, and so is quicker.
        const FREE: u32 = u32::MAX;
        let hasher = RandomState::default();
        let mask = (4 * self.positions.len()).next_power_of_two() - 1;
        let mut table = vec![FREE; mask + 1];
        let mut firsts = vec![0; self.positions.len()];
        for (index, (position, first)) in (0..).zip(self.positions.iter().zip(&mut firsts)) {
            let [x, y, z] = position_bits(*position);
            let mut slot = hasher.hash_one((x, y, z)) as usize & mask;
            loop {
                // A free slot is taken with no branch, since half of a mesh's vertices are new, in no pattern.
                *first = table[slot].min(index);
                table[slot] = *first;
                let found = position_bits(self.positions[*first as usize]);
                if (found[0] ^ x) | (found[1] ^ y) | (found[2] ^ z) == 0 {
                    break;
                }
                slot = (slot + 1) & mask;
            }
        }
        firsts
    }

    /// The triangles, grouped by being joined through shared positions, in order of first appearance.
    pub fn connected_triangles(&self) -> Vec<Vec<u32>> {
        let mut sets = DisjointSets::with_parents(self.weld());
        for &corners in &self.triangles {
            sets.join_three(corners);
        }
        sets.group(self.triangles.iter().map(|corners| corners[0]))
    }
}

/// A key that two positions share only if they are the same.
#[inline]
pub fn position_bits(position: DVec3) -> [u64; 3] {
    // Adding zero turns -0 into +0.
    (position + 0.0).to_array().map(f64::to_bits)
}
