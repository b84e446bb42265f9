//! Polyps, ropes, threads, trunks and webs. Near by, a thick cord has six sides at least: five read as a girder.

use std::f64::consts::{PI, TAU};

use geometry::DVec3;
use model::write::Vertices;

use super::PieceSpec;
use crate::grow::atlas::SINEW;
use crate::grow::choke::along_trunk;
use crate::grow::loft::{Ring, Section, cord, shade, sides_for};
use crate::noise::blend;

fn sinew(across: DVec3) -> Section {
    Section { across, thickness: 0.88, region: SINEW }
}

/// Each row is a share of the length, a radius, a proportion of sides and a lightness.
fn turned(spec: &mut PieceSpec, rows: &[[f64; 4]], radius: f64, axis: impl Fn(f64) -> DVec3) -> Vertices {
    let sides = sides_for(&rows.iter().map(|row| row[2]).collect::<Vec<_>>(), spec.triangles);
    let make_ring = |(&[share, width, _, lightness], sides): (&[f64; 4], usize)| Ring {
        at: axis(share),
        radius: radius * width,
        sides,
        tint: shade(lightness),
    };
    let across = (axis(1.0) - axis(0.0)).cross(DVec3::Y).normalize_or(DVec3::X);
    cord(&rows.iter().zip(sides).map(make_ring).collect::<Vec<_>>(), sinew(across), &mut spec.rng)
}

pub(in crate::grow) fn polyp(mut spec: PieceSpec) -> Vertices {
    const ROWS: [[f64; 4]; 5] = [
        [-0.06, 0.6, 0.7, 0.2],
        [0.45, 0.36, 0.6, 0.4],
        [0.62, 1.0, 1.0, 0.8],
        [0.86, 0.85, 1.0, 1.0],
        [1.0, 0.0, 0.0, 0.55],
    ];
    let (root, height) = (spec.point.root, spec.size);
    // It nods towards the open air. Upright, it reads as a chess pawn.
    let room = |way: &DVec3| spec.growing.terrain.free_run(root.lifted(height * 0.8), *way, height);
    let ways = [(); 4].map(|()| root.towards(spec.rng.unit() * TAU));
    let way = ways.into_iter().max_by(|a, b| room(a).total_cmp(&room(b))).unwrap_or(DVec3::X);
    let lean = way * spec.rng.between(0.45, 0.8) - DVec3::Y * 0.15;
    turned(&mut spec, &ROWS, height * 0.22, |share| root.at + (DVec3::Y * share + lean * share * share) * height)
}

/// Dark and beaded, since a pale cone reads as an icicle.
pub(in crate::grow) fn thread(mut spec: PieceSpec) -> Vertices {
    const ONE_BEAD: [[f64; 4]; 5] = [
        [-0.02, 1.0, 0.5, 0.2],
        [0.14, 0.25, 0.5, 0.25],
        [0.8, 0.2, 0.5, 0.3],
        [0.94, 1.1, 1.0, 0.5],
        [1.0, 0.0, 0.0, 0.3],
    ];
    const TWO_BEADS: [[f64; 4]; 7] = [
        [-0.02, 0.8, 0.5, 0.2],
        [0.34, 0.2, 0.5, 0.25],
        [0.45, 0.75, 0.8, 0.5],
        [0.5, 0.2, 0.5, 0.25],
        [0.82, 0.2, 0.5, 0.3],
        [0.94, 1.1, 1.0, 0.5],
        [1.0, 0.0, 0.0, 0.3],
    ];
    let (root, terrain) = (spec.point.root, spec.growing.terrain);
    let length = terrain.free_run(root.lifted(0.01 * terrain.scale), DVec3::NEG_Y, spec.size * 1.2) / 1.2;
    let rows: &[[f64; 4]] = if spec.triangles < 33 { &ONE_BEAD } else { &TWO_BEADS };
    turned(&mut spec, rows, 0.03 * terrain.scale, |share| root.at - DVec3::Y * share * length)
}

/// A cord between two roots, where it flares. It swells and narrows on the way.
fn span(spec: &mut PieceSpec, radius: f64, flare: f64, across: DVec3, axis: impl Fn(f64) -> DVec3) -> Vertices {
    let sides = match spec.triangles {
        ..32 => 3,
        32..48 => 4,
        48..190 => 6,
        _ => 7,
    };
    let (segments, phase) = (spec.triangles / (2 * sides), spec.rng.unit() * TAU);
    let lightness = spec.rng.between(0.5, 0.85);
    let make_ring = |ring: usize| {
        let (share, is_end) = (ring as f64 / segments as f64, ring == 0 || ring == segments);
        let swell = libm::sin(share * 13.0 + phase);
        Ring {
            at: axis(blend(-0.025, 1.025, share)),
            radius: radius * if is_end { flare } else { 1.0 + 0.2 * swell },
            sides,
            tint: shade(lightness * if is_end { 0.5 } else { 0.85 + 0.15 * swell }),
        }
    };
    cord(&(0..=segments).map(make_ring).collect::<Vec<_>>(), sinew(across), &mut spec.rng)
}

pub(in crate::grow) fn rope(mut spec: PieceSpec) -> Vertices {
    let (terrain, from, to) = (spec.growing.terrain, spec.point.root.at, spec.point.end);
    let under = from.midpoint(to) - DVec3::Y * 0.1 * terrain.scale;
    let sag = spec.size.min(0.1 * terrain.scale + 0.7 * terrain.free_run(under, DVec3::NEG_Y, 2.0 * spec.size));
    let radius = 0.018 * terrain.scale + 0.035 * spec.size;
    let axis = |share: f64| from.lerp(to, share) - DVec3::Y * sag * 4.0 * share * (1.0 - share);
    span(&mut spec, radius, 1.6, (to - from).cross(DVec3::Y), axis)
}

pub(super) fn trunk(mut spec: PieceSpec) -> Vertices {
    let (point, seed, radius) = (spec.point, spec.growing.options.seed, spec.size);
    span(&mut spec, radius, 1.7, DVec3::Z, |share| along_trunk(point, seed, share))
}

/// Flat, wide at the rim and pinched on the way.
pub(in crate::grow) fn web(mut spec: PieceSpec) -> Vertices {
    let (from, to) = (spec.point.root.at, spec.point.end);
    let rows: &[(f64, f64)] = match spec.triangles {
        ..24 => &[(0.0, 0.4), (0.45, 0.14), (1.08, 1.0)],
        _ => &[(0.0, 0.45), (0.25, 0.14), (0.7, 0.22), (1.08, 1.2)],
    };
    let make_ring = |&(share, width): &(f64, f64)| Ring {
        at: from.lerp(to, share) - DVec3::Y * 0.05 * from.distance(to) * libm::sin(share * PI),
        radius: spec.size * width,
        sides: 4,
        tint: shade(0.9 - 0.4 * width),
    };
    let rings: Vec<Ring> = rows.iter().map(make_ring).collect();
    cord(&rings, Section { thickness: 0.2, ..sinew(DVec3::Z) }, &mut spec.rng)
}
