//! Marching cubes over a sparse lattice.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::mesh::Mesh;
use crate::shapes::CUBE_FACES;

pub type Node = [i32; 3];

/// A cube's edge that the surface crosses, as its inner and its outer corner.
pub type Crossed = (usize, usize);

fn corner(cube: Node, bits: usize, sign: i32) -> Node {
    std::array::from_fn(|axis| cube[axis] + sign * (bits >> axis & 1) as i32)
}

/// The closed surface round the nodes that are inside. `crossing` places it between one of them and a neighbour.
///
/// It traces each cube's loops across its faces, in place of the usual table. The way across a face depends on that
/// face alone, so two cubes always agree, and there are no cracks.
pub fn march(inside: &BTreeSet<Node>, crossing: impl Fn(Node, Node) -> DVec3) -> Mesh {
    let cubes: BTreeSet<Node> =
        inside.iter().flat_map(|&node| (0..8).map(move |bits| corner(node, bits, -1))).collect();
    let (mut mesh, mut vertices) = (Mesh::default(), BTreeMap::new());
    for cube in cubes {
        let nodes: [Node; 8] = std::array::from_fn(|bits| corner(cube, bits, 1));
        let mut next = links(nodes.map(|node| inside.contains(&node)));
        while let Some((&first, _)) = next.first_key_value() {
            let mut ring: Vec<u32> = Vec::new();
            let mut edge = first;
            while let Some(following) = next.remove(&edge) {
                let (inner, outer) = (nodes[edge.0], nodes[edge.1]);
                let vertex = vertices.entry((inner, outer)).or_insert_with(|| {
                    mesh.positions.push(crossing(inner, outer));
                    mesh.positions.len() as u32 - 1
                });
                ring.push(*vertex);
                edge = following;
            }
            mesh.triangles.extend(ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]));
        }
    }
    mesh
}

/// From each crossed edge of a cube to the next one of its loop.
pub fn links(is_inside: [bool; 8]) -> BTreeMap<Crossed, Crossed> {
    let mut next = BTreeMap::new();
    for face in CUBE_FACES {
        let at = |step: usize| face[step % 4] as usize;
        for entry in 0..4 {
            if !is_inside[at(entry)] && is_inside[at(entry + 1)] {
                let exit = (entry + 2..entry + 4).find(|&step| !is_inside[at(step)]).unwrap_or(entry + 4);
                next.insert((at(entry + 1), at(entry)), (at(exit - 1), at(exit)));
            }
        }
    }
    next
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::edges::Edges;
    use crate::surface::Surface;

    fn place(node: Node) -> DVec3 {
        node.map(f64::from).into()
    }

    proptest! {
        #[test]
        fn any_nodes_are_sealed_in(inside in prop::collection::btree_set([0..4, 0..4, 0..4], 1..50)) {
            let mesh = march(&inside, |inner, outer| place(inner).midpoint(place(outer)));
            for sides in Edges::of(&mesh).iter() {
                prop_assert_eq!(sides.iter().filter(|side| side.is_forward).count() * 2, sides.len());
            }
            let surface: Surface = mesh.iter().collect();
            for node in (0..64).map(|n| [n % 4, n / 4 % 4, n / 16]) {
                prop_assert_eq!(surface.encloses(place(node)), inside.contains(&node));
            }
        }
    }
}
