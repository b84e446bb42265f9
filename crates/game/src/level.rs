use std::collections::BTreeMap;

use crate::room::{SIDES, beside};
use crate::{Layer, Manifest, Room, Square};

/// The hosts that a room is built of, each by its file. An empty one is left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Kit {
    /// Its face is at its origin, and looks along +Z.
    pub wall: String,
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
    Floor,
    Ceiling,
    Wall,
    Doorway,
    Furniture,
}

/// A host in its place. Its layer has the same position and turn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placing<'a> {
    pub square: Square,
    pub slot: Slot,
    pub host: &'a str,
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
    gaps: BTreeMap<Square, f64>,
}

/// SplitMix64 over each part in turn. A loader in another language must do the same, to pick the same variants.
fn choice(parts: [i64; 4]) -> u64 {
    parts.into_iter().fold(0, |state: u64, part| {
        let mixed = (state ^ part as u64).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    })
}

impl<'a> Level<'a> {
    /// Grades the room by the manifest's table, and picks each variant from its place and the seed.
    pub fn new(manifest: &'a Manifest, room: &'a Room, kit: &'a Kit, seed: u32) -> Self {
        let mut level = Self { manifest, room, placings: Vec::new(), ways: BTreeMap::new(), gaps: BTreeMap::new() };
        for (square @ (column, row), value) in room.grade(&manifest.grading) {
            let at_place = |number: i64| choice([seed.into(), column.into(), row.into(), number]);
            let mut put = |slot, host: &'a str, choice, quarter_turns, (aside, ahead): Square| {
                let layer = manifest.layer(host, choice, value);
                let along = |index: i32, half: i32| (f64::from(index) + f64::from(half) / 2.0) * manifest.square;
                let position = [along(column, aside), 0.0, along(row, ahead)];
                level.placings.extend((!host.is_empty()).then_some(Placing {
                    square,
                    slot,
                    host,
                    layer,
                    position,
                    quarter_turns,
                }));
                let bare = manifest.hosts.get(host);
                (
                    layer.and_then(|layer| layer.way_m).or(bare.and_then(|host| host.way_m)),
                    layer.and_then(|layer| layer.gap_m).or(bare.and_then(|host| host.gap_m)),
                )
            };
            // Variants alternate, and every other pair is turned, so four in a row all differ.
            let run = (column + row) as u64 + u64::from(seed);
            for (slot, host) in [(Slot::Floor, &kit.floor), (Slot::Ceiling, &kit.ceiling)] {
                put(slot, host, run, (run & 2) as usize, (0, 0));
            }
            let walled = (0..4).filter(|&side| !room.open.contains_key(&beside(square, side)));
            let ways: Vec<_> = walled
                .map(|side| {
                    (
                        (square, side),
                        put(Slot::Wall, &kit.wall, at_place(side as i64), side, SIDES[side]).0.unwrap_or(0.0),
                    )
                })
                .collect();
            let gap = room
                .doorways
                .get(&square)
                .and_then(|&turns| put(Slot::Doorway, &kit.doorway, at_place(4), turns, (0, 0)).1);
            kit.furniture
                .get(&room.open[&square])
                .into_iter()
                .for_each(|host| _ = put(Slot::Furniture, host, at_place(5), 0, (0, 0)));
            level.ways.extend(ways);
            level.gaps.extend(gap.map(|gap| (square, gap)));
        }
        level
    }

    /// By square: first by column, then by row.
    pub fn placings(&self) -> &[Placing<'a>] {
        &self.placings
    }

    /// The room on the way out of a square by one side. The walls of both squares count, and a doorway in either.
    fn width(&self, square: Square, side: usize) -> f64 {
        let both = [square, beside(square, side)];
        let way = |hand: usize| {
            both.iter()
                .filter_map(|&square| self.ways.get(&(square, hand % 4)))
                .copied()
                .reduce(f64::max)
                .unwrap_or(0.0)
        };
        both.iter()
            .filter_map(|square| self.gaps.get(square))
            .fold(self.manifest.square - way(side + 1) - way(side + 3), |least, gap| least.min(*gap))
            .max(0.0)
    }

    /// Walks a body of this width by the shortest way that it fits. If there is none, it goes as far as it can along
    /// the roomiest.
    pub fn route(&self, body: f64, from: Square, to: Square) -> Route {
        let fits = |square, side| self.manifest.fits(body, self.width(square, side));
        let mut narrower: Vec<f64> =
            self.room.open.keys().flat_map(|&square| (0..4).map(move |side| self.width(square, side))).collect();
        narrower.sort_by(|a, b| b.total_cmp(a));
        narrower.dedup();
        let mut tries =
            [f64::INFINITY].into_iter().chain(narrower.into_iter().filter(|&room| !self.manifest.fits(body, room)));
        let found = tries.find_map(|least| {
            let reached = self
                .room
                .walk([from].into_iter(), |square, side| fits(square, side) || self.width(square, side) >= least);
            reached.contains_key(&to).then(|| {
                std::iter::successors(Some(to), |square| (*square != from).then(|| reached[square].1)).collect()
            })
        });
        let Some(mut walked): Option<Vec<Square>> = found else {
            return Route { walked: vec![from], stopped_by: Some((to, 0.0)) };
        };
        walked.reverse();
        let steps = walked
            .windows(2)
            .enumerate()
            .filter_map(|(n, pair)| Some((n, (0..4).find(|&side| beside(pair[0], side) == pair[1])?)));
        let Some((last, side)) = steps.into_iter().find(|&(n, side)| !fits(walked[n], side)) else {
            return Route { walked, stopped_by: None };
        };
        let stopped_by = Some((walked[last + 1], self.width(walked[last], side)));
        walked.truncate(last + 1);
        Route { walked, stopped_by }
    }
}
