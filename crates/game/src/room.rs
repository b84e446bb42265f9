use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::error::Error;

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

/// How a walk first came to a square.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub(crate) steps: usize,
    /// The square before it. For a start, it is the start itself.
    pub(crate) from: Square,
}

impl Room {
    /// Each character is a square: `#` or a space is rock, and any other is open.
    ///
    /// A doorway stands across each square whose character is in `doorways`. Growth starts from those in `sources`.
    pub fn from_map(map: &str, doorways: &str, sources: &str) -> Result<Self, Error> {
        if map.contains('\t') {
            return Err(Error("the map has a tab, which would shift its row: use spaces".into()));
        }
        let mut room = Self::default();
        for (row, line) in (0..).zip(map.lines().skip_while(|line| line.trim().is_empty())) {
            for (column, mark) in (0..).zip(line.chars()) {
                if mark != '#' && !mark.is_whitespace() {
                    room.open.insert((column, row), mark);
                }
            }
        }
        for (&square, &mark) in &room.open {
            if sources.contains(mark) {
                room.sources.insert(square);
            }
            if doorways.contains(mark) {
                let turns = room.doorway_turns(square)?;
                room.doorways.insert(square, turns);
            }
        }
        Ok(room)
    }

    pub(crate) fn is_open(&self, square: Square) -> bool {
        self.open.contains_key(&square)
    }

    /// The quarter turns that stand a doorway across the way through its square.
    fn doorway_turns(&self, square: Square) -> Result<usize, Error> {
        let is_open = |side| self.is_open(beside(square, side));
        for turns in 0..2 {
            if (is_open(turns) || is_open(turns + 2)) && !is_open(turns + 1) && !is_open(turns + 3) {
                return Ok(turns);
            }
        }
        let (column, row) = square;
        Err(Error(format!(
            "the doorway at column {column}, row {row} needs rock on two opposite sides, and a way through"
        )))
    }

    /// Each open square, with its character.
    pub fn squares(&self) -> impl Iterator<Item = (Square, char)> + '_ {
        self.open.iter().map(|(square, mark)| (*square, *mark))
    }

    /// The value of each open square, from a table by distance to the nearest source. Past its end, the value is 0.
    ///
    /// Distance is walked, so growth does not pass through rock.
    pub fn grade(&self, table: &[u32]) -> BTreeMap<Square, u32> {
        let reached = self.walk(self.sources.iter().copied(), |_, _| true);
        let mut values = BTreeMap::new();
        for &square in self.open.keys() {
            let value = reached.get(&square).and_then(|arrival| table.get(arrival.steps));
            values.insert(square, value.copied().unwrap_or(0));
        }
        values
    }

    /// A breadth-first search. `may_step` is given a square, and the side by which it would be left.
    pub(crate) fn walk(
        &self,
        starts: impl IntoIterator<Item = Square>,
        may_step: impl Fn(Square, usize) -> bool,
    ) -> BTreeMap<Square, Arrival> {
        let mut queue: VecDeque<Square> = starts.into_iter().filter(|&square| self.is_open(square)).collect();
        let mut reached: BTreeMap<_, _> =
            queue.iter().map(|&start| (start, Arrival { steps: 0, from: start })).collect();
        while let Some(square) = queue.pop_front() {
            for side in 0..4 {
                let next = beside(square, side);
                if self.is_open(next) && !reached.contains_key(&next) && may_step(square, side) {
                    reached.insert(next, Arrival { steps: reached[&square].steps + 1, from: square });
                    queue.push_back(next);
                }
            }
        }
        reached
    }
}
