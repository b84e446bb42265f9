//! A ridge that crawls over the host, and forks once.

use geometry::{DVec3, dvec2, triangle};
use model::write::Vertices;

use super::Sprout;
use crate::grow::atlas::SINEW;
use crate::grow::loft::{Knot, heading, knotted, shade, to_and_fro};
use crate::grow::terrain::{Spot, Terrain};
use crate::noise::{Chance, blend};

const TRIANGLES_A_SEGMENT: usize = 4;

/// Each place that it passes, with its heading there. A longer one begins as a shorter one does.
fn path(terrain: &Terrain, start: (Spot, DVec3), length: f64, mut chance: Chance) -> Vec<(Spot, DVec3)> {
    let (step, mut bend, phase) = (0.04 * terrain.scale, 0.0, chance.unit() * 6.0);
    let mut path = vec![start];
    for taken in 0..((length / step) as u32).min(2000) {
        let (spot, onward) = path[path.len() - 1];
        bend = blend(bend, chance.between(-0.4, 0.4), 0.3);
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

fn ridge(path: &[(Spot, DVec3)], width: f64, triangles: usize, chance: &mut Chance) -> Option<Vertices> {
    let kept = (path.len() > 2).then(|| bends(path, triangles / TRIANGLES_A_SEGMENT))?;
    let along = to_and_fro(kept.iter().map(|&index| path[index].0.at), &SINEW, chance);
    let lane = chance.between(-0.7, 0.7) * SINEW.reach().y;
    let mut knots = Vec::new();
    for (row, &index) in kept.iter().enumerate() {
        let [before, after] = [row.saturating_sub(1), (row + 1).min(kept.len() - 1)].map(|row| path[kept[row]].0.at);
        let (spot, share) = (path[index].0, index as f64 / (path.len() - 1) as f64);
        let normal = (spot.normal + path[(index + 1).min(path.len() - 1)].0.normal).normalize_or(spot.normal);
        let left = normal.cross(after - before).normalize_or(spot.normal.cross(path[index].1));
        let width = width * blend(1.0, 0.2, share * share * share) * chance.between(0.8, 1.2);
        let crest = if row == 0 { 0.0 } else { 1.1 };
        for (aside, rise, lightness) in [(1.0, -0.1, 0.14), (0.0, crest, 0.42), (-1.0, -0.1, 0.14)] {
            let uv = SINEW.uv(dvec2(along[row], lane + aside * 9.0));
            knots.push(Knot { at: spot.at + (left * aside + normal * rise) * width, uv, tint: shade(lightness) });
        }
    }
    let corners = (0..kept.len() as u32 - 1).flat_map(|row| [3 * row, 3 * row + 1]);
    Some(knotted(knots, corners.flat_map(|at| [[at, at + 1, at + 4], [at, at + 4, at + 3]]).collect()))
}

pub(super) fn veins(mut sprout: Sprout) -> Vec<Vertices> {
    let (terrain, root, seed) = (sprout.garden.terrain, sprout.point.root, sprout.garden.options.seed);
    let chance = |purpose: &str| Chance::new(seed, purpose, sprout.point.number);
    // Of a few ways out, it takes the first that gets far, as judged at a length that no value changes.
    let ways = [(); 5].map(|()| (root, root.towards(sprout.chance.between(-3.0, 3.0))));
    let start = ways.into_iter().rev().max_by_key(|&way| path(terrain, way, terrain.scale, chance("stem")).len());
    let stem = path(terrain, start.unwrap_or(ways[0]), sprout.size, chance("stem"));
    let width = (0.02 * terrain.scale + 0.01 * sprout.size) * sprout.chance.between(0.85, 1.15);

    let for_fork = if sprout.triangles >= 32 { sprout.triangles / 3 } else { 0 };
    let fork = stem.get(12).filter(|_| for_fork > 0).map(|&(spot, onward)| {
        let aside = spot.normal.cross(onward) * if sprout.point.number.is_multiple_of(2) { 1.0 } else { -1.0 };
        path(terrain, (spot, (onward + aside).normalize_or(onward)), sprout.size * 0.45, chance("fork"))
    });
    let fork = fork.and_then(|fork| ridge(&fork, width * 0.65, for_fork, &mut sprout.chance));
    ridge(&stem, width, sprout.triangles - for_fork, &mut sprout.chance).into_iter().chain(fork).collect()
}
