//! Meshes the surface on which a field is zero. It follows the surface from seeds, so that the cost goes with the
//! area that can be seen, and the inside of the host is never visited.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use geometry::cubes::{self, Node};
use geometry::{Bounds, DVec3, Mesh};
use model::write::Vertices;

use crate::grow::carve::keep_faces;
use crate::grow::terrain::Spot;

/// Bounds the time and memory of a build.
const MAX_CUBES: usize = 600_000;
/// Keeps nodes off the round numbers at which hosts have their faces.
const OFFSET: DVec3 = DVec3::new(0.37, 0.41, 0.29);

struct Lattice<'a> {
    /// Negative inside, and about the distance to the surface.
    field: &'a dyn Fn(DVec3) -> f64,
    cell: f64,
    /// It is only looked up, so its order does not reach the mesh.
    values: HashMap<Node, f64>,
    inside: Vec<Node>,
}

impl Lattice<'_> {
    fn place(&self, node: Node) -> DVec3 {
        (DVec3::from(node.map(f64::from)) + OFFSET) * self.cell
    }

    fn cube_at(&self, at: DVec3) -> Node {
        (at / self.cell - OFFSET).floor().to_array().map(|index| index as i32)
    }

    fn is_inside(&mut self, node: Node) -> bool {
        if let Some(value) = self.values.get(&node) {
            return *value < 0.0;
        }
        let value = (self.field)(self.place(node));
        self.values.insert(node, value);
        if value < 0.0 {
            self.inside.push(node);
        }
        value < 0.0
    }

    /// The cube in which a walk out from a spot on the host leaves the inside.
    fn cube_over(&self, spot: &Spot) -> Node {
        let mut height = 0.0;
        for _ in 0..30 {
            let value = (self.field)(spot.lifted(height));
            if value > -0.05 * self.cell {
                break;
            }
            height -= value;
        }
        self.cube_at(spot.lifted(height))
    }

    /// The cubes that the surface passes into from this one.
    fn exits(&mut self, cube: Node) -> Vec<Node> {
        let is_inside: [bool; 8] =
            std::array::from_fn(|bits| self.is_inside(std::array::from_fn(|axis| cube[axis] + (bits >> axis & 1) as i32)));
        let mut exits = Vec::new();
        for axis in 0..3 {
            for side in 0..2 {
                let inside = (0..8).filter(|&bits| bits >> axis & 1 == side && is_inside[bits]).count();
                if inside != 0 && inside != 4 {
                    let mut next = cube;
                    next[axis] += 2 * side as i32 - 1;
                    exits.push(next);
                }
            }
        }
        exits
    }

    /// NaN if the outer node was never looked at, as behind the surface.
    fn crossing(&self, inner: Node, outer: Node) -> DVec3 {
        let Some(&(mut above)) = self.values.get(&outer) else { return DVec3::NAN };
        let mut below = self.values[&inner];
        let (mut low, mut high) = (self.place(inner), self.place(outer));
        // The field has a kink where it passes through the host, so a straight line between the nodes would miss.
        for _ in 0..2 {
            let middle = low.midpoint(high);
            let value = (self.field)(middle);
            if value < 0.0 {
                (low, below) = (middle, value);
            } else {
                (high, above) = (middle, value);
            }
        }
        low.lerp(high, (below / (below - above)).clamp(0.02, 0.98))
    }
}

/// The parts of the surface that lie over the seeds, as far as a little past `limits`.
pub(super) fn mesh(field: &dyn Fn(DVec3) -> f64, cell: f64, seeds: &[Spot], limits: &Bounds) -> Result<Mesh, String> {
    let mut lattice = Lattice { field, cell, values: HashMap::default(), inside: Vec::new() };
    let limits = limits.grown(2.0 * cell);
    let mut waiting: Vec<Node> = seeds.iter().map(|seed| lattice.cube_over(seed)).collect();
    let mut visited = HashSet::default();
    while let Some(cube) = waiting.pop() {
        if limits.contains(lattice.place(cube) + cell / 2.0) && visited.insert(cube) {
            waiting.extend(lattice.exits(cube));
        }
        if visited.len() > MAX_CUBES {
            return Err(format!("its surface takes more than {MAX_CUBES} cells: give it a simpler host, or smaller sizes"));
        }
    }
    let inside: BTreeSet<Node> = lattice.inside.iter().copied().collect();
    let closed: Vertices = cubes::march(&inside, |inner, outer| lattice.crossing(inner, outer)).into();
    Ok(keep_faces(&closed, |face| closed.mesh.triangle(face).iter().all(|corner| corner.is_finite())).mesh)
}
