//! Spreads points over the ground, nearest first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use geometry::{DVec2, DVec3, dvec2, dvec3};

use super::ground::{Footing, Ground, LEDGE_M};
use crate::noise::layered;

pub(super) type Column = (i32, i32);

pub(super) const SIDES: [Column; 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
/// It rises this far above where it landed, which takes it over uneven flagstones.
const CLIMB_M: f64 = 0.02;
/// It runs down a bevel that is no wider than this.
const SLIDE_M: f64 = 0.15;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spill {
    pub(super) mouth: DVec3,
    pub(super) points: usize,
    pub(super) spacing: f64,
    pub(super) depth: f64,
    pub(super) fall: f64,
    pub(super) wobble: f64,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub(super) column: Column,
    /// The height of the ground.
    pub(super) bed: f64,
    /// The height that it lies at, which is above `bed` in a crack.
    pub(super) level: f64,
    /// Which landing it spread from.
    pub(super) landing: usize,
    /// How far it is to a wall or an edge on each side, if that comes before the neighbour.
    pub(super) stops: [Option<f64>; 4],
}

#[derive(Clone, Copy, Debug)]
struct Landing {
    at: DVec3,
    /// How far the spill has spread from it.
    front: f64,
}

pub(super) struct Spread {
    pub(super) spill: Spill,
    /// In the order that they were wetted, which the amount does not change.
    pub(super) points: Vec<Point>,
    columns: BTreeMap<Column, Vec<usize>>,
    landings: Vec<Landing>,
}

impl Spread {
    /// It has fewer points than it was asked for if it fills all the ground that it can reach.
    pub(super) fn new(ground: &Ground, spill: Spill) -> Result<Self, String> {
        let Footing::Firm { bed, level } = ground.footing(spill.mouth + DVec3::Y * 1e-4, f64::INFINITY) else {
            return Err(format!("the host has no level ground under the mouth at {:?}", spill.mouth.to_array()));
        };
        let landings = vec![Landing { at: spill.mouth.with_y(level), front: 0.0 }];
        let mut spread = Self { spill, points: Vec::new(), columns: BTreeMap::new(), landings };
        let mut offered = vec![Point { column: (0, 0), bed, level, landing: 0, stops: [None; 4] }];
        // A distance is not negative, so its bits sort as it does.
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        while spread.points.len() < spill.points {
            let Some(Reverse((distance, index))) = queue.pop() else { break };
            let mut point = offered[index];
            if spread.wet(point.column, point.level).is_some() {
                continue;
            }
            let front = &mut spread.landings[point.landing].front;
            *front = front.max(f64::from_bits(distance));
            for side in 0..4 {
                if let Some(next) = spread.flow(ground, &mut point, side) {
                    queue.push(Reverse((spread.distance(next.landing, next.column).to_bits(), offered.len())));
                    offered.push(next);
                }
            }
            spread.columns.entry(point.column).or_default().push(spread.points.len());
            spread.points.push(point);
        }
        Ok(spread)
    }

    pub(super) fn place(&self, (x, z): Column, height: f64) -> DVec3 {
        (self.spill.mouth + dvec3(x.into(), 0.0, z.into()) * self.spill.spacing).with_y(height)
    }

    /// The point of a column that lies at about this height.
    pub(super) fn wet(&self, column: Column, level: f64) -> Option<&Point> {
        let mut points = self.columns.get(&column)?.iter().map(|&index| &self.points[index]);
        points.find(|point| (point.level - level).abs() <= LEDGE_M)
    }

    /// In a straight line from a landing, stretched by the wobble.
    fn distance(&self, landing: usize, column: Column) -> f64 {
        let [from, to]: [DVec2; 2] = [self.landings[landing].at, self.place(column, 0.0)].map(|at| dvec2(at.x, at.z));
        let stretch = self.spill.wobble * (2.0 * layered(self.spill.seed, to / 16.0, [64, 64], 2) - 1.0);
        from.distance(to) * (1.0 + 0.9 * stretch)
    }

    /// The radius of a blob in a column: how far the front has run past it. Past the front it is negative.
    pub(super) fn radius(&self, landing: usize, column: Column) -> f64 {
        self.landings[landing].front + 0.1 * self.spill.spacing - self.distance(landing, column)
    }

    /// Where the spill goes from a point by one side, if that is still dry. Records what stops it there.
    fn flow(&mut self, ground: &Ground, point: &mut Point, side: usize) -> Option<Point> {
        let (Spill { spacing, fall, .. }, (x, z)) = (self.spill, SIDES[side]);
        let beside = |steps: i32| (point.column.0 + x * steps, point.column.1 + z * steps);
        let height = self.landings[point.landing].at.y.min(point.level + LEDGE_M - CLIMB_M) + CLIMB_M;
        let (from, direction) = (self.place(point.column, height), dvec3(x.into(), 0.0, z.into()));
        let lowest = point.level - LEDGE_M;
        let wall = ground.blocked(from, direction, spacing * (1.0 + 1e-6));
        if wall.is_none() && self.wet(beside(1), point.level).is_some() {
            return None;
        }
        let reach = wall.map_or(spacing, |wall| wall * 0.99);
        if let Footing::Firm { bed, level } = ground.footing(from + direction * reach, height - lowest) {
            if wall.is_some() {
                point.stops[side] = Some(reach);
                return None;
            }
            return Some(Point { column: beside(1), bed, level, stops: [None; 4], ..*point });
        }
        point.stops[side] = Some(ground.edge(from, direction, reach, lowest));
        for steps in 1..=(SLIDE_M / spacing).ceil() as i32 {
            if ground.blocked(from, direction, spacing * f64::from(steps) * (1.0 + 1e-6)).is_some() {
                break;
            }
            match ground.footing(self.place(beside(steps), height), height - point.level + fall) {
                Footing::Steep => {}
                Footing::Firm { bed, level } if self.wet(beside(steps), level).is_none() => {
                    let (column, landing) = (beside(steps), self.landings.len());
                    // Past a bevel with no drop it has not fallen, and may not climb from there.
                    if level >= lowest {
                        return Some(Point { column, bed, level, stops: [None; 4], ..*point });
                    }
                    self.landings.push(Landing { at: self.place(column, level), front: 0.0 });
                    return Some(Point { column, bed, level, landing, stops: [None; 4] });
                }
                _ => break,
            }
        }
        None
    }
}
