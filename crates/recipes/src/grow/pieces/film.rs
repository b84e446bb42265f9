//! A fan draped a few millimetres off the host.

use std::f64::consts::TAU;

use geometry::{DVec3, Mesh};
use model::write::Vertices;

use super::PieceSpec;
use crate::grow::atlas::FILM;
use crate::grow::loft::{Vertex, heading, loft, shade, sides_for};
use crate::grow::options::Edge;
use crate::grow::terrain::{Spot, Terrain};

pub(super) fn fan(mut spec: PieceSpec) -> Vertices {
    let (terrain, root, rng) = (spec.growing.terrain, spec.point.root, &mut spec.rng);
    // The lobes are shallow: deep ones read as a starfish.
    let lobes = [(1.0, 0.16), (2.0, 0.2), (3.0, 0.12), (5.0, 0.08), (11.0, 0.035)]
        .map(|(count, depth)| (count, depth, rng.unit() * TAU));
    let is_cut = spec.growing.options.edge == Edge::Cut;
    let outline = |angle: f64| {
        if is_cut {
            return 1.2;
        }
        1.0 + lobes.iter().map(|(count, depth, phase)| depth * libm::sin(angle * count + phase)).sum::<f64>()
    };
    let (turn, lightness) = (rng.unit() * TAU, rng.between(0.8, 1.0));
    let thickness = (rng.between(0.005, 0.009) * terrain.scale).max(0.0005);
    let (proportions, reaches): (&[f64], &[f64]) =
        if spec.triangles < 22 { (&[1.0, 0.0], &[1.0, 0.0]) } else { (&[1.0, 0.36, 0.0], &[1.0, 0.62, 0.0]) };
    let sides = sides_for(proportions, spec.triangles);
    let mut fan = loft(&sides, |ring, angle| {
        let (direction, wanted) = (root.towards(angle), spec.size * outline(angle));
        let drape = terrain.drape(&root, direction, wanted);
        let distance = drape.length * reaches[ring];
        let lift = if ring == 0 { thickness * 0.25 } else { thickness };
        // Where the host cuts it short, the texture is cut short too, and not squeezed.
        let into_blot = (distance / wanted).max(reaches[ring] * 0.5);
        Vertex {
            at: root.lifted(drape.height(distance) + lift) + direction * distance,
            uv: FILM.uv(heading(turn - angle) * FILM.reach().x * into_blot),
            tint: shade(lightness * if ring == 0 { 0.62 } else { 1.0 }),
        }
    });
    clear_the_host(&mut fan.mesh, terrain, &root, thickness * 0.2);
    fan
}

/// Raises each face that the host would show through, as it would where the host curves or a stone stands proud.
fn clear_the_host(mesh: &mut Mesh, terrain: &Terrain, root: &Spot, margin: f64) {
    const SAMPLES: [[f64; 3]; 7] = [
        [0.34, 0.33, 0.33],
        [0.48, 0.48, 0.04],
        [0.04, 0.48, 0.48],
        [0.48, 0.04, 0.48],
        [0.7, 0.15, 0.15],
        [0.15, 0.7, 0.15],
        [0.15, 0.15, 0.7],
    ];
    let relief = 0.05 * terrain.scale;
    for (face, weights) in
        (0..mesh.triangles.len()).flat_map(|face| SAMPLES.map(|weights| (face, DVec3::from(weights))))
    {
        let [a, b, c] = mesh.triangle(face);
        let above = a * weights.x + b * weights.y + c * weights.z + root.normal * relief;
        let Some(hit) = terrain.surface.cast(above, -root.normal, relief + margin) else { continue };
        let lack = (relief + margin - hit.distance) / weights.length_squared();
        for (corner, weight) in mesh.triangles[face].into_iter().zip(weights.to_array()) {
            mesh.positions[corner as usize] += root.normal * lack * weight;
        }
    }
}
