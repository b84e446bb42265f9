use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use glam::{DMat4, DVec3};

use crate::{Bounds, Triangle};

/// Indexed triangles. Every index is in range.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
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
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        if matrix.determinant() < 0.0 { self.flipped() } else { self }
    }

    pub fn flipped(mut self) -> Self {
        self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        self
    }

    /// For each vertex, the first one at exactly its position.
    pub fn weld(&self) -> Vec<u32> {
        // An open table of indices is far smaller than a map keyed by position, and so is quicker.
        let (hasher, mask) = (RandomState::default(), (2 * self.positions.len()).next_power_of_two() - 1);
        let mut table = vec![u32::MAX; mask + 1];
        let first = |(index, position): (usize, &DVec3)| {
            // Adding zero turns -0 into +0.
            let [x, y, z] = (*position + 0.0).to_array().map(f64::to_bits);
            let mut slot = hasher.hash_one((x, y, z)) as usize & mask;
            while self.positions.get(table[slot] as usize).is_some_and(|other| other != position) {
                slot = (slot + 1) & mask;
            }
            table[slot] = table[slot].min(index as u32);
            table[slot]
        };
        self.positions.iter().enumerate().map(first).collect()
    }

    /// The triangles, grouped by being joined through shared positions, in order of first appearance.
    pub fn connected_triangles(&self) -> Vec<Vec<u32>> {
        let mut sets = DisjointSets { parents: self.weld() };
        for &[a, b, c] in &self.triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        sets.group(self.triangles.iter().map(|corners| corners[0]))
    }
}

/// Union-find over the numbers below a count.
#[derive(Debug)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    #[inline]
    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// The positions in `members`, grouped by the set that each is in.
    pub fn group(&mut self, members: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let mut group_of = vec![u32::MAX; self.parents.len()];
        let mut groups: Vec<Vec<u32>> = Vec::new();
        for (position, member) in members.enumerate() {
            let group = &mut group_of[self.root(member) as usize];
            if *group == u32::MAX {
                *group = groups.len() as u32;
                groups.push(Vec::new());
            }
            groups[*group as usize].push(position as u32);
        }
        groups
    }
}
