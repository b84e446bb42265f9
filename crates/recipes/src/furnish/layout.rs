//! Stands lamps, shelves and groups of bulky things in a room.

use std::f64::consts::{FRAC_PI_2, TAU};

use geometry::{Bounds, DQuat, DVec3, Surface, dvec3};

use super::plan::{FLOOR_M, Plan, Square, beside};
use super::stock::{Kind, Placed, Stock};
use super::{MAX_PLACED, Theme};
use crate::noise::Rng;

/// Between two things on the floor, and the step by which one is moved to find room.
const GAP_M: f64 = 0.02;
/// How far from its line a wall may push a thing.
const PUSH_M: f64 = 0.4;
/// The floor before a shelf that a person needs.
const APRON_M: f64 = 0.55;
const MAX_IN_A_GROUP: usize = 6;

/// A straight run of sides of squares, for things to stand with their backs to.
#[derive(Clone, Copy)]
struct Line {
    /// Its left end, as seen from the room.
    start: DVec3,
    length: f64,
    turn: f64,
}

/// A place where a thing might stand, with the room that it would take.
#[derive(Clone, Copy)]
struct Proposal {
    placed: Placed,
    bounds: Bounds,
}

pub(super) struct Layout<'a> {
    host: &'a Surface,
    plan: Plan,
    stock: &'a Stock,
    seed: u64,
    placed: Vec<Placed>,
    taken: Vec<Bounds>,
    aprons: Vec<Bounds>,
}

/// Seen from above. Touching is not meeting.
fn meet(a: &Bounds, b: &Bounds) -> bool {
    [0, 2].into_iter().all(|axis| a.min[axis] < b.max[axis] - 1e-9 && b.min[axis] < a.max[axis] - 1e-9)
}

impl<'a> Layout<'a> {
    pub(super) fn new(host: &'a Surface, plan: Plan, stock: &'a Stock, seed: u64) -> Self {
        Self { host, plan, stock, seed, placed: Vec::new(), taken: Vec::new(), aprons: Vec::new() }
    }

    pub(super) fn arrange(mut self, theme: &Theme) -> Result<Vec<Placed>, String> {
        let walls = self.lines(0..4, |plan, square, side| plan.is_walled(square, side));
        if let Some(lights) = &theme.lights {
            self.lamps(&walls, lights.count.0 as usize)?;
        }
        for (number, wall) in walls.iter().enumerate() {
            self.shelves(wall, theme.walls.0, &mut Rng::new(self.seed, "wall", number));
        }
        // A row stops a square short of each wall, and leaves a way round.
        let is_inner = |plan: &Plan, square, side| {
            !plan.is_walled(square, side)
                && [square, beside(square, side)].iter().all(|&at| !plan.is_walled(at, 1) && !plan.is_walled(at, 3))
        };
        if theme.rows {
            for (number, row) in self.lines([0, 2], is_inner).iter().enumerate() {
                self.shelves(row, 1.0, &mut Rng::new(self.seed, "row", number));
            }
        }
        for number in 0..(theme.groups.0 * self.plan.open.len() as f64).round() as usize {
            self.group(&mut Rng::new(self.seed, "group", number));
        }
        Ok(self.placed)
    }

    fn lines(&self, sides: impl IntoIterator<Item = usize>, has: impl Fn(&Plan, Square, usize) -> bool) -> Vec<Line> {
        let (plan, mut lines) = (&self.plan, Vec::new());
        for side in sides {
            let counts = |square: &Square| plan.open.contains(square) && has(plan, *square, side);
            for &first in plan.open.iter().filter(|&&square| counts(&square) && !counts(&beside(square, side + 1))) {
                let run = std::iter::successors(Some(first), |&at| Some(beside(at, side + 3))).take_while(counts);
                let turn = side as f64 * FRAC_PI_2;
                let corner = DQuat::from_rotation_y(turn) * dvec3(-0.5, 0.0, -0.5) * plan.sizes.square;
                lines.push(Line {
                    start: plan.middle(first) + corner,
                    length: run.count() as f64 * plan.sizes.square,
                    turn,
                });
            }
        }
        lines
    }

    /// With its foot at a height of 0, and the middle of its bounds over a point.
    fn standing(&self, thing: usize, over: DVec3, turn: f64) -> Proposal {
        let mut placed = Placed { thing, at: DVec3::ZERO, turn };
        let own = self.stock.bounds(&placed);
        placed.at = over - own.center().with_y(own.min.y);
        Proposal { placed, bounds: Bounds { min: own.min + placed.at, max: own.max + placed.at } }
    }

    fn is_clear_of_host(&self, bounds: &Bounds) -> bool {
        let grown = bounds.grown(GAP_M / 2.0);
        let over_floor = Bounds { min: grown.min.with_y(FLOOR_M), max: grown.max + DVec3::Y * FLOOR_M };
        let is_open = |x: f64, z: f64| {
            self.plan.open.contains(&[x, z].map(|along| (along / self.plan.sizes.square).round() as i32).into())
        };
        [grown.min.x, grown.max.x].iter().all(|&x| is_open(x, grown.min.z) && is_open(x, grown.max.z))
            && self.host.bounds_within(&over_floor).is_empty()
            && !self.host.encloses(over_floor.center())
    }

    fn is_vacant(&self, bounds: &Bounds) -> bool {
        !self.plan.free.iter().chain(&self.taken).chain(&self.aprons).any(|other| meet(bounds, other))
    }

    /// Lowers a thing until it touches the floor, and keeps it. Each step is its distance, so it cannot sink in.
    fn set_down(&mut self, Proposal { mut placed, bounds }: Proposal) -> bool {
        let floor =
            self.host.bounds_within(&Bounds { min: bounds.min.with_y(-FLOOR_M), max: bounds.max.with_y(FLOOR_M) });
        if floor.is_empty() || self.placed.len() >= MAX_PLACED {
            return false;
        }
        placed.at.y += floor.max.y;
        for _ in 0..12 {
            match self.stock.triangles(&placed).collect::<Surface>().gap_to(self.host, FLOOR_M) {
                Some(gap) if gap.length() > 0.0005 => placed.at.y -= gap.length(),
                Some(_) => {
                    self.placed.push(placed);
                    self.taken.push(bounds.grown(GAP_M / 2.0));
                    return true;
                }
                None => break,
            }
        }
        false
    }

    /// With its left side this far along a line, and as near to the line as the host lets it.
    fn against(&self, line: &Line, thing: usize, along: f64) -> Option<Proposal> {
        let (size, rotation) = (self.stock.things[thing].surface.bounds().size(), DQuat::from_rotation_y(line.turn));
        let middle = line.start + rotation * dvec3(along + size.x / 2.0, 0.0, size.z / 2.0 + GAP_M);
        let nearest = self.standing(thing, middle, line.turn);
        for step in 0..=(PUSH_M / GAP_M) as u32 {
            let out = rotation * DVec3::Z * GAP_M * f64::from(step);
            let bounds = Bounds { min: nearest.bounds.min + out, max: nearest.bounds.max + out };
            if !self.is_vacant(&bounds) {
                break;
            }
            if self.is_clear_of_host(&bounds) {
                return Some(Proposal { placed: Placed { at: nearest.placed.at + out, ..nearest.placed }, bounds });
            }
        }
        None
    }

    /// Each is as far from the others as it can be, and near the end of a wall or a border between squares.
    fn lamps(&mut self, walls: &[Line], count: usize) -> Result<(), String> {
        let rng = &mut Rng::new(self.seed, "lamps", 0);
        let Some(thing) = self.stock.choose(Kind::Lamp, |_| true, rng) else { return Ok(()) };
        let (width, square) = (self.stock.things[thing].surface.bounds().size().x, self.plan.sizes.square);
        let mut places = Vec::new();
        for wall in walls {
            let last = wall.length - width - PUSH_M;
            let stops = (0..=(wall.length / square).round() as u32).map(|n| f64::from(n) * square - width / 2.0);
            places.extend(stops.filter_map(|along| self.against(wall, thing, along.min(last).max(PUSH_M))));
        }
        while self.placed.len() < count {
            let apart = |place: &Proposal| {
                self.placed.iter().map(|other| other.at.distance(place.placed.at)).fold(f64::INFINITY, f64::min)
            };
            let Some(best) = (0..places.len()).rev().max_by(|&a, &b| apart(&places[a]).total_cmp(&apart(&places[b])))
            else {
                return Err(format!("the room has places for {} of its {count} lights", self.placed.len()));
            };
            let place = places.remove(best);
            if self.is_vacant(&place.bounds) {
                self.set_down(place);
            }
        }
        Ok(())
    }

    /// From one end of a line to the other, with a place left bare by chance.
    fn shelves(&mut self, line: &Line, share: f64, rng: &mut Rng) {
        let stock = self.stock;
        let width = |thing: usize| stock.things[thing].surface.bounds().size().x;
        // The run is centred, so that the two sides of a row are in line.
        let widest = stock.of_kind(Kind::Shelf).map(width).fold(0.0, f64::max);
        let mut along = if widest < line.length { line.length % (widest + GAP_M) / 2.0 } else { 0.0 };
        while let Some(thing) = stock.choose(Kind::Shelf, |thing| along + width(thing) <= line.length, rng) {
            let ahead = DQuat::from_rotation_y(line.turn) * DVec3::Z * APRON_M;
            let apron = |bounds: &Bounds| Bounds::of([bounds.min + ahead, bounds.max + ahead]);
            let is_in_reach = |place: &Proposal| !self.taken.iter().any(|other| meet(&apron(&place.bounds), other));
            let Some(place) = self.against(line, thing, along).filter(is_in_reach) else {
                along += (5.0 * GAP_M).max(line.length / 1e4);
                continue;
            };
            if rng.unit() < share && self.set_down(place) {
                self.aprons.push(apron(&place.bounds));
            }
            along += width(thing) + GAP_M;
        }
    }

    /// The first stands in the corner of a square, and each of the others beside an earlier one.
    fn group(&mut self, rng: &mut Rng) {
        const TRIES: usize = 40;
        let mut members: Vec<Bounds> = Vec::new();
        let wanted = rng.between(3.0, MAX_IN_A_GROUP as f64 + 1.0) as usize;
        let mut next = self.stock.choose(Kind::Bulk, |_| true, rng);
        for _ in 0..TRIES * MAX_IN_A_GROUP {
            let Some(thing) = next else { break };
            if members.len() == wanted {
                break;
            }
            let turn = (rng.unit() * 4.0).floor() * FRAC_PI_2 + rng.between(-0.15, 0.15);
            let size = self.standing(thing, DVec3::ZERO, turn).bounds.size();
            let (sin, cos) = libm::sincos(rng.unit() * TAU);
            let over = match members.get((rng.unit() * members.len() as f64) as usize) {
                Some(other) => {
                    let way = dvec3(sin, 0.0, cos) / sin.abs().max(cos.abs());
                    other.center().with_y(0.0) + way * ((other.size() + size) / 2.0 + GAP_M)
                }
                None => {
                    let square = self.plan.open.iter().nth((rng.unit() * self.plan.open.len() as f64) as usize);
                    let inward = (self.plan.sizes.square - size) / 2.0 - rng.between(0.0, PUSH_M);
                    self.plan.middle(*square.unwrap_or(&(0, 0))) + dvec3(sin.signum(), 0.0, cos.signum()) * inward
                }
            };
            let place = self.standing(thing, over, turn);
            if self.is_vacant(&place.bounds) && self.is_clear_of_host(&place.bounds) && self.set_down(place) {
                members.push(place.bounds);
                next = if rng.unit() < 0.6 { next } else { self.stock.choose(Kind::Bulk, |_| true, rng) };
            }
        }
    }
}
