//! Ribs that arch over a heap, or a long bone that sticks out of a mound.

use std::f64::consts::{PI, TAU};

use geometry::DVec3;
use model::write::Vertices;

use super::Sprout;
use super::lump::Lump;
use crate::grow::atlas::BONE;
use crate::grow::loft::{Section, Station, cord, sides_for};
use crate::noise::blend;

const TRIANGLES_A_RIB: usize = 28;
/// Where it leaves the flesh.
const STAINED: DVec3 = DVec3::new(0.45, 0.12, 0.08);

fn ribs(mut sprout: Sprout, lump: &Lump) -> Vec<Vertices> {
    let side = if sprout.chance.unit() < 0.5 { 1.0 } else { -1.0 } * sprout.chance.between(0.5, 1.1);
    let rib = |number: usize| {
        let angle = side + number as f64 * 0.36;
        let station = |&(share, lift, width): &(f64, f64, f64)| Station {
            at: lump.spot(blend(0.82, 0.22 + 0.05 * number as f64, share), angle).lifted(lump.radius * lift),
            radius: sprout.size * width * 1.3,
            sides: if width == 0.0 { 1 } else { 4 },
            tint: STAINED.lerp(DVec3::ONE, (share * 3.0).min(1.0)),
        };
        let rows = [(0.0, -0.14, 1.1), (0.25, 0.12, 1.1), (0.55, 0.2, 1.0), (0.82, 0.2, 0.75), (1.0, 0.14, 0.0)];
        let section = Section { across: lump.root.towards(angle + PI / 2.0), thickness: 1.3, region: BONE };
        cord(&rows.iter().map(station).collect::<Vec<_>>(), section, &mut sprout.chance)
    };
    (0..sprout.triangles / TRIANGLES_A_RIB).map(rib).collect()
}

fn long_bone(mut sprout: Sprout, lump: &Lump) -> Vertices {
    let angle = sprout.chance.unit() * TAU;
    let spot = lump.spot(sprout.chance.between(0.3, 0.55), angle);
    let (way, length) = ((spot.normal + lump.root.towards(angle + 1.5) * 0.7).normalize(), sprout.size * 9.0);
    let rows = [(-0.6, 1.0, 0.7), (0.66, 0.75, 0.7), (0.86, 1.65, 1.0), (1.0, 1.3, 0.8), (0.98, 0.0, 0.0)];
    let sides = sides_for(&rows.map(|row| row.2), sprout.triangles.min(56));
    let station = |(&(share, width, _), sides): (&(f64, f64, f64), usize)| Station {
        at: spot.at + way * length * share,
        radius: sprout.size * width,
        sides,
        tint: if share < 0.0 { STAINED * 0.3 } else { DVec3::ONE },
    };
    let stations: Vec<Station> = rows.iter().zip(sides).map(station).collect();
    cord(&stations, Section { across: spot.normal, thickness: 0.72, region: BONE }, &mut sprout.chance)
}

pub(super) fn bones(sprout: Sprout, lump: &Lump) -> Vec<Vertices> {
    let has_ribs = sprout.point.number == 0 && sprout.triangles >= 2 * TRIANGLES_A_RIB;
    if has_ribs { ribs(sprout, lump) } else { vec![long_bone(sprout, lump)] }
}
