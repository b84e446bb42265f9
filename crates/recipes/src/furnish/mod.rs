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
use crate::noise::Rng;
use crate::parameters::{Count, Share, Within};
use crate::recipe::{Diagnostic, Files, Order, Recipe};

/// Bounds the time and memory of a build.
const MAX_PLACED: usize = 50_000;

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

struct Candidate<'a> {
    name: &'a str,
    object: &'a Object,
    /// How likely it is to be chosen, beside the others of its kind.
    weight: f64,
}

impl Furnish {
    fn theme(&self) -> Theme {
        self.theme.as_ref().and_then(|name| self.themes.get(name)).cloned().unwrap_or_default()
    }

    /// The objects that may be chosen. When one shelf is filled, they are that shelf and the items.
    fn candidates(&self) -> Vec<Candidate<'_>> {
        let theme = self.theme();
        let mut candidates = Vec::new();
        for (name, object) in &self.objects {
            let weight = match &self.shelf {
                Some(shelf) if shelf == name => 1.0,
                Some(_) if object.kind != Kind::Item => 0.0,
                _ => alignment(&object.tags, &[&theme.tags, &self.level_tags, &self.monster_tags]),
            };
            if weight > 0.0 {
                candidates.push(Candidate { name, object, weight });
            }
        }
        candidates
    }

    fn first_error(&self) -> Option<Diagnostic> {
        if self.shelf.is_some() == self.host.is_some() {
            return Some(Diagnostic::new("recipe", "give either a `shelf` or a `host`"));
        }
        if let Some(name) = &self.shelf
            && self.objects.get(name).is_none_or(|object| object.kind != Kind::Shelf)
        {
            return Some(Diagnostic::new("shelf", format!("`objects` has no shelf `{name}`")));
        }
        if let Some(name) = &self.theme
            && !self.themes.contains_key(name)
        {
            return Some(Diagnostic::new("theme", format!("there is no theme `{name}`")));
        }
        let candidates = self.candidates();
        let has = |kind| candidates.iter().any(|candidate| candidate.object.kind == kind);
        let none_suits = |what: &str| format!("no {what} has a tag of the room, the level or the monsters");
        if has(Kind::Shelf) && !has(Kind::Item) {
            return Some(Diagnostic::new("theme", none_suits("item")));
        }
        if let Some(name) = &self.theme
            && self.host.is_some()
            && self.theme().lights.is_some()
            && !has(Kind::Lamp)
        {
            return Some(Diagnostic::new(format!("themes.{name}.lights"), none_suits("lamp")));
        }
        if candidates.is_empty() {
            return Some(Diagnostic::new("theme", none_suits("object")));
        }
        None
    }

    fn arrange(&self, stock: &Stock, room: Option<(&Surface, Sizes)>) -> Result<Vec<Placed>, String> {
        let theme = self.theme();
        let mut placed = match room {
            Some((host, sizes)) => Layout::new(host, Plan::of(host, sizes)?, stock, self.seed).arrange(&theme)?,
            None => stock.of_kind(Kind::Shelf).map(|thing| Placed { thing, at: DVec3::ZERO, turn: 0.0 }).collect(),
        };
        for (number, shelf) in placed.clone().into_iter().enumerate() {
            for (level, board) in stock.things[shelf.thing].boards.iter().enumerate() {
                let rng = &mut Rng::new(self.seed, &format!("board {level}"), number);
                let items = fill::board(board, stock, &theme, rng).into_iter().map(|item| item.within(&shelf));
                // The top of a shelf may be too near the ceiling, or a cornice.
                let is_clear =
                    |item: &Placed| room.is_none_or(|(host, _)| host.bounds_within(&stock.bounds(item)).is_empty());
                placed.extend(items.filter(is_clear));
            }
            if placed.len() > MAX_PLACED {
                return Err(format!("it would place more than {MAX_PLACED} objects"));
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
        let models = self.candidates().into_iter().map(|candidate| candidate.object.model.clone());
        models.chain(self.host.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn game_values(&self) -> &'static [&'static str] {
        if self.host.is_some() { Sizes::NAMES } else { &[] }
    }

    fn needs_game_values(&self) -> bool {
        true
    }

    fn errors(&self) -> Vec<Diagnostic> {
        self.first_error().into_iter().collect()
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let surface = |path: &str| {
            let model = order.models.get(path).ok_or_else(|| format!("{path} cannot be read"))?;
            Ok::<Surface, String>(model.near().flat_map(|part| part.mesh.iter()).collect())
        };
        let mut stock = Stock::default();
        for Candidate { name, object, weight } in self.candidates() {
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
