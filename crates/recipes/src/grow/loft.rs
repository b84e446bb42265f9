//! Meshes from rings of vertices. Two rings cost a triangle for each of their vertices, and a ring of one is a tip.

use std::f64::consts::TAU;

use geometry::{DVec2, DVec3, dvec2, dvec3};
use model::write::Vertices;

use super::atlas::{PIXELS_A_METRE, Region};
use crate::noise::Chance;

#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub(super) at: DVec3,
    pub(super) uv: DVec2,
    pub(super) tint: DVec3,
}

pub(super) fn heading(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    dvec2(cos, sin)
}

pub(super) fn knotted(knots: impl IntoIterator<Item = Knot>, triangles: Vec<[u32; 3]>) -> Vertices {
    let mut vertices = Vertices::default();
    for knot in knots {
        vertices.mesh.positions.push(knot.at);
        vertices.uvs.push(knot.uv);
        vertices.colors.push(knot.tint);
    }
    vertices.mesh.triangles = triangles;
    vertices
}

/// `knot` is given a ring's index and an angle. Angles turn anticlockwise, seen from beyond the last ring.
pub(super) fn loft(sides: &[usize], mut knot: impl FnMut(usize, f64) -> Knot) -> Vertices {
    // Each other ring is turned half a side, so that no edge runs the whole length.
    let turn = |ring: usize, side: usize| (side as f64 + (ring % 2) as f64 / 2.0) / sides[ring] as f64;
    let (mut knots, mut triangles) = (Vec::new(), Vec::new());
    for (ring, &count) in sides.iter().enumerate() {
        let first = knots.len();
        knots.extend((0..count).map(|side| knot(ring, TAU * turn(ring, side))));
        let Some(last) = ring.checked_sub(1) else { continue };
        let under = |side: usize| (first - sides[last] + side % sides[last]) as u32;
        let over = |side: usize| (first + side % count) as u32;
        let edges = |count: usize| if count == 1 { 0 } else { count };
        let (mut low, mut high) = (0, 0);
        while low < edges(sides[last]) || high < edges(count) {
            let middle = |ring, side| turn(ring, side) + turn(ring, side + 1);
            if high == edges(count) || (low < edges(sides[last]) && middle(last, low) <= middle(ring, high)) {
                triangles.push([under(low), under(low + 1), over(high)]);
                low += 1;
            } else {
                triangles.push([under(low), over(high + 1), over(high)]);
                high += 1;
            }
        }
    }
    knotted(knots, triangles)
}

/// Sides for rings in these proportions, as many as `triangles` pay for. A proportion of 0 is a tip.
pub(super) fn sides_for(proportions: &[f64], triangles: usize) -> Vec<usize> {
    let sides = |most: usize| -> Vec<usize> {
        let of = |&share: &f64| if share == 0.0 { 1 } else { ((share * most as f64 / 2.0).round() as usize).max(3) };
        proportions.iter().map(of).collect()
    };
    let cost = |sides: &Vec<usize>| sides.windows(2).flatten().filter(|&&count| count > 1).sum::<usize>();
    (1..100).map(sides).take_while(|sides| cost(sides) <= triangles).last().unwrap_or_else(|| sides(0))
}

/// One cross-section of a cord.
#[derive(Clone, Copy, Debug)]
pub(super) struct Station {
    pub(super) at: DVec3,
    pub(super) radius: f64,
    pub(super) sides: usize,
    pub(super) tint: DVec3,
}

/// How a cord's cross-section lies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Section {
    /// Never along the cord.
    pub(super) across: DVec3,
    /// The radius towards `across`, as a share of the other.
    pub(super) thickness: f64,
    pub(super) region: Region,
}

/// Pixels along a region for each of some places. They turn back at its ends, where a wrap would need a seam.
pub(super) fn to_and_fro(places: impl Iterator<Item = DVec3>, region: &Region, chance: &mut Chance) -> Vec<f64> {
    let reach = region.reach().x;
    let (mut along, mut way, mut last) = (chance.between(-reach, 0.0), 1.0, None);
    let next = |at: DVec3| {
        let step = last.replace(at).map_or(0.0, |last: DVec3| last.distance(at) * PIXELS_A_METRE).min(reach);
        way = if (along + way * step).abs() > reach { -way } else { way };
        along += way * step;
        along
    };
    places.map(next).collect()
}

/// A tube whose rings are all a little rough.
pub(super) fn cord(stations: &[Station], section: Section, chance: &mut Chance) -> Vertices {
    let along = to_and_fro(stations.iter().map(|station| station.at), &section.region, chance);
    let lane = chance.between(-0.5, 0.5) * section.region.reach().y;
    let sides: Vec<usize> = stations.iter().map(|station| station.sides).collect();
    loft(&sides, |ring, angle| {
        let (station, last) = (stations[ring], stations.len() - 1);
        let onward = (stations[(ring + 1).min(last)].at - stations[ring.saturating_sub(1)].at).normalize_or(DVec3::Y);
        let first = section.across.reject_from_normalized(onward).normalize_or(onward.any_orthonormal_vector());
        let (round, radius) = (heading(angle), if station.sides == 1 { 0.0 } else { station.radius });
        let out = first * round.x * section.thickness + onward.cross(first) * round.y;
        let width = (radius * PIXELS_A_METRE * 1.4).min(section.region.reach().y / 2.0);
        Knot {
            at: station.at + out * radius * chance.between(0.9, 1.1),
            uv: section.region.uv(dvec2(along[ring], lane + round.y * width)),
            tint: station.tint,
        }
    })
}

/// A shade of the picture's own colour. Darker ones turn a little towards a bruise.
pub(super) fn shade(lightness: f64) -> DVec3 {
    let lightness = lightness.clamp(0.0, 1.0);
    dvec3(lightness, lightness * (0.7 + 0.3 * lightness), lightness * (0.85 + 0.15 * lightness))
}
