//! Reads a room's squares from its scene, and marks the floor that must stay free.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{Bounds, DVec3, DisjointSets, Surface, dvec3, triangle};

pub(super) type Square = (i32, i32);

/// North, west, south and east. What stands against side `n` is turned by `n` quarters.
pub(super) const SIDES: [Square; 4] = [(0, -1), (-1, 0), (0, 1), (1, 0)];
/// The floor lies within this of a height of 0.
pub(super) const FLOOR_M: f64 = 0.05;
/// This share of a passage's mouth stays free, for an aisle's width into the room.
const MOUTH: f64 = 0.85;
/// These bound the time of a build.
const MAX_SQUARES: f64 = 900.0;
const WIDEST_SQUARE_M: f64 = 20.0;

pub(super) fn beside(square: Square, side: usize) -> Square {
    (square.0 + SIDES[side % 4].0, square.1 + SIDES[side % 4].1)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    pub(super) square: f64,
    pub(super) step: f64,
    pub(super) tallest: f64,
    /// The party's width, with its spare.
    pub(super) aisle: f64,
}

impl Sizes {
    pub(super) const NAMES: &[&str] = &["square", "step", "tallest", "spare", "bodies.party"];

    pub(super) fn of(game: &BTreeMap<&str, f64>) -> Result<Self, String> {
        let size = |name: &str| game.get(name).copied().ok_or_else(|| format!("a room needs `game.{name}`"));
        let aisle = size("bodies.party")? + size("spare")?;
        Ok(Self { square: size("square")?, step: size("step")?, tallest: size("tallest")?, aisle })
    }
}

pub(super) struct Plan {
    pub(super) sizes: Sizes,
    pub(super) open: BTreeSet<Square>,
    /// Aisles, the mouths of passages, and the squares that get nothing.
    pub(super) free: Vec<Bounds>,
}

impl Plan {
    pub(super) fn of(host: &Surface, sizes: Sizes) -> Result<Self, String> {
        if sizes.square > WIDEST_SQUARE_M {
            return Err(format!("`game.square` may be at most {WIDEST_SQUARE_M} m"));
        }
        let (first, last) = ((host.bounds().min / sizes.square).ceil(), (host.bounds().max / sizes.square).floor());
        if !(0.0..=MAX_SQUARES).contains(&(last - first + 1.0).with_y(1.0).element_product()) {
            return Err(format!("the host must span from 1 to {MAX_SQUARES} squares"));
        }
        let mut plan = Self { sizes, open: BTreeSet::new(), free: Vec::new() };
        let is_top = |hit: &geometry::Hit| triangle::normal(&host.triangles()[hit.triangle]).y > 0.0;
        let has_floor = |square: &Square| {
            host.cast_where(plan.middle(*square).with_y(FLOOR_M), DVec3::NEG_Y, FLOOR_M + sizes.step, is_top).is_some()
        };
        let all = (first.x as i32..=last.x as i32).flat_map(|x| (first.z as i32..=last.z as i32).map(move |z| (x, z)));
        plan.open = all.filter(has_floor).collect();
        if plan.open.is_empty() {
            return Err("the host has no floor in the middle of any square".into());
        }
        let is_obstructed =
            |aisle: &Bounds| !host.bounds_within(&Bounds { min: aisle.min.with_y(sizes.step), ..*aisle }).is_empty();
        // The side of what stays bare round a square's middle. A doorway is always in a passage.
        let mut bare: BTreeMap<Square, f64> =
            plan.open.iter().filter(|&&square| plan.is_passage(square)).map(|&square| (square, sizes.square)).collect();
        for (from, to) in plan.aisles() {
            let border = plan.middle(from).midpoint(plan.middle(to));
            for square in [from, to] {
                let half = plan.strip(plan.middle(square), border, sizes.aisle, 0.0);
                let half = half.union(&plan.strip(plan.middle(square), plan.middle(square), sizes.aisle, sizes.aisle));
                // Where the host is in the way already, the party may need to go round the whole square.
                if is_obstructed(&half) {
                    bare.insert(square, sizes.square + 2.0 * sizes.aisle);
                }
            }
            if plan.is_passage(from) || plan.is_passage(to) {
                let half = (plan.middle(to) - border) * (sizes.aisle * 2.0 / sizes.square);
                plan.free.push(plan.strip(border - half, border + half, sizes.square * MOUTH, 0.0));
            }
            plan.free.push(plan.strip(plan.middle(from), plan.middle(to), sizes.aisle, sizes.aisle));
        }
        for (square, side) in bare {
            plan.free.push(plan.strip(plan.middle(square), plan.middle(square), side, side));
        }
        Ok(plan)
    }

    pub(super) fn middle(&self, (column, row): Square) -> DVec3 {
        dvec3(column.into(), 0.0, row.into()) * self.sizes.square
    }

    /// From the floor to head height, this wide, and longer than its line by `extra`.
    fn strip(&self, from: DVec3, to: DVec3, width: f64, extra: f64) -> Bounds {
        let line = Bounds::of([from, to]);
        let half = DVec3::select(line.size().cmpgt(DVec3::ZERO), DVec3::splat(extra), DVec3::splat(width)) / 2.0;
        Bounds { min: (line.min - half).with_y(0.0), max: (line.max + half).with_y(self.sizes.tallest) }
    }

    pub(super) fn is_walled(&self, square: Square, side: usize) -> bool {
        !self.open.contains(&beside(square, side))
    }

    fn is_passage(&self, square: Square) -> bool {
        (0..2).any(|side| self.is_walled(square, side) && self.is_walled(square, side + 2))
    }

    /// An aisle runs along each row of squares, and enough run across to join them: first those in line with a passage.
    fn aisles(&self) -> Vec<(Square, Square)> {
        let numbers: BTreeMap<Square, u32> = self.open.iter().copied().zip(0..).collect();
        let ways = |side| {
            self.open.iter().filter(move |&&at| !self.is_walled(at, side)).map(move |&at| (at, beside(at, side)))
        };
        let entries: BTreeSet<i32> = self.open.iter().filter(|&&at| self.is_passage(at)).map(|at| at.0).collect();
        let mut across: Vec<(Square, Square)> = ways(2).collect();
        across.sort_by_key(|(from, _)| entries.iter().map(|column| column.abs_diff(from.0)).min());
        let mut joined = DisjointSets::new(numbers.len());
        let mut aisles = Vec::new();
        for (from, to) in ways(3).chain(across) {
            let were_apart = joined.root(numbers[&from]) != joined.root(numbers[&to]);
            joined.join(numbers[&from], numbers[&to]);
            if were_apart || self.is_passage(from) || self.is_passage(to) {
                aisles.push((from, to));
            }
        }
        aisles
    }
}
