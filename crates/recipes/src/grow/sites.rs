//! Points scattered over the host by area, each knowing what kind of place it is.

use std::f64::consts::TAU;

use geometry::{DVec3, triangle};

use super::terrain::{Spot, Terrain};
use crate::noise::Rng;

const SITES: usize = 600;
/// Most of a kit piece's area can be hidden faces.
const MAX_TRIES: usize = 12 * SITES;
const RAYS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// Beside an inner corner.
    Seam,
    /// Shut in on several sides.
    Crevice,
    /// Upright, and near the ground.
    Foot,
    /// Level, against something that rises.
    Ledge,
    /// Level and open.
    Top,
    Underside,
    /// None of those.
    Face,
}

impl Place {
    /// How much sooner growth starts here than on an open face.
    fn appeal(self) -> f64 {
        match self {
            Self::Crevice | Self::Foot => 0.2,
            Self::Ledge | Self::Top => 0.16,
            Self::Seam | Self::Underside => 0.08,
            Self::Face => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub(super) spot: Spot,
    pub(super) place: Place,
    /// The lower, the sooner it is grown over.
    pub(super) score: f64,
}

/// What the rays from a spot meet.
struct Exposure {
    /// The share that soon meet the host.
    shut: f64,
    is_buried: bool,
    is_seen: bool,
}

fn exposure(terrain: &Terrain, spot: &Spot) -> Exposure {
    let (from, mut near, mut backs, mut is_seen) = (spot.lifted(0.002 * terrain.scale), 0, 0, false);
    for ray in 0..RAYS {
        let rise = (ray as f64 + 0.5) / RAYS as f64;
        let direction = spot.normal * rise + spot.towards(ray as f64 * 2.399_963) * (1.0 - rise * rise).sqrt();
        match terrain.surface.cast(from, direction, f64::INFINITY) {
            Some(hit) => {
                near += usize::from(hit.distance < 0.35 * terrain.scale);
                backs += usize::from(triangle::normal(&terrain.surface.triangles()[hit.triangle]).dot(direction) > 0.0);
            }
            None => is_seen |= terrain.leads_out(from, direction),
        }
    }
    Exposure { shut: near as f64 / RAYS as f64, is_buried: backs > RAYS / 3, is_seen }
}

fn place(terrain: &Terrain, spot: &Spot, shut: f64) -> Place {
    match spot.normal.y {
        _ if shut > 0.65 => Place::Crevice,
        ..-0.6 => Place::Underside,
        0.7.. if shut > 0.15 => Place::Ledge,
        0.7.. => Place::Top,
        _ if spot.at.y < terrain.ground + 0.45 * terrain.scale => Place::Foot,
        _ if shut > 0.15 => Place::Seam,
        _ => Place::Face,
    }
}

/// The sites that an eye can reach, in order of score.
pub(super) fn scatter(terrain: &Terrain, seed: u64) -> Vec<Site> {
    let triangles = terrain.surface.triangles();
    let mut total = 0.0;
    let mut running = Vec::with_capacity(triangles.len());
    for one in triangles {
        total += triangle::area(one);
        running.push(total);
    }
    // Long waves make patches, so that growth spreads from a few places and is no even sprinkle.
    let mut rng = Rng::new(seed, "patches", 0);
    let waves = [(); 4].map(|()| (rng.in_cube() * 2.2 / terrain.scale, rng.unit() * TAU));
    let patch = |at: DVec3| waves.iter().map(|(wave, phase)| libm::sin(wave.dot(at) + phase)).sum::<f64>() / 4.0;

    let (mut seen, mut indoors) = (Vec::new(), Vec::new());
    for number in 0..MAX_TRIES {
        let mut rng = Rng::new(seed, "site", number);
        let chosen = rng.unit() * total;
        let one @ [a, b, c] = triangles[running.partition_point(|&sum| sum < chosen).min(triangles.len() - 1)];
        let spot =
            Spot { at: a.lerp(b.lerp(c, rng.unit()), rng.unit().sqrt()), normal: triangle::normal(&one).normalize() };
        if !terrain.is_in_view(spot.lifted(0.06 * terrain.scale)) {
            continue;
        }
        let exposure = exposure(terrain, &spot);
        let place = place(terrain, &spot, exposure.shut);
        // What faces the floor from just above it is hardly seen.
        let is_tucked_under = spot.normal.y < -0.1 && spot.at.y < terrain.ground + 0.4 * terrain.scale;
        let score =
            0.3 * patch(spot.at) + 0.3 * rng.unit() - place.appeal() - 0.1 * exposure.shut + f64::from(is_tucked_under);
        if exposure.is_buried {
            continue;
        }
        let list = if exposure.is_seen { &mut seen } else { &mut indoors };
        list.push(Site { spot, place, score });
        if seen.len() == SITES {
            break;
        }
    }
    // A room that faces inward is seen from inside alone.
    let mut sites = if seen.is_empty() { indoors } else { seen };
    sites.truncate(SITES);
    sites.sort_by(|a, b| a.score.total_cmp(&b.score));
    sites
}
