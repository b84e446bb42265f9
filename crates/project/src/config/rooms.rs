//! `[[room]]`: a small map, with the routes and totals that it must keep.

use std::collections::{BTreeMap, BTreeSet};

use game::{Kit, Level, Square};
use schemars::JsonSchema;
use serde::Deserialize;
use stages::Game;
use stages::budget::Budget;

use super::read::read;
use super::tree::Node;
use super::values::InnerPath;
use crate::error::Mistake;

const MOST_SQUARES: usize = 10_000;
const FLOOR: char = '.';
const DOORWAY: char = '+';
/// The measures that a room can total.
const TOTALS: [&str; 4] = ["triangles", "triangles_far", "draw_calls", "solids"];

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Room")]
pub(super) struct Written {
    /// What findings and the `room` recipe call it.
    name: String,
    /// A character for each square: `#` or a space is rock, `.` is floor, `+` is a doorway, and others are in `legend`.
    map: String,
    /// The host on each side of an open square that faces rock.
    wall: InnerPath,
    /// The host under each open square.
    floor: Option<InnerPath>,
    /// The host over each open square.
    ceiling: Option<InnerPath>,
    /// The host across each doorway square.
    doorway: Option<InnerPath>,
    /// For each other character: `name`, `furniture` (a host), `source = true`, `doorway = true`.
    #[serde(default)]
    legend: BTreeMap<String, Sign>,
    /// Each has a `body`, the names `from` and `to`, and `reaches = false` if it must not arrive.
    #[serde(default)]
    routes: Vec<Route>,
    /// Limits on sums over all that the room places, of the measures that every report has.
    #[serde(default)]
    budget: Budget,
    /// Chooses the variants.
    #[serde(default)]
    seed: u32,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Sign {
    name: Option<String>,
    furniture: Option<InnerPath>,
    source: bool,
    doorway: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Route {
    pub(crate) body: String,
    pub(crate) from: String,
    pub(crate) to: String,
    #[serde(default = "must_reach")]
    pub(crate) reaches: bool,
}

fn must_reach() -> bool {
    true
}

/// A `[[room]]` as the config states it.
#[derive(Debug)]
pub(crate) struct RoomSpec {
    pub(crate) node: Node,
    pub(crate) name: String,
    pub(crate) plan: game::Room,
    pub(crate) kit: Kit,
    pub(crate) seed: u32,
    /// The squares of each name.
    pub(crate) places: BTreeMap<String, Vec<Square>>,
    pub(crate) routes: Vec<Route>,
    pub(crate) budget: Budget,
}

impl RoomSpec {
    pub(crate) fn hosts(&self) -> impl Iterator<Item = &String> {
        let kit = &self.kit;
        let surfaces = [&kit.wall, &kit.floor, &kit.ceiling, &kit.doorway];
        surfaces.into_iter().chain(kit.furniture.values()).filter(|host| !host.is_empty())
    }

    pub(crate) fn level<'a>(&'a self, manifest: &'a game::Manifest) -> Level<'a> {
        Level::new(manifest, &self.plan, &self.kit, self.seed)
    }
}

pub(super) fn resolve(list: Option<&Node>, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Vec<RoomSpec> {
    let mut rooms: Vec<RoomSpec> = Vec::new();
    let Some(list) = list else { return rooms };
    for node in list.tables_in_list("room", mistakes) {
        let Some(written) = read(node, &[], mistakes) else { continue };
        let room = resolve_room(node, written, mistakes);
        check_places(&room, mistakes);
        check_totals(&room, mistakes);
        if let Some(game) = game {
            check_game_values(&room, game, mistakes);
        }
        if rooms.iter().any(|other| other.name == room.name) {
            mistakes.push(node.blame_key("name").mistake(format!("there are two rooms called `{}`", room.name)));
        }
        rooms.push(room);
    }
    rooms
}

fn resolve_room(node: &Node, written: Written, mistakes: &mut Vec<Mistake>) -> RoomSpec {
    let plan = read_map(node, &written, mistakes);
    let mut kit = Kit::default();
    kit.wall = written.wall.0;
    kit.floor = written.floor.map(|host| host.0).unwrap_or_default();
    kit.ceiling = written.ceiling.map(|host| host.0).unwrap_or_default();
    kit.doorway = written.doorway.map(|host| host.0).unwrap_or_default();

    let mut places: BTreeMap<String, Vec<Square>> = BTreeMap::new();
    for (key, sign) in written.legend {
        let mark = key.parse::<char>().ok();
        let mut squares = Vec::new();
        for (square, square_mark) in plan.iter().flat_map(game::Room::squares) {
            if Some(square_mark) == mark {
                squares.push(square);
            }
        }
        // A broken map has been reported, and has no squares for any key.
        let is_on_map = !squares.is_empty() || plan.is_none();
        let Some(mark) = mark.filter(|_| is_on_map) else {
            let message = format!("`{key}` is not the character of an open square in the map");
            mistakes.push(node.nearest(&["legend", &key]).blame().mistake(message));
            continue;
        };
        if let Some(host) = sign.furniture {
            kit.furniture.insert(mark, host.0);
        }
        places.entry(sign.name.unwrap_or(key)).or_default().extend(squares);
    }
    RoomSpec {
        node: node.clone(),
        name: written.name,
        plan: plan.unwrap_or_default(),
        kit,
        seed: written.seed,
        places,
        routes: written.routes,
        budget: written.budget,
    }
}

fn read_map(node: &Node, written: &Written, mistakes: &mut Vec<Mistake>) -> Option<game::Room> {
    let origin = node.blame_key("map");
    let mut doorways = String::from(DOORWAY);
    let mut sources = String::new();
    for (mark, sign) in &written.legend {
        if sign.doorway {
            doorways += mark;
        }
        if sign.source {
            sources += mark;
        }
    }
    let plan = match game::Room::from_map(&written.map, &doorways, &sources) {
        Ok(plan) if (1..=MOST_SQUARES).contains(&plan.squares().count()) => plan,
        Ok(_) => {
            mistakes.push(origin.mistake(format!("a map has from 1 to {MOST_SQUARES} open squares")));
            return None;
        }
        Err(error) => {
            mistakes.push(origin.mistake(error.to_string()));
            return None;
        }
    };
    let used_marks: BTreeSet<char> = plan.squares().map(|(_, mark)| mark).collect();
    for &mark in &used_marks {
        if mark != FLOOR && mark != DOORWAY && !written.legend.contains_key(&mark.to_string()) {
            mistakes.push(origin.mistake(format!("`{mark}` is not in the room's legend")));
        }
    }
    if written.doorway.is_none() && used_marks.iter().any(|&mark| doorways.contains(mark)) {
        mistakes.push(origin.mistake("the map has a doorway, and the room names no `doorway` host"));
    }
    Some(plan)
}

fn check_places(room: &RoomSpec, mistakes: &mut Vec<Mistake>) {
    for (index, route) in room.routes.iter().enumerate() {
        for (key, place) in [("from", &route.from), ("to", &route.to)] {
            if !room.places.contains_key(place) {
                let origin = room.node.blame_key(&format!("routes.{index}.{key}"));
                let mistake = origin.mistake(format!("the legend names no place `{place}`"));
                mistakes.push(mistake.suggesting(place, room.places.keys().map(String::as_str)));
            }
        }
    }
}

fn check_totals(room: &RoomSpec, mistakes: &mut Vec<Mistake>) {
    for name in room.budget.0.keys() {
        if !TOTALS.contains(&name.as_str()) {
            let mistake = room.node.nearest(&["budget", name]).blame().mistake(format!("a room cannot total {name}"));
            mistakes.push(mistake.helping("it can total triangles, triangles_far, draw_calls and solids"));
        }
    }
}

fn check_game_values(room: &RoomSpec, game: &Game, mistakes: &mut Vec<Mistake>) {
    for (index, route) in room.routes.iter().enumerate() {
        if let Err(message) = game.named(&format!("bodies.{}", route.body)) {
            mistakes.push(room.node.blame_key(&format!("routes.{index}.body")).mistake(message));
        }
    }
    if let Err(message) = game.named("square") {
        mistakes.push(room.node.key.mistake(format!("a room needs a size: {message}")));
    }
    for found in room.budget.mistakes("budget", game) {
        mistakes.push(room.node.nearest(&found.key).blame().mistake(found.message));
    }
}
