//! The `furnish` recipe: a shelf filled, or a room laid out, as people would.

mod boards;
mod fill;
mod layout;
mod plan;
mod scene;
mod stock;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DVec3, Surface};
use schemars::JsonSchema;
use serde::Deserialize;

use self::fill::Start;
use self::layout::Layout;
use self::plan::{Plan, Sizes};
use self::stock::{Kind, Object, Placed, Stock, alignment};
use crate::color::Color;
use crate::noise::Chance;
use crate::parameters::{Count, Share, Within};
use crate::{Files, Order, Recipe};

/// Bounds the time and memory of a build.
const MOST_PLACED: usize = 50_000;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Furnish {
    /// What may be placed, by name.
    objects: BTreeMap<String, Object>,
    /// One of `objects`, to fill on its own. The output holds it.
    shelf: Option<String>,
    /// A scene from the `room` recipe, to lay out. The output is a layer on it.
    host: Option<String>,
    /// Kinds of room, by name.
    #[serde(default)]
    themes: BTreeMap<String, Theme>,
    /// One of `themes`.
    theme: Option<String>,
    /// The tags of the level.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    level_tags: BTreeSet<String>,
    /// The tags of the monsters that live here.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    monster_tags: BTreeSet<String>,
    /// Chooses the objects and their places.
    #[serde(default)]
    seed: u64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Theme {
    /// The tags of the room.
    #[schemars(with = "Vec<String>")]
    tags: BTreeSet<String>,
    /// How full the average board is. The default is 0.9.
    fullness: Share,
    /// Which end each board is filled from. The default is any, by chance.
    fill_from: Option<Start>,
    /// The share of the places along walls that get a shelf. The default is 0.7.
    walls: Share,
    /// Stands shelves back to back in rows.
    rows: bool,
    /// How many groups of bulky things there are to an open square. The default is 0.5.
    groups: Within<0, 4000>,
    /// Lamps, which stand by the walls.
    lights: Option<Lights>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Lights {
    count: Count<1, 64>,
    color: Color,
    /// The brightness of each.
    candela: Within<0, 100_000_000>,
}

impl Default for Theme {
    fn default() -> Self {
        let (fullness, walls, groups) = (Within(0.9), Within(0.7), Within(0.5));
        Self { tags: BTreeSet::new(), fullness, fill_from: None, walls, rows: false, groups, lights: None }
    }
}

impl Furnish {
    fn theme(&self) -> Theme {
        self.theme.as_ref().and_then(|name| self.themes.get(name)).cloned().unwrap_or_default()
    }

    /// The objects that may be chosen, each with its weight.
    fn weighed(&self) -> impl Iterator<Item = (&String, &Object, f64)> {
        let theme = self.theme();
        let weighed = self.objects.iter().map(move |(name, object)| {
            let weight = alignment(&object.tags, &[&theme.tags, &self.level_tags, &self.monster_tags]);
            (name, object, if self.shelf.as_ref() == Some(name) { 1.0 } else { weight })
        });
        weighed.filter(|(name, object, weight)| {
            *weight > 0.0 && self.shelf.as_ref().is_none_or(|shelf| shelf == *name || object.kind == Kind::Item)
        })
    }

    fn arrange(&self, stock: &Stock, room: Option<(&Surface, Sizes)>) -> Result<Vec<Placed>, String> {
        let theme = self.theme();
        let mut placed = match room {
            Some((host, sizes)) => Layout::new(host, Plan::of(host, sizes)?, stock, self.seed).arrange(&theme)?,
            None => stock.of_kind(Kind::Shelf).map(|thing| Placed { thing, at: DVec3::ZERO, turn: 0.0 }).collect(),
        };
        for (number, shelf) in placed.clone().into_iter().enumerate() {
            for (level, board) in stock.things[shelf.thing].boards.iter().enumerate() {
                let chance = &mut Chance::new(self.seed, &format!("board {level}"), number);
                let items = fill::board(board, stock, &theme, chance).into_iter().map(|item| item.within(&shelf));
                // The top of a shelf may be too near the ceiling, or a cornice.
                let is_clear =
                    |item: &Placed| room.is_none_or(|(host, _)| host.bounds_within(&stock.bounds(item)).is_empty());
                placed.extend(items.filter(is_clear));
            }
            if placed.len() > MOST_PLACED {
                return Err(format!("it would place more than {MOST_PLACED} objects"));
            }
        }
        match room {
            None if placed.len() < 2 && theme.fullness.0 > 0.0 => Err("no item fits on a board of the shelf".into()),
            Some(_) if placed.is_empty() => Err("the room has no place for any object".into()),
            _ => Ok(placed),
        }
    }
}

impl Recipe for Furnish {
    fn revision(&self) -> u32 {
        1
    }

    fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    fn inputs(&self) -> Vec<String> {
        let models = self.weighed().map(|(_, object, _)| object.model.clone());
        models.chain(self.host.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn game_values(&self) -> &'static [&'static str] {
        if self.host.is_some() { Sizes::NAMES } else { &[] }
    }

    fn needs_game_values(&self) -> bool {
        true
    }

    fn mistakes(&self) -> Vec<(String, String)> {
        let one = |key: &str, message: String| vec![(key.into(), message)];
        let lacks = |kind| !self.weighed().any(|(_, object, _)| object.kind == kind);
        let is_shelf = |name| self.objects.get(name).is_some_and(|object: &Object| object.kind == Kind::Shelf);
        match (&self.shelf, &self.theme) {
            _ if self.shelf.is_some() == self.host.is_some() => {
                one("recipe", "give either a `shelf` or a `host`".into())
            }
            (Some(name), _) if !is_shelf(name) => one("shelf", format!("`objects` has no shelf `{name}`")),
            (_, Some(name)) if !self.themes.contains_key(name) => one("theme", format!("there is no theme `{name}`")),
            _ if !lacks(Kind::Shelf) && lacks(Kind::Item) => {
                one("theme", "no item has a tag of the room, the level or the monsters".into())
            }
            (None, Some(name)) if self.theme().lights.is_some() && lacks(Kind::Lamp) => {
                one(&format!("themes.{name}.lights"), "no lamp has a tag of the room, the level or the monsters".into())
            }
            _ if self.weighed().next().is_none() => {
                one("theme", "no object has a tag of the room, the level or the monsters".into())
            }
            _ => Vec::new(),
        }
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let surface = |path: &str| {
            let model = order.models.get(path).ok_or_else(|| format!("{path} cannot be read"))?;
            Ok::<Surface, String>(model.near().flat_map(|part| part.mesh.iter()).collect())
        };
        let mut stock = Stock::default();
        for (name, object, weight) in self.weighed() {
            stock.add(name, object.kind, weight, surface(&object.model)?)?;
        }
        let placed = match &self.host {
            Some(host) => self.arrange(&stock, Some((&surface(host)?, Sizes::of(&order.sizes)?)))?,
            None => self.arrange(&stock, None)?,
        };
        let bytes = scene::write(self, &stock, &placed, order)?;
        Ok([(order.file_name.into(), bytes)].into())
    }
}
