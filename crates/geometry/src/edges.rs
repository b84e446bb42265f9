//! How the triangles of a mesh meet along their edges, once vertices at one position count as one.

use crate::mesh::Mesh;
use crate::sets::DisjointSets;
use crate::triangle;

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

    /// The edges that exactly two triangles use.
    pub fn manifold(&self) -> impl Iterator<Item = &[Side; 2]> {
        self.iter().filter_map(|sides| sides.try_into().ok())
    }

    /// The edges along which more triangles run one way than the other. A closed surface has none.
    pub fn unbalanced(&self) -> impl Iterator<Item = &[Side]> {
        self.iter().filter(|sides| 2 * sides.iter().filter(|side| side.is_forward).count() != sides.len())
    }

    /// The fewest triangles to turn over so that neighbours agree, ascending. A patch that can never agree, such as a
    /// Möbius strip, gives the triangles along its seams.
    pub fn flipped_triangles(&self) -> Vec<u32> {
        // Item 2n is triangle n as it is, and 2n + 1 is the same turned over. A set holds items that agree.
        let mut sets = DisjointSets::new(self.triangles * 2);
        for [a, b] in self.manifold() {
            let disagree = u32::from(a.is_forward == b.is_forward);
            sets.join(2 * a.triangle, 2 * b.triangle + disagree);
            sets.join(2 * a.triangle + 1, 2 * b.triangle + 1 - disagree);
        }
        let mut votes = vec![0_u32; self.triangles * 2];
        for triangle in 0..self.triangles as u32 {
            votes[sets.root(2 * triangle) as usize] += 1;
        }
        let mut flipped = Vec::new();
        for triangle in 0..self.triangles as u32 {
            let (kept, turned) = (sets.root(2 * triangle), sets.root(2 * triangle + 1));
            // The set's number breaks a tie.
            if (votes[kept as usize], kept) < (votes[turned as usize], turned) {
                flipped.push(triangle);
            }
        }
        for [a, b] in self.manifold() {
            let never_agrees = sets.root(2 * a.triangle) == sets.root(2 * a.triangle + 1);
            if never_agrees && a.is_forward == b.is_forward {
                flipped.push(a.triangle);
            }
        }
        flipped.sort_unstable();
        flipped.dedup();
        flipped
    }
}
