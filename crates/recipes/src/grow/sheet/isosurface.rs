//! Meshes the surface on which a field is zero. It follows the surface from seeds, so that the cost goes with the
//! area that can be seen, and the inside of the host is never visited.

use foldhash::{HashMap, HashSet};
use geometry::cubes::{self, Node};
use geometry::{Bounds, DVec3, Mesh};

use crate::grow::terrain::Spot;

/// Bounds the time and memory of a build.
const MAX_CUBES: usize = 600_000;
/// Keeps nodes off the round numbers at which hosts have their faces.
const OFFSET: DVec3 = DVec3::new(0.37, 0.41, 0.29);
/// For each axis, the corners on a cube's lower side, as bits.
const LOWER_CORNERS: [usize; 3] = [0b0101_0101, 0b0011_0011, 0b0000_1111];

/// Its hash maps are only looked up, so their order does not reach the mesh.
struct Lattice<'a> {
    /// Negative inside, and about the distance to the surface.
    field: &'a dyn Fn(DVec3) -> f64,
    cell: f64,
    values: HashMap<Node, f64>,
    /// By the inner and the outer node of the edge that each is on.
    vertices: HashMap<(Node, Node), u32>,
    mesh: Mesh,
}

fn corner([x, y, z]: Node, bits: usize) -> Node {
    let bits = bits as i32;
    [x + (bits & 1), y + (bits >> 1 & 1), z + (bits >> 2)]
}

impl Lattice<'_> {
    fn place(&self, [x, y, z]: Node) -> DVec3 {
        (DVec3::new(x.into(), y.into(), z.into()) + OFFSET) * self.cell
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
        (spot.lifted(height) / self.cell - OFFSET).floor().to_array().map(|index| index as i32)
    }

    /// A bit for each corner that is inside.
    fn case(&mut self, cube: Node) -> usize {
        let mut case = 0;
        for bits in 0..8 {
            let node = corner(cube, bits);
            let at = self.place(node);
            if *self.values.entry(node).or_insert_with(|| (self.field)(at)) < 0.0 {
                case |= 1 << bits;
            }
        }
        case
    }

    fn vertex(&mut self, inner: Node, outer: Node) -> u32 {
        if let Some(&known) = self.vertices.get(&(inner, outer)) {
            return known;
        }
        let (mut below, mut above) = (self.values[&inner], self.values[&outer]);
        let (mut low, mut high) = (self.place(inner), self.place(outer));
        // The field has a kink where it passes through the host, so a straight line between the nodes would miss.
        let middle = low.midpoint(high);
        let value = (self.field)(middle);
        if value < 0.0 {
            (low, below) = (middle, value);
        } else {
            (high, above) = (middle, value);
        }
        let vertex = self.mesh.positions.len() as u32;
        self.mesh.positions.push(low.lerp(high, (below / (below - above)).clamp(0.02, 0.98)));
        self.vertices.insert((inner, outer), vertex);
        vertex
    }
}

/// For each case of a cube, its triangles. Each of their corners is on an edge, from an inner corner to an outer one.
fn triangle_table() -> Vec<Vec<[(usize, usize); 3]>> {
    let mut table = Vec::new();
    for case in 0..256 {
        let mut next = cubes::links(std::array::from_fn(|bits| case >> bits & 1 == 1));
        let mut triangles = Vec::new();
        while let Some((first, mut edge)) = next.pop_first() {
            while let Some(following) = next.remove(&edge) {
                if following != first {
                    triangles.push([first, edge, following]);
                }
                edge = following;
            }
        }
        table.push(triangles);
    }
    table
}

/// The parts of the surface that lie over the seeds, as far as a little past `limits`.
pub(super) fn mesh(field: &dyn Fn(DVec3) -> f64, cell: f64, seeds: &[Spot], limits: &Bounds) -> Result<Mesh, String> {
    let mut lattice =
        Lattice { field, cell, values: HashMap::default(), vertices: HashMap::default(), mesh: Mesh::default() };
    let limits = limits.grown(2.0 * cell);
    let table = triangle_table();
    let mut waiting: Vec<Node> = seeds.iter().map(|seed| lattice.cube_over(seed)).collect();
    let mut visited = HashSet::default();
    while let Some(cube) = waiting.pop() {
        if !limits.contains(lattice.place(cube) + cell / 2.0) || !visited.insert(cube) {
            continue;
        }
        if visited.len() > MAX_CUBES {
            return Err(format!(
                "its surface takes more than {MAX_CUBES} cells: give it a simpler host, or smaller sizes"
            ));
        }
        let case = lattice.case(cube);
        for edges in &table[case] {
            let corners = edges.map(|(inner, outer)| lattice.vertex(corner(cube, inner), corner(cube, outer)));
            lattice.mesh.triangles.push(corners);
        }
        // The surface goes on through each side whose corners differ.
        for (axis, lower) in LOWER_CORNERS.into_iter().enumerate() {
            for (side, step) in [(lower, -1), (lower ^ 255, 1)] {
                if case & side != 0 && case & side != side {
                    let mut next = cube;
                    next[axis] += step;
                    waiting.push(next);
                }
            }
        }
    }
    Ok(lattice.mesh)
}
