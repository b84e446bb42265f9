//! Fills one board.

use std::f64::consts::TAU;

use geometry::dvec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::boards::Board;
use super::stock::{Kind, Placed, Stock};
use super::{MAX_PLACED, Theme};
use crate::noise::Rng;

/// Between two items.
const MIN_GAP_M: f64 = 0.001;
const MAX_GAP_M: f64 = 0.012;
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
fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - rng.unit())).sqrt() * libm::cos(TAU * rng.unit())
}

/// In the shelf's space, in the order that they were put there.
pub(super) fn board(board: &Board, stock: &Stock, theme: &Theme, rng: &mut Rng) -> Vec<Placed> {
    let (room, mean) = (board.size(), theme.fullness.0);
    let amount = room.x * (mean + SPREAD * mean.min(1.0 - mean) * normal(rng));
    let any = [Start::Left, Start::Right, Start::Both][(rng.unit() * 3.0) as usize];
    let size = |thing: usize| stock.things[thing].surface.bounds().size();

    let (mut chosen, mut filled) = (Vec::new(), 0.0);
    while chosen.len() <= MAX_PLACED {
        let left = room.with_x(room.x - filled - MIN_GAP_M * (chosen.len() + 1) as f64);
        let fits = |thing| size(thing).cmple(left).all();
        let again = chosen.last().copied().filter(|&last| rng.unit() < REPEATS && fits(last));
        // The last one goes on if that comes nearer to the amount.
        match again.or_else(|| stock.choose(Kind::Item, fits, rng)) {
            Some(thing) if filled + size(thing).x / 2.0 < amount => {
                filled += size(thing).x;
                chosen.push(thing);
            }
            _ => break,
        }
    }

    let most_gap = ((room.x - filled) / chosen.len() as f64).min(MAX_GAP_M);
    let (mut left, mut right) = (board.min.x, board.max.x);
    let mut placed = Vec::new();
    for (number, &thing) in chosen.iter().enumerate() {
        let (own, gap) = (stock.things[thing].surface.bounds(), rng.between(MIN_GAP_M, most_gap));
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
        let back = (room.z - own.size().z) * rng.between(0.1, 0.4);
        let at = dvec3(x, board.min.y - own.min.y, board.max.z - back - own.max.z);
        placed.push(Placed { thing, at, turn: 0.0 });
    }
    placed
}
