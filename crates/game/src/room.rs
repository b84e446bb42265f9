use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::Error;

/// A column and a row of a map, from 0. Columns run along +X, and rows along +Z.
pub type Square = (i32, i32);

/// North, west, south and east. A wall on side `n` is turned by `n` quarters.
pub(crate) const SIDES: [Square; 4] = [(0, -1), (-1, 0), (0, 1), (1, 0)];

pub(crate) fn beside(square: Square, side: usize) -> Square {
    (square.0 + SIDES[side % 4].0, square.1 + SIDES[side % 4].1)
}

/// A plan of open squares in rock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Room {
    pub(crate) open: BTreeMap<Square, char>,
    /// Each with its quarter turns.
    pub(crate) doorways: BTreeMap<Square, usize>,
    sources: BTreeSet<Square>,
}

impl Room {
    /// Each character is a square: `#` or a space is rock, and any other is open.
    ///
    /// A doorway stands across each square whose character is in `doorways`. Growth starts from those in `sources`.
    pub fn from_map(map: &str, doorways: &str, sources: &str) -> Result<Self, Error> {
        if map.contains('\t') {
            return Err(Error("the map has a tab, which would shift its row: use spaces".into()));
        }
        let rows = map.lines().skip_while(|line| line.trim().is_empty()).zip(0..);
        let squares =
            rows.flat_map(|(line, row)| line.chars().zip(0..).map(move |(mark, column)| ((column, row), mark)));
        let mut room = Self {
            open: squares.filter(|(_, mark)| *mark != '#' && !mark.is_whitespace()).collect(),
            ..Self::default()
        };
        room.sources =
            room.open.iter().filter(|(_, mark)| sources.contains(**mark)).map(|(square, _)| *square).collect();
        for (&square, _) in room.open.iter().filter(|(_, mark)| doorways.contains(**mark)) {
            let is_open = |side| room.open.contains_key(&beside(square, side));
            let turns = (0..2)
                .find(|&turns| (is_open(turns) || is_open(turns + 2)) && !is_open(turns + 1) && !is_open(turns + 3));
            let misplaced = || {
                Error(format!(
                    "the doorway at column {}, row {} needs rock on two opposite sides, and a way through",
                    square.0, square.1
                ))
            };
            room.doorways.insert(square, turns.ok_or_else(misplaced)?);
        }
        Ok(room)
    }

    /// Each open square, with its character.
    pub fn squares(&self) -> impl Iterator<Item = (Square, char)> + '_ {
        self.open.iter().map(|(square, mark)| (*square, *mark))
    }

    /// The value of each open square, from a table by distance to the nearest source. Past its end, the value is 0.
    ///
    /// Distance is walked, so growth does not pass through rock.
    pub fn grade(&self, table: &[u32]) -> BTreeMap<Square, u32> {
        let walked = self.walk(self.sources.iter().copied(), |_, _| true);
        let value = |square| walked.get(square).and_then(|&(distance, _)| table.get(distance)).copied();
        self.open.keys().map(|square| (*square, value(square).unwrap_or(0))).collect()
    }

    /// Each square that can be reached, with its distance and the square before it.
    pub(crate) fn walk(
        &self,
        starts: impl Iterator<Item = Square>,
        may_step: impl Fn(Square, usize) -> bool,
    ) -> BTreeMap<Square, (usize, Square)> {
        let mut queue: VecDeque<Square> = starts.filter(|square| self.open.contains_key(square)).collect();
        let mut reached: BTreeMap<_, _> = queue.iter().map(|&square| (square, (0, square))).collect();
        while let Some(square) = queue.pop_front() {
            for side in 0..4 {
                let next = beside(square, side);
                if self.open.contains_key(&next) && !reached.contains_key(&next) && may_step(square, side) {
                    reached.insert(next, (reached[&square].0 + 1, square));
                    queue.push_back(next);
                }
            }
        }
        reached
    }
}
