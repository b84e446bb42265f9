//! A ridge that crawls over the host, and forks once.

use geometry::{DVec3, dvec2, triangle};
use model::write::Vertices;

use super::PieceSpec;
use crate::grow::atlas::SINEW;
use crate::grow::loft::{Vertex, heading, mesh_of, ping_pong, shade};
use crate::grow::terrain::{Spot, Terrain};
use crate::noise::{Rng, blend};

const TRIANGLES_A_SEGMENT: usize = 4;

/// Each place that it passes, with its heading there. A longer one begins as a shorter one does.
fn path(terrain: &Terrain, start: (Spot, DVec3), length: f64, mut rng: Rng) -> Vec<(Spot, DVec3)> {
    let (step, mut bend, phase) = (0.04 * terrain.scale, 0.0, rng.unit() * 6.0);
    let mut path = vec![start];
    for taken in 0..((length / step) as u32).min(2000) {
        let (spot, onward) = path[path.len() - 1];
        bend = blend(bend, rng.between(-0.4, 0.4), 0.3);
        let turn = heading(bend + 0.2 * libm::cos(f64::from(taken) * 0.5 + phase));
        let Some(next) = terrain.crawl(&spot, onward * turn.x + spot.normal.cross(onward) * turn.y, step) else {
            break;
        };
        path.push(next);
    }
    path
}

/// The indices of the places that matter most to its shape, which puts corners first.
fn bends(path: &[(Spot, DVec3)], segments: usize) -> Vec<usize> {
    let mut kept = vec![0, path.len() - 1];
    while kept.len() <= segments {
        let strays = kept.windows(2).flat_map(|ends| {
            let [from, to] = [ends[0], ends[1]].map(|end| path[end].0.at);
            (ends[0] + 1..ends[1]).map(move |index| {
                let Spot { at, normal } = path[index].0;
                let off = at - triangle::closest_on_segment(from, to, at);
                (off.length() + 2.0 * off.dot(normal).abs(), index)
            })
        });
        let Some((_, index)) = strays.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        kept.insert(kept.partition_point(|&other| other < index), index);
    }
    kept
}

fn ridge(path: &[(Spot, DVec3)], width: f64, triangles: usize, rng: &mut Rng) -> Option<Vertices> {
    if path.len() <= 2 {
        return None;
    }
    let kept = bends(path, triangles / TRIANGLES_A_SEGMENT);
    let along = ping_pong(kept.iter().map(|&index| path[index].0.at), &SINEW, rng);
    let lane = rng.between(-0.7, 0.7) * SINEW.reach().y;
    let mut vertices = Vec::new();
    for (row, &index) in kept.iter().enumerate() {
        let [before, after] = [row.saturating_sub(1), (row + 1).min(kept.len() - 1)].map(|row| path[kept[row]].0.at);
        let (spot, share) = (path[index].0, index as f64 / (path.len() - 1) as f64);
        let normal = (spot.normal + path[(index + 1).min(path.len() - 1)].0.normal).normalize_or(spot.normal);
        let left = normal.cross(after - before).normalize_or(spot.normal.cross(path[index].1));
        let width = width * blend(1.0, 0.2, share * share * share) * rng.between(0.8, 1.2);
        let crest = if row == 0 { 0.0 } else { 1.1 };
        for (aside, rise, lightness) in [(1.0, -0.1, 0.14), (0.0, crest, 0.42), (-1.0, -0.1, 0.14)] {
            let uv = SINEW.uv(dvec2(along[row], lane + aside * 9.0));
            vertices.push(Vertex { at: spot.at + (left * aside + normal * rise) * width, uv, tint: shade(lightness) });
        }
    }
    let corners = (0..kept.len() as u32 - 1).flat_map(|row| [3 * row, 3 * row + 1]);
    Some(mesh_of(vertices, corners.flat_map(|at| [[at, at + 1, at + 4], [at, at + 4, at + 3]]).collect()))
}

pub(super) fn veins(mut spec: PieceSpec) -> Vec<Vertices> {
    let (terrain, root, seed) = (spec.growing.terrain, spec.point.root, spec.growing.options.seed);
    let rng = |purpose: &str| Rng::new(seed, purpose, spec.point.number);
    // Of a few ways out, it takes the first that gets far, as judged at a length that no value changes.
    let ways = [(); 5].map(|()| (root, root.towards(spec.rng.between(-3.0, 3.0))));
    let start = ways.into_iter().rev().max_by_key(|&way| path(terrain, way, terrain.scale, rng("stem")).len());
    let stem = path(terrain, start.unwrap_or(ways[0]), spec.size, rng("stem"));
    let width = (0.02 * terrain.scale + 0.01 * spec.size) * spec.rng.between(0.85, 1.15);

    let for_fork = if spec.triangles >= 32 { spec.triangles / 3 } else { 0 };
    let mut fork = None;
    if for_fork > 0
        && let Some(&(spot, onward)) = stem.get(12)
    {
        let aside = spot.normal.cross(onward) * if spec.point.number.is_multiple_of(2) { 1.0 } else { -1.0 };
        let branch = path(terrain, (spot, (onward + aside).normalize_or(onward)), spec.size * 0.45, rng("fork"));
        fork = ridge(&branch, width * 0.65, for_fork, &mut spec.rng);
    }
    ridge(&stem, width, spec.triangles - for_fork, &mut spec.rng).into_iter().chain(fork).collect()
}
