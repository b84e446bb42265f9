//! How the triangles of a mesh meet along their edges, once vertices at one position count as one.

use crate::{DisjointSets, Mesh, triangle};

/// One triangle's use of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The edge's two vertices, the lower first.
    pub ends: [u32; 2],
    pub triangle: u32,
    /// Whether the triangle runs from the lower to the higher.
    pub is_forward: bool,
}

#[derive(Debug)]
pub struct Edges {
    sides: Vec<Side>,
    triangles: usize,
}

impl Edges {
    /// Triangles with two corners at one position are left out.
    pub fn of(mesh: &Mesh) -> Self {
        let welded = mesh.weld();
        let mut sides = Vec::with_capacity(mesh.triangles.len() * 3);
        for (corners, triangle) in mesh.triangles.iter().zip(0..) {
            let edges = triangle::edges(&corners.map(|corner| welded[corner as usize]));
            if edges.iter().all(|(from, to)| from != to) {
                sides.extend(edges.map(|(from, to)| Side {
                    ends: [from.min(to), from.max(to)],
                    triangle,
                    is_forward: from < to,
                }));
            }
        }
        sides.sort_unstable();
        Self { sides, triangles: mesh.triangles.len() }
    }

    /// Each edge, as the sides that use it.
    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The fewest triangles to turn over so that neighbours agree. A one-sided patch gives those along its seams.
    pub fn flipped_triangles(&self) -> Vec<u32> {
        // Set 2n is triangle n as it is, and 2n + 1 is the same turned over.
        let mut sets = DisjointSets::new(self.triangles * 2);
        let pairs = || self.iter().filter_map(|sides| <&[Side; 2]>::try_from(sides).ok());
        for [a, b] in pairs() {
            let disagree = u32::from(a.is_forward == b.is_forward);
            sets.join(2 * a.triangle, 2 * b.triangle + disagree);
            sets.join(2 * a.triangle + 1, 2 * b.triangle + 1 - disagree);
        }
        let roots: Vec<usize> = (0..self.triangles as u32 * 2).map(|item| sets.root(item) as usize).collect();
        let mut votes = vec![0_u32; roots.len()];
        roots.iter().step_by(2).for_each(|&root| votes[root] += 1);
        let sides_of =
            |triangle: u32| [0, 1].map(|turned| roots[2 * triangle as usize + turned]).map(|root| (votes[root], root));
        let outvoted = (0..self.triangles as u32).filter(|&triangle| sides_of(triangle)[0] < sides_of(triangle)[1]);
        let seams =
            pairs().filter(|[a, b]| a.is_forward == b.is_forward && sides_of(a.triangle)[0] == sides_of(a.triangle)[1]);
        let mut flipped: Vec<u32> = outvoted.chain(seams.map(|[a, _]| a.triangle)).collect();
        flipped.sort_unstable();
        flipped.dedup();
        flipped
    }
}
