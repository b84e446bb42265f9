//! The values at each vertex that the simplifier tries to keep, beside its position.

use crate::document::array::{Array, Format};
use crate::document::geometry::Geometry;

// The first column of each kind.
const NORMAL: usize = 0;
const UV: usize = 3;
const COLOR: usize = 5;
const SKIN: usize = 9;
const MORPH: usize = 13;
/// How far, as a share of the mesh's size, a change of 1 in each column is worth.
pub(super) const WEIGHTS: [f32; 19] =
    [0.02, 0.02, 0.02, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];

/// A fixed number from -1 to 1 that has nothing to do with its neighbours'.
fn scatter(item: usize, column: usize) -> f64 {
    libm::sin((item * 7 + column + 1).pow(2) as f64 * 12.9898)
}

/// Any number of joints and of morph targets are each mixed down to a few values that differ where they do.
pub(super) fn kept_values(geometry: &Geometry, size: f64) -> Vec<[f32; WEIGHTS.len()]> {
    let mut rows = vec![[0.0_f32; WEIGHTS.len()]; geometry.vertex_count()];
    for (name, first, width) in [("NORMAL", NORMAL, 3), ("TEXCOORD_0", UV, 2), ("COLOR_0", COLOR, 4)] {
        let Some(array) = geometry.attributes.get(name) else { continue };
        // Tiled UVs are scaled down to the same range.
        let [least, most] = Array { format: Format::FLOAT, ..array.clone() }.bounds();
        let range = if first == UV {
            least.iter().zip(most).map(|(least, most)| most - least).fold(1.0, f64::max)
        } else {
            1.0
        };
        for (vertex, row) in rows.iter_mut().enumerate() {
            for (value, stored) in row[first..first + width].iter_mut().zip(array.element(vertex)) {
                *value = (stored / range) as f32;
            }
        }
    }
    let set = |n| geometry.attributes.get(&format!("JOINTS_{n}")).zip(geometry.attributes.get(&format!("WEIGHTS_{n}")));
    for (joints, weights) in (0..).map_while(set) {
        for (vertex, row) in rows.iter_mut().enumerate() {
            for (&joint, &weight) in
                joints.element(vertex).iter().zip(weights.element(vertex)).filter(|(_, weight)| **weight != 0.0)
            {
                (0..4).for_each(|column| row[SKIN + column] += (weight * scatter(joint as usize, column)) as f32);
            }
        }
    }
    for (target, offsets) in geometry.targets.iter().filter_map(|target| target.get("POSITION")).enumerate() {
        let shares = [1.0_f64.copysign(scatter(target, 0)), scatter(target, 1)];
        for (vertex, row) in rows.iter_mut().enumerate() {
            for column in 0..6 {
                row[MORPH + column] += (offsets.vec3(vertex)[column % 3] / size * shares[column / 3]) as f32;
            }
        }
    }
    rows
}
