//! Meshes from rings of vertices. Two rings cost a triangle for each of their vertices, and a ring of one is a tip.

use std::f64::consts::TAU;

use geometry::{DVec2, DVec3, dvec2, dvec3};
use model::write::Vertices;

use super::atlas::{PIXELS_A_METRE, Region};
use crate::noise::Rng;

#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    pub(super) at: DVec3,
    pub(super) uv: DVec2,
    pub(super) tint: DVec3,
}

pub(super) fn heading(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    dvec2(cos, sin)
}

pub(super) fn mesh_of(corners: impl IntoIterator<Item = Vertex>, triangles: Vec<[u32; 3]>) -> Vertices {
    let mut vertices = Vertices::default();
    for vertex in corners {
        vertices.mesh.positions.push(vertex.at);
        vertices.uvs.push(vertex.uv);
        vertices.colors.push(vertex.tint);
    }
    vertices.mesh.triangles = triangles;
    vertices
}

/// `vertex` is given a ring's index and an angle. Angles turn anticlockwise, seen from beyond the last ring.
pub(super) fn loft(sides: &[usize], mut vertex: impl FnMut(usize, f64) -> Vertex) -> Vertices {
    // Each other ring is turned half a side, so that no edge runs the whole length.
    let turn = |ring: usize, side: usize| (side as f64 + (ring % 2) as f64 / 2.0) / sides[ring] as f64;
    let (mut corners, mut triangles) = (Vec::new(), Vec::new());
    for (ring, &count) in sides.iter().enumerate() {
        let first = corners.len();
        corners.extend((0..count).map(|side| vertex(ring, TAU * turn(ring, side))));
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
    mesh_of(corners, triangles)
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
pub(super) struct Ring {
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
pub(super) fn ping_pong(places: impl Iterator<Item = DVec3>, region: &Region, rng: &mut Rng) -> Vec<f64> {
    let reach = region.reach().x;
    let mut along = rng.between(-reach, 0.0);
    let mut way = 1.0;
    let mut last: Option<DVec3> = None;
    let mut pixels = Vec::new();
    for at in places {
        let step = last.map_or(0.0, |last| last.distance(at) * PIXELS_A_METRE).min(reach);
        if (along + way * step).abs() > reach {
            way = -way;
        }
        along += way * step;
        pixels.push(along);
        last = Some(at);
    }
    pixels
}

/// A tube whose rings are all a little rough.
pub(super) fn cord(rings: &[Ring], section: Section, rng: &mut Rng) -> Vertices {
    let along = ping_pong(rings.iter().map(|ring| ring.at), &section.region, rng);
    let lane = rng.between(-0.5, 0.5) * section.region.reach().y;
    let sides: Vec<usize> = rings.iter().map(|ring| ring.sides).collect();
    loft(&sides, |index, angle| {
        let (ring, last) = (rings[index], rings.len() - 1);
        let onward = (rings[(index + 1).min(last)].at - rings[index.saturating_sub(1)].at).normalize_or(DVec3::Y);
        let first = section.across.reject_from_normalized(onward).normalize_or(onward.any_orthonormal_vector());
        let (round, radius) = (heading(angle), if ring.sides == 1 { 0.0 } else { ring.radius });
        let out = first * round.x * section.thickness + onward.cross(first) * round.y;
        let width = (radius * PIXELS_A_METRE * 1.4).min(section.region.reach().y / 2.0);
        Vertex {
            at: ring.at + out * radius * rng.between(0.9, 1.1),
            uv: section.region.uv(dvec2(along[index], lane + round.y * width)),
            tint: ring.tint,
        }
    })
}

/// A shade of the texture's own colour. Darker ones turn a little towards a bruise.
pub(super) fn shade(lightness: f64) -> DVec3 {
    let lightness = lightness.clamp(0.0, 1.0);
    dvec3(lightness, lightness * (0.7 + 0.3 * lightness), lightness * (0.85 + 0.15 * lightness))
}
