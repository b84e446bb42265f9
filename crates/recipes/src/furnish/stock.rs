//! The objects that may be placed, and the choice among them.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{Bounds, DQuat, DVec3, Surface};
use schemars::JsonSchema;
use serde::Deserialize;

use super::boards::{self, Board};
use crate::noise::Rng;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Furnishing")]
pub(super) struct Object {
    /// Its file. It stands upright, and faces +Z.
    pub(super) model: String,
    /// The default is an item.
    #[serde(default)]
    pub(super) kind: Kind,
    /// The more of these the place has, the likelier it is. With none, it suits any place.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub(super) tags: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "FurnishingKind")]
pub(super) enum Kind {
    /// Stands on a board.
    #[default]
    Item,
    /// Has boards.
    Shelf,
    /// Stands on the floor in a group, as crates and barrels do.
    Bulk,
    /// Stands on the floor, and carries one of the theme's lights.
    Lamp,
}

/// The cosine between an object's tags and a place's. A tag counts once for each of the place's sets that has it.
pub(super) fn alignment(tags: &BTreeSet<String>, place: &[&BTreeSet<String>]) -> f64 {
    const UNTAGGED: f64 = 0.25;
    let mut counts: BTreeMap<&String, f64> = BTreeMap::new();
    for tag in place.iter().copied().flatten() {
        *counts.entry(tag).or_default() += 1.0;
    }
    if tags.is_empty() || counts.is_empty() {
        return UNTAGGED;
    }
    let shared: f64 = tags.iter().filter_map(|tag| counts.get(tag)).sum();
    shared / (tags.len() as f64 * counts.values().map(|count| count * count).sum::<f64>()).sqrt()
}

pub(super) struct StockItem {
    pub(super) name: String,
    pub(super) kind: Kind,
    weight: f64,
    pub(super) surface: Surface,
    pub(super) boards: Vec<Board>,
}

/// A thing of the stock, with its origin moved, and turned about +Y by an angle in radians.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub(super) thing: usize,
    pub(super) at: DVec3,
    pub(super) turn: f64,
}

impl Placed {
    pub(super) fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.turn)
    }

    /// From the space of a shelf to that which the shelf stands in.
    pub(super) fn within(self, shelf: &Self) -> Self {
        Self { at: shelf.at + shelf.rotation() * self.at, turn: shelf.turn + self.turn, ..self }
    }
}

#[derive(Default)]
pub(super) struct Stock {
    pub(super) things: Vec<StockItem>,
}

impl Stock {
    pub(super) fn add(&mut self, name: &str, kind: Kind, weight: f64, surface: Surface) -> Result<(), String> {
        if surface.bounds().size().with_y(1.0).min_element() < 0.001 {
            return Err(format!("`{name}` is less than a millimetre across"));
        }
        let boards = if kind == Kind::Shelf { boards::of(&surface) } else { Vec::new() };
        if kind == Kind::Shelf && boards.is_empty() {
            return Err(format!("the shelf `{name}` has no level board with room above it"));
        }
        self.things.push(StockItem { name: name.into(), kind, weight, surface, boards });
        Ok(())
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = usize> + Clone {
        (0..self.things.len()).filter(move |&index| self.things[index].kind == kind)
    }

    /// One of those that fit, by weight.
    pub(super) fn choose(&self, kind: Kind, fits: impl Fn(usize) -> bool, rng: &mut Rng) -> Option<usize> {
        let candidates: Vec<usize> = self.of_kind(kind).filter(|&index| fits(index)).collect();
        let mut left = rng.unit() * candidates.iter().map(|&index| self.things[index].weight).sum::<f64>();
        for &index in &candidates {
            left -= self.things[index].weight;
            if left < 0.0 {
                return Some(index);
            }
        }
        candidates.last().copied()
    }

    pub(super) fn triangles(&self, placed: &Placed) -> impl Iterator<Item = geometry::Triangle> {
        let (at, rotation) = (placed.at, placed.rotation());
        self.things[placed.thing].surface.triangles().iter().map(move |one| one.map(|corner| at + rotation * corner))
    }

    pub(super) fn bounds(&self, placed: &Placed) -> Bounds {
        Bounds::of(self.triangles(placed).flatten())
    }
}
