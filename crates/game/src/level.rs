use std::collections::BTreeMap;

use crate::manifest::{Layer, Manifest};
use crate::room::{Room, SIDES, Square, beside};

/// The hosts that a room is built of, each by its file. An empty one is left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Kit {
    /// Its face is at its origin, and looks along +Z.
    pub wall: String,
    /// Its top is at a height of 0.
    pub floor: String,
    /// Its origin is on the floor.
    pub ceiling: String,
    /// It is walked through along Z.
    pub doorway: String,
    /// What stands in the middle of the squares that have each character. It blocks no route.
    pub furniture: BTreeMap<char, String>,
}

/// What a [`Placing`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// Under each open square.
    Floor,
    /// Over each open square.
    Ceiling,
    /// On each side of an open square that faces rock.
    Wall,
    /// Across a square.
    Doorway,
    /// In the middle of a square.
    Furniture,
}

/// A host in its place. Its layer has the same position and turn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placing<'a> {
    /// The square that it belongs to.
    pub square: Square,
    /// What it is there.
    pub slot: Slot,
    /// The host's file.
    pub host: &'a str,
    /// `None` on a clean square, or if the host has no layer at or under the square's value.
    pub layer: Option<&'a Layer>,
    /// In metres. The middle of square (0, 0) is the origin.
    pub position: [f64; 3],
    /// About +Y, anticlockwise from above.
    pub quarter_turns: usize,
}

/// How a walk ends.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The squares that the body stood in, from the first.
    pub walked: Vec<Square>,
    /// If it did not arrive: the square that it could not enter, and the room in metres on the way into that.
    pub stopped_by: Option<(Square, f64)>,
}

/// A room with every model chosen.
#[derive(Clone, Debug)]
pub struct Level<'a> {
    manifest: &'a Manifest,
    room: &'a Room,
    placings: Vec<Placing<'a>>,
    /// How far the wall on each side of a square stands out.
    ways: BTreeMap<(Square, usize), f64>,
    /// The width of the doorway in a square.
    gaps: BTreeMap<Square, f64>,
}

/// SplitMix64 over each part in turn. A loader in another language must do the same, to pick the same variants.
fn hash(parts: [i64; 4]) -> u64 {
    let mut state: u64 = 0;
    for part in parts {
        state = (state ^ part as u64).wrapping_add(0x9e37_79b9_7f4a_7c15);
        state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        state ^= state >> 31;
    }
    state
}

/// The last part of the hash. A wall's is its side, from 0 to 3.
const DOORWAY_PART: i64 = 4;
const FURNITURE_PART: i64 = 5;

impl<'a> Level<'a> {
    /// Grades the room by the manifest's table, and picks each variant from its place and the seed.
    pub fn new(manifest: &'a Manifest, room: &'a Room, kit: &'a Kit, seed: u32) -> Self {
        let mut level = Self { manifest, room, placings: Vec::new(), ways: BTreeMap::new(), gaps: BTreeMap::new() };
        for (square, value) in room.grade(&manifest.grading) {
            level.fill_square(kit, seed, square, value);
        }
        level
    }

    fn fill_square(&mut self, kit: &'a Kit, seed: u32, square: Square, value: u32) {
        let (column, row) = square;
        let manifest = self.manifest;
        let hashed = |part: i64| hash([seed.into(), column.into(), row.into(), part]);
        let placing = |slot, host: &'a str, choice, quarter_turns| {
            let (aside, ahead) = if slot == Slot::Wall { SIDES[quarter_turns] } else { (0, 0) };
            let x = (f64::from(column) + f64::from(aside) / 2.0) * manifest.square;
            let z = (f64::from(row) + f64::from(ahead) / 2.0) * manifest.square;
            let layer = manifest.layer(host, choice, value);
            Placing { square, slot, host, layer, position: [x, 0.0, z], quarter_turns }
        };

        // Variants alternate, and every other pair is turned, so four in a row all differ.
        let run = (column + row) as u64 + u64::from(seed);
        self.add(placing(Slot::Floor, &kit.floor, run, (run & 2) as usize));
        self.add(placing(Slot::Ceiling, &kit.ceiling, run, (run & 2) as usize));
        for side in 0..4 {
            if !self.room.is_open(beside(square, side)) {
                self.add(placing(Slot::Wall, &kit.wall, hashed(side as i64), side));
            }
        }
        if let Some(&turns) = self.room.doorways.get(&square) {
            self.add(placing(Slot::Doorway, &kit.doorway, hashed(DOORWAY_PART), turns));
        }
        if let Some(host) = kit.furniture.get(&self.room.open[&square]) {
            self.add(placing(Slot::Furniture, host, hashed(FURNITURE_PART), 0));
        }
    }

    /// Keeps a host, and the room that it leaves with its layer.
    fn add(&mut self, placing: Placing<'a>) {
        if placing.host.is_empty() {
            return;
        }
        let bare = self.manifest.hosts.get(placing.host);
        let way = placing.layer.and_then(|layer| layer.way_m).or(bare.and_then(|host| host.way_m));
        let gap = placing.layer.and_then(|layer| layer.gap_m).or(bare.and_then(|host| host.gap_m));
        if placing.slot == Slot::Wall {
            self.ways.insert((placing.square, placing.quarter_turns), way.unwrap_or(0.0));
        }
        if placing.slot == Slot::Doorway
            && let Some(gap) = gap
        {
            self.gaps.insert(placing.square, gap);
        }
        self.placings.push(placing);
    }

    /// By square: first by column, then by row.
    pub fn placings(&self) -> &[Placing<'a>] {
        &self.placings
    }

    /// How far the walls on one side of some squares stand out.
    fn way(&self, squares: [Square; 2], side: usize) -> f64 {
        let ways = squares.iter().filter_map(|&square| self.ways.get(&(square, side % 4)));
        ways.copied().reduce(f64::max).unwrap_or(0.0)
    }

    /// The room on the way out of a square by one side. The walls of both squares count, and a doorway in either.
    fn width(&self, square: Square, side: usize) -> f64 {
        let both = [square, beside(square, side)];
        let mut width = self.manifest.square - self.way(both, side + 1) - self.way(both, side + 3);
        for square in both {
            if let Some(&gap) = self.gaps.get(&square) {
                width = width.min(gap);
            }
        }
        width.max(0.0)
    }

    /// Walks a body of this width by the shortest way that it fits. If there is none, it goes as far as it can along
    /// the roomiest.
    pub fn route(&self, body: f64, from: Square, to: Square) -> Route {
        let Some(path) = self.roomiest_path(body, from, to) else {
            return Route { walked: vec![from], stopped_by: Some((to, 0.0)) };
        };
        let mut walked = vec![from];
        for step in path.windows(2) {
            let side = (0..4).find(|&side| beside(step[0], side) == step[1]).expect("a path joins neighbours");
            let width = self.width(step[0], side);
            if !self.manifest.fits(body, width) {
                return Route { walked, stopped_by: Some((step[1], width)) };
            }
            walked.push(step[1]);
        }
        Route { walked, stopped_by: None }
    }

    /// Tries the steps that the body fits, and then allows narrower and narrower ones until a path exists.
    fn roomiest_path(&self, body: f64, from: Square, to: Square) -> Option<Vec<Square>> {
        let mut limits = vec![f64::INFINITY];
        for &square in self.room.open.keys() {
            let widths = (0..4).map(|side| self.width(square, side));
            limits.extend(widths.filter(|&width| !self.manifest.fits(body, width)));
        }
        limits.sort_by(|a, b| b.total_cmp(a));
        limits.dedup();

        for narrowest in limits {
            let reached = self.room.walk([from], |square, side| {
                let width = self.width(square, side);
                self.manifest.fits(body, width) || width >= narrowest
            });
            if reached.contains_key(&to) {
                let mut path = vec![to];
                let mut square = to;
                while square != from {
                    square = reached[&square].from;
                    path.push(square);
                }
                path.reverse();
                return Some(path);
            }
        }
        None
    }
}
