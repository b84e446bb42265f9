//! What is too thin for the lattice: sinews between lumps, bones, polyps, ropes, threads and webs.

use std::f64::consts::{PI, TAU};

use geometry::{DVec3, triangle};
use model::write::Vertices;

use super::flesh::Flesh;
use super::swellings::Swelling;
use super::textures::{Tints, in_pale_patch};
use crate::grow::atlas::{BONE, Region, SINEW};
use crate::grow::carve::keep_faces;
use crate::grow::growing::Growing;
use crate::grow::loft::{Ring, Section, cord};
use crate::grow::pieces::{PieceSpec, bone, cords};
use crate::grow::plan::{Kind, Point};
use crate::grow::terrain::Spot;
use crate::noise::blend;

/// The triangles that a piece may have, or `None` if it is no strand.
fn allowance(kind: Kind) -> Option<usize> {
    match kind {
        Kind::Bone => Some(36),
        Kind::Ribs => Some(96),
        Kind::Polyp => Some(32),
        Kind::Rope => Some(48),
        Kind::Thread => Some(24),
        Kind::Web => Some(16),
        _ => None,
    }
}

/// As many as fit in a budget, the earliest first.
pub(super) fn mesh(growing: &Growing, flesh: &Flesh, points: &[Point], tints: &Tints, budget: usize) -> Vertices {
    let mut all = Vertices::default();
    for point in points {
        for mut strand in strands(growing, flesh, point, tints) {
            strand.normals = Vertices::smooth_normals(&strand.mesh);
            strand.soft = vec![1.0; strand.normals.len()];
            let is_buried = |at: DVec3| flesh.field(at) < -1.5 * flesh.bed.cell || !flesh.bed.limits.contains(at);
            let shown = keep_faces(&strand, |face| {
                let one = strand.mesh.triangle(face);
                !(one.into_iter().all(is_buried) && is_buried(triangle::center(&one)))
            });
            if all.mesh.triangles.len() + shown.mesh.triangles.len() <= budget {
                all.append(&shown);
            }
        }
    }
    all
}

fn strands(growing: &Growing, flesh: &Flesh, point: &Point, tints: &Tints) -> Vec<Vertices> {
    let lump_at = |at: DVec3| flesh.swellings.iter().find(|one| one.is_lump() && one.point.root.at == at);
    if point.kind == Kind::Vein {
        let (Some(from), Some(to)) = (lump_at(point.root.at), lump_at(point.end)) else { return Vec::new() };
        return Vec::from_iter(sinew(growing, flesh, point, [from, to]).map(|one| paled(one, &SINEW, tints.sinew)));
    }
    let Some(triangles) = allowance(point.kind) else { return Vec::new() };
    let spec = PieceSpec::new(growing, point, triangles);
    let mut strand = match point.kind {
        Kind::Bone | Kind::Ribs => {
            let Some(lump) = lump_at(point.root.at) else { return Vec::new() };
            let spot = |down, angle| on_lump(flesh, lump, down, angle);
            let seat = bone::Seat { root: lump.point.root, radius: lump.size, spot: &spot };
            let bones = if point.kind == Kind::Ribs { bone::ribs(spec, &seat) } else { vec![bone::long_bone(spec, &seat)] };
            return bones.into_iter().map(|one| paled(one, &BONE, tints.bone)).collect();
        }
        Kind::Web => return vec![paled(cords::web(spec), &SINEW, tints.sinew * tints.flesh.map(f64::sqrt))],
        Kind::Polyp => cords::polyp(spec),
        Kind::Rope => cords::rope(spec),
        _ => cords::thread(spec),
    };
    for color in &mut strand.colors {
        *color *= tints.flesh.lerp(tints.fat, 0.3);
    }
    vec![strand]
}

/// Moves a strand from its region of the other style's atlas to the pale patch of this one's texture.
fn paled(mut strand: Vertices, region: &Region, tint: DVec3) -> Vertices {
    for uv in &mut strand.uvs {
        *uv = in_pale_patch((*uv - region.uv(geometry::DVec2::ZERO)) / (region.uv(region.reach()) - region.uv(geometry::DVec2::ZERO)));
    }
    for color in &mut strand.colors {
        *color *= tint;
    }
    strand
}

/// Where a walk out from a lump's root leaves the flesh. `down` runs from 0 at its top to 1 at its rim.
fn on_lump(flesh: &Flesh, lump: &Swelling, down: f64, angle: f64) -> Spot {
    let root = lump.point.root;
    let (sin, cos) = libm::sincos(down * PI / 2.0);
    surface_along(flesh, lump, root.normal * cos + root.towards(angle) * sin)
}

fn surface_along(flesh: &Flesh, lump: &Swelling, way: DVec3) -> Spot {
    let step = flesh.bed.cell / 2.0;
    let mut at = lump.point.root.at;
    for _ in 0..400 {
        if flesh.field(at) > 0.0 {
            break;
        }
        at += way * step;
    }
    Spot { at: at - way * step, normal: way }
}

/// A cord that is stretched through the air from one lump to another.
fn sinew(growing: &Growing, flesh: &Flesh, point: &Point, lumps: [&Swelling; 2]) -> Option<Vertices> {
    const SEGMENTS: usize = 5;
    let mut rng = point.rng(growing.options.seed);
    let [from, to] = [0, 1].map(|own| {
        let (lump, other) = (lumps[own], lumps[1 - own]);
        let towards = (other.point.root.at - lump.point.root.at).normalize_or_zero();
        let way = lump.point.root.normal + towards * 0.6 + lump.point.root.towards(rng.unit() * TAU) * 0.3;
        surface_along(flesh, lump, way.normalize_or(DVec3::Y)).at
    });
    let (scale, length) = (growing.terrain.scale, from.distance(to));
    let is_blocked = growing.terrain.surface.cast(from, to - from, 1.0).is_some();
    if is_blocked || !(0.25 * scale..2.0 * scale).contains(&length) {
        return None;
    }
    let middle = from.midpoint(to);
    let sag = 0.6 * growing.terrain.free_run(middle, DVec3::NEG_Y, 0.2 * length);
    let radius = scale * rng.between(0.016, 0.024);
    let mut rings = Vec::new();
    for index in 0..=SEGMENTS {
        let share = index as f64 / SEGMENTS as f64;
        let slack = 4.0 * share * (1.0 - share);
        let is_end = index == 0 || index == SEGMENTS;
        let sunk = if is_end { lumps[index / SEGMENTS].point.root.normal * -2.5 * radius } else { DVec3::ZERO };
        rings.push(Ring {
            at: from.lerp(to, blend(-0.08, 1.08, share)) - DVec3::Y * sag * slack + sunk,
            radius: radius * if is_end { 2.8 } else { blend(1.6, 0.8, slack) },
            sides: 4,
            tint: DVec3::new(0.6, 0.14, 0.12).lerp(DVec3::ONE, slack * slack),
        });
    }
    let section = Section { across: lumps[0].point.root.normal, thickness: 0.8, region: SINEW };
    Some(cord(&rings, section, &mut rng))
}
