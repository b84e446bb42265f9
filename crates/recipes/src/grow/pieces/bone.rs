//! Ribs that arch over a heap, or a long bone that sticks out of a mound.

use std::f64::consts::{PI, TAU};

use geometry::DVec3;
use model::write::Vertices;

use super::PieceSpec;
use crate::grow::atlas::BONE;
use crate::grow::loft::{Ring, Section, cord, sides_for};
use crate::grow::plan::Kind;
use crate::grow::terrain::Spot;
use crate::noise::blend;

const TRIANGLES_A_RIB: usize = 32;
/// Where it leaves the flesh.
const STAINED: DVec3 = DVec3::new(0.45, 0.12, 0.08);

/// The lump that holds a bone.
pub(in crate::grow) struct Seat<'a> {
    pub(in crate::grow) root: Spot,
    pub(in crate::grow) radius: f64,
    /// A place on it, by how far down it is, from 0 at its top to 1 at its rim, and by an angle.
    pub(in crate::grow) spot: &'a dyn Fn(f64, f64) -> Spot,
}

pub(in crate::grow) fn bones(spec: PieceSpec, lump: &Seat) -> Vec<Vertices> {
    if spec.point.kind == Kind::Ribs { ribs(spec, lump) } else { vec![long_bone(spec, lump)] }
}

fn ribs(mut spec: PieceSpec, lump: &Seat) -> Vec<Vertices> {
    let side = if spec.rng.unit() < 0.5 { 1.0 } else { -1.0 } * spec.rng.between(0.5, 1.1) + PI / 2.0;
    let rib = |number: usize| {
        let angle = side + number as f64 * 0.36;
        let make_ring = |&(share, lift, width): &(f64, f64, f64)| Ring {
            at: (lump.spot)(blend(0.74, 0.2 + 0.04 * number as f64, share), angle).lifted(lump.radius * lift),
            radius: spec.size * width * (0.4 + lump.radius / spec.growing.terrain.scale * 0.6),
            sides: 4,
            tint: STAINED.lerp(DVec3::splat(0.85), (lift * 6.0).clamp(0.0, 1.0)),
        };
        // Both ends are in the flesh: with a free tip, it reads as a claw.
        let rows = [(0.0, -0.04, 1.0), (0.24, 0.13, 1.1), (0.5, 0.19, 1.1), (0.76, 0.14, 1.0), (1.0, -0.04, 0.8)];
        let section = Section { across: lump.root.towards(angle + PI / 2.0), thickness: 1.3, region: BONE };
        cord(&rows.iter().map(make_ring).collect::<Vec<_>>(), section, &mut spec.rng)
    };
    (0..spec.triangles / TRIANGLES_A_RIB).map(rib).collect()
}

fn long_bone(mut spec: PieceSpec, lump: &Seat) -> Vertices {
    let angle = spec.rng.unit() * TAU;
    let spot = (lump.spot)(spec.rng.between(0.3, 0.55), angle);
    let (way, length) = ((spot.normal + lump.root.towards(angle + 1.5) * 0.7).normalize(), spec.size * 8.0);
    let rows = [(-0.5, 1.25, 0.8), (0.55, 0.85, 0.8), (0.88, 1.45, 1.0), (1.0, 1.2, 0.8), (0.96, 0.0, 0.0)];
    let sides = sides_for(&rows.map(|row| row.2), spec.triangles);
    let make_ring = |(&(share, width, _), sides): (&(f64, f64, f64), usize)| Ring {
        at: spot.at + way * length * share,
        radius: spec.size * width,
        sides,
        tint: if share < 0.0 { STAINED * 0.3 } else { DVec3::splat(0.8) },
    };
    let rings: Vec<Ring> = rows.iter().zip(sides).map(make_ring).collect();
    cord(&rings, Section { across: spot.normal, thickness: 0.72, region: BONE }, &mut spec.rng)
}
