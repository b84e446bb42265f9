//! Fills one board.

use std::f64::consts::TAU;

use geometry::dvec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::boards::Board;
use super::stock::{Kind, Placed, Stock};
use super::{MOST_PLACED, Theme};
use crate::noise::Chance;

/// The least room between two items, and the most.
const GAP_M: (f64, f64) = (0.001, 0.012);
/// The standard deviation of the amount, as a share of the room that the average board leaves or takes.
const SPREAD: f64 = 0.55;
/// People keep like with like. A repeat changes no item's share in the long run.
const REPEATS: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "FillFrom")]
pub(super) enum Start {
    Left,
    Right,
    /// From each end in turn.
    Both,
}

/// By the Box-Muller transform.
fn normal(chance: &mut Chance) -> f64 {
    (-2.0 * libm::log(1.0 - chance.unit())).sqrt() * libm::cos(TAU * chance.unit())
}

/// In the shelf's space, in the order that they were put there.
pub(super) fn board(board: &Board, stock: &Stock, theme: &Theme, chance: &mut Chance) -> Vec<Placed> {
    let (room, mean) = (board.size(), theme.fullness.0);
    let amount = room.x * (mean + SPREAD * mean.min(1.0 - mean) * normal(chance));
    let any = [Start::Left, Start::Right, Start::Both][(chance.unit() * 3.0) as usize];
    let size = |thing: usize| stock.things[thing].surface.bounds().size();

    let (mut chosen, mut filled) = (Vec::new(), 0.0);
    while chosen.len() <= MOST_PLACED {
        let left = room.with_x(room.x - filled - GAP_M.0 * (chosen.len() + 1) as f64);
        let fits = |thing| size(thing).cmple(left).all();
        let again = chosen.last().copied().filter(|&last| chance.unit() < REPEATS && fits(last));
        // The last one goes on if that comes nearer to the amount.
        match again.or_else(|| stock.choose(Kind::Item, fits, chance)) {
            Some(thing) if filled + size(thing).x / 2.0 < amount => {
                filled += size(thing).x;
                chosen.push(thing);
            }
            _ => break,
        }
    }

    let most_gap = ((room.x - filled) / chosen.len() as f64).min(GAP_M.1);
    let (mut left, mut right) = (board.min.x, board.max.x);
    let place = |(number, thing): (usize, usize)| {
        let (own, gap) = (stock.things[thing].surface.bounds(), chance.between(GAP_M.0, most_gap));
        let x = match (theme.fill_from.unwrap_or(any), number % 2) {
            (Start::Left, _) | (Start::Both, 0) => {
                left += gap + own.size().x;
                left - own.max.x
            }
            _ => {
                right -= gap + own.size().x;
                right - own.min.x
            }
        };
        // Near the front, where a hand reaches.
        let back = (room.z - own.size().z) * chance.between(0.1, 0.4);
        Placed { thing, at: dvec3(x, board.min.y - own.min.y, board.max.z - back - own.max.z), turn: 0.0 }
    };
    chosen.into_iter().enumerate().map(place).collect()
}
