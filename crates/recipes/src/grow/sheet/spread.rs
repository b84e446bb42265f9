//! The order in which the sheet covers the host. Nothing here knows the value, so a bigger one only covers more.

use geometry::{DVec3, Mesh, Surface, dvec3, triangle};
use model::write::Vertices;

use super::bed::Bed;
use super::graph::Graph;
use crate::grow::options::Form;
use crate::grow::terrain::Spot;
use crate::noise::{Rng, blend, ramp, solid};

/// A turn that no value reaches.
const NEVER: f64 = 1.3;
/// How many times faster it runs along a joint or a corner than over an open face.
const HOLLOW_SPEED: f64 = 4.0;
/// Spots that come before their turn, as outliers, and as many that come after it, as holes.
const FLECKS: usize = 45;
/// On a wall, the turns come to agree with the next tile's over this distance.
const EDGE_ZONE_M: f64 = 0.5;

/// Each place's turn: the share of the host that is covered before it is.
pub(super) struct Spread {
    /// The plain sheet, as it would lie over all of the host.
    shell: Mesh,
    surface: Surface,
    turns: Vec<f64>,
    cell: f64,
}

impl Spread {
    /// It starts from `origins`. Over a gap between two parts of the host it jumps, slowly.
    pub(super) fn new(bed: &Bed, sites: &[Spot], origins: &[DVec3], seed: u64) -> Result<Self, String> {
        let field = |at| bed.distance(at, 3.0 * bed.cell) - bed.thickness;
        let shell = bed.mesh(&field, sites)?;
        let graph = Graph::of(&shell);
        let normals = Vertices::smooth_normals(&shell);
        let spots: Vec<Spot> = shell.positions.iter().zip(&normals).map(|(&at, &normal)| Spot { at, normal }).collect();
        let hollows: Vec<f64> = spots.iter().map(|spot| hollowness(bed, spot)).collect();
        let seen = graph.blurred(&seen(bed, &spots), 2);

        let scale = bed.terrain.scale;
        // The underside of a table is hardly seen, so it must not use up the share that is covered.
        let is_underside = |spot: &Spot| bed.terrain.form == Form::Thing && spot.normal.y < -0.7;
        let mut starts = Vec::new();
        let mut slowness = Vec::new();
        for (spot, (hollow, seen)) in spots.iter().zip(hollows.iter().zip(&seen)) {
            let from_origin = origins.iter().map(|origin| origin.distance(spot.at)).fold(f64::INFINITY, f64::min);
            starts.push(from_origin * 4.0);
            // Streaks of easy ground make lobes, which run down a wall more than across it.
            let ground = solid(seed, spot.at * dvec3(1.0, 0.6, 1.0) / (0.42 * scale), 2);
            let hidden = if *seen < 0.3 || is_underside(spot) { 3.0 } else { 1.0 };
            slowness.push(hidden * blend(0.4, 2.6, ramp(0.3, 0.7, ground)) / blend(1.0, HOLLOW_SPEED, *hollow));
        }
        let arrivals = graph.arrivals(&shell, starts, |vertex| slowness[vertex]);

        let counts = |vertex: usize| {
            seen[vertex] >= 0.3 && !is_underside(&spots[vertex]) && bed.past_edge(spots[vertex].at) < 0.0
        };
        let mut turns = ranked(&arrivals, counts);
        let flecks = Fleck::scatter(sites, scale, seed);
        for (vertex, turn) in turns.iter_mut().enumerate() {
            let at = spots[vertex].at;
            *turn = roughened(*turn, at, hollows[vertex], &flecks, scale, seed);
            *turn = at_tile_edge(bed, *turn, at, hollows[vertex], seed);
            *turn = blend(NEVER, *turn, ramp(0.1, 0.5, seen[vertex]));
        }
        let turns = graph.blurred(&turns, 1);
        Ok(Self { surface: shell.iter().collect(), shell, turns, cell: bed.cell })
    }

    /// The turn of a place on the host or just over it.
    pub(super) fn turn(&self, at: DVec3) -> f64 {
        let Some((face, _)) = self.surface.closest_point(at, 3.0 * self.cell) else { return NEVER };
        let (mut sum, mut total) = (0.0, 0.0);
        for corner in self.shell.triangles[face].map(|corner| corner as usize) {
            let weight = 1.0 / (self.shell.positions[corner].distance_squared(at) + 1e-4 * self.cell * self.cell);
            sum += weight * self.turns[corner];
            total += weight;
        }
        sum / total
    }

    /// The turn by which this much area is covered, however small the value.
    pub(super) fn turn_for_area(&self, area: f64) -> f64 {
        let last_corner = |face: usize| {
            self.shell.triangles[face].map(|corner| self.turns[corner as usize]).into_iter().fold(f64::MIN, f64::max)
        };
        let mut faces: Vec<(f64, usize)> =
            (0..self.shell.triangles.len()).map(|face| (last_corner(face), face)).collect();
        faces.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut covered = 0.0;
        for (turn, face) in faces {
            covered += triangle::area(&self.shell.triangle(face));
            if covered >= area {
                return turn;
            }
        }
        NEVER
    }
}

/// From 0 on an open face to 1 over a joint, in a corner or by the ground.
fn hollowness(bed: &Bed, spot: &Spot) -> f64 {
    let reach = 3.0 * bed.cell;
    let in_corner = ramp(0.95, 0.6, bed.distance(spot.lifted(reach), 2.0 * reach) / (reach + bed.thickness));
    let finds_no_face = |side: &u32| {
        let from = spot.at + spot.towards(f64::from(*side) * 1.57 + 0.4) * 0.5 * bed.cell;
        bed.surface.cast(from, -spot.normal, 1.7 * bed.thickness).is_none()
    };
    // Past an outer edge there is no face either, but there the nearest point is straight below.
    let is_flat = spot.normal.abs().max_element() > 0.9;
    let over_joint = if is_flat { ((0..4).filter(finds_no_face).count() as f64 / 2.0).min(1.0) } else { 0.0 };
    let stands = !matches!(bed.terrain.form, Form::Floor | Form::Ceiling);
    let by_ground = if stands { ramp(2.0 * reach, 0.0, spot.at.y - bed.terrain.ground) } else { 0.0 };
    in_corner.max(over_joint).max(by_ground)
}

/// 1 for each spot that an eye outside the host can see, and 0 for the others.
fn seen(bed: &Bed, spots: &[Spot]) -> Vec<f64> {
    let seen: Vec<f64> = spots.iter().map(|spot| f64::from(bed.is_seen(spot))).collect();
    // A room that faces inward is seen from inside alone.
    if seen.iter().sum::<f64>() < 0.02 * seen.len() as f64 { vec![1.0; seen.len()] } else { seen }
}

/// For each time, the share of those that count that are earlier.
fn ranked(times: &[f64], counts: impl Fn(usize) -> bool) -> Vec<f64> {
    let mut sorted: Vec<f64> = (0..times.len()).filter(|&vertex| counts(vertex)).map(|vertex| times[vertex]).collect();
    sorted.sort_by(f64::total_cmp);
    times.iter().map(|time| sorted.partition_point(|other| other < time) as f64 / sorted.len().max(1) as f64).collect()
}

/// A spot that is out of its turn.
struct Fleck {
    at: DVec3,
    radius: f64,
    delay: f64,
}

impl Fleck {
    fn scatter(sites: &[Spot], scale: f64, seed: u64) -> Vec<Self> {
        let mut flecks = Vec::new();
        for number in 0..2 * FLECKS {
            let mut rng = Rng::new(seed, "fleck", number);
            let at = sites[(rng.unit() * sites.len() as f64) as usize].at;
            let delay = rng.between(0.12, 0.42) * if number % 2 == 0 { -1.0 } else { 1.0 };
            flecks.push(Self { at, radius: rng.between(0.08, 0.2) * scale, delay });
        }
        flecks
    }
}

/// Makes the front ragged, with outliers before it and holes behind.
fn roughened(turn: f64, at: DVec3, hollow: f64, flecks: &[Fleck], scale: f64, seed: u64) -> f64 {
    let rough = solid(seed ^ 1, at / (0.13 * scale), 2) - 0.5;
    let mut turn = turn + 0.16 * rough - 0.07 * hollow;
    for fleck in flecks {
        turn += fleck.delay * ramp(1.0, 0.2, fleck.at.distance(at) / fleck.radius + rough);
    }
    turn
}

/// Its waves are deep, since an even turn would draw a frame round each tile.
fn edge_turn(bed: &Bed, at: DVec3) -> f64 {
    let along = bed.along_edge(at) / bed.terrain.scale;
    let wave = libm::sin(along * 5.3 + 0.8) * 0.7 + libm::sin(along * 11.9 + 2.0) * 0.3;
    let middle = if bed.terrain.form == Form::Wall { 0.16 + 0.62 * ramp(0.2, 2.8, along) } else { 0.42 };
    middle + 0.36 * wave
}

/// At the edge of a tile the turn depends on no seed, so tiles of one value meet. Past the edge it soon runs out, so
/// beside a lesser tile the sheet ends in a ragged front, and not along a line.
fn at_tile_edge(bed: &Bed, turn: f64, at: DVec3, hollow: f64, seed: u64) -> f64 {
    let (past, scale) = (bed.past_edge(at), bed.terrain.scale);
    if past < -EDGE_ZONE_M * scale {
        return turn;
    }
    // The joint between two tiles is no hollow, or the sheet would draw a line down it.
    let hollow = hollow * ramp(2.0 * bed.cell, 4.0 * bed.cell, past.abs());
    let shared = edge_turn(bed, at) - 0.12 * hollow;
    let wander = solid(seed ^ 2, at / (0.22 * scale), 2);
    let met = blend(turn, shared, ramp(-EDGE_ZONE_M * scale, 0.0, past * blend(0.4, 1.8, wander)));
    if bed.overlap == 0.0 {
        return met;
    }
    let reach = bed.overlap * blend(0.15, 1.0, ramp(0.35, 0.65, wander).max(hollow));
    blend(met, NEVER, ramp(0.5, 1.15, past / reach)).max(NEVER * ramp(0.8, 1.0, past / bed.overlap))
}
