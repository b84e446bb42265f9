//! `[[room]]`: a small map, with the routes and totals that it must keep.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use game::{Kit, Level, Square};
use schemars::JsonSchema;
use serde::Deserialize;
use stages::Game;
use stages::budget::Budget;

use super::read::read;
use super::tree::Node;
use super::values::InnerPath;
use super::{Config, Shelf, Work};
use crate::error::Mistake;

const MOST_SQUARES: usize = 10_000;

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
    #[serde(default = "yes")]
    pub(crate) reaches: bool,
}

fn yes() -> bool {
    true
}

#[derive(Debug)]
pub(crate) struct Room {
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

impl Room {
    pub(crate) fn hosts(&self) -> impl Iterator<Item = &String> {
        let kit = &self.kit;
        [&kit.wall, &kit.floor, &kit.ceiling, &kit.doorway]
            .into_iter()
            .chain(kit.furniture.values())
            .filter(|host| !host.is_empty())
    }

    pub(crate) fn level<'a>(&'a self, manifest: &'a game::Manifest) -> Level<'a> {
        Level::new(manifest, &self.plan, &self.kit, self.seed)
    }
}

pub(super) fn resolve(list: Option<&Node>, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Vec<Room> {
    let mut rooms: Vec<Room> = Vec::new();
    for node in super::tables(list, "room", mistakes) {
        let Some(room) = read(node, &[], mistakes).map(|written| room(node, written, game, mistakes)) else { continue };
        if rooms.iter().any(|other| other.name == room.name) {
            mistakes
                .push(node.nearest(&["name"]).origin.mistake(format!("there are two rooms called `{}`", room.name)));
        }
        rooms.push(room);
    }
    rooms
}

fn room(node: &Node, written: Written, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Room {
    let at = |key: &[&str]| node.nearest(key).blame();
    let marks = |has: fn(&Sign) -> bool| {
        written.legend.iter().filter(|(_, sign)| has(sign)).map(|(mark, _)| mark.as_str()).collect::<String>()
    };
    let doorways = marks(|sign| sign.doorway) + "+";
    let plan =
        game::Room::from_map(&written.map, &doorways, &marks(|sign| sign.source)).map_err(|error| error.to_string());
    let plan = plan.and_then(|plan| {
        if (1..=MOST_SQUARES).contains(&plan.squares().count()) {
            Ok(plan)
        } else {
            Err(format!("a map has from 1 to {MOST_SQUARES} open squares"))
        }
    });
    let has_plan = plan.is_ok();
    let plan = plan.map_err(|why| mistakes.push(at(&["map"]).mistake(why))).unwrap_or_default();
    let used: BTreeSet<char> = plan.squares().map(|(_, mark)| mark).collect();
    for mark in used.iter().filter(|mark| !".+".contains(**mark) && !written.legend.contains_key(&mark.to_string())) {
        mistakes.push(at(&["map"]).mistake(format!("`{mark}` is not in the room's legend")));
    }
    if written.doorway.is_none() && used.iter().any(|mark| doorways.contains(*mark)) {
        mistakes.push(at(&["map"]).mistake("the map has a doorway, and the room names no `doorway` host"));
    }

    let (mut kit, mut places) = (Kit::default(), BTreeMap::<String, Vec<Square>>::new());
    [kit.wall, kit.floor, kit.ceiling, kit.doorway] =
        [Some(written.wall), written.floor, written.ceiling, written.doorway]
            .map(|host| host.map(|path| path.0).unwrap_or_default());
    for (key, sign) in written.legend {
        let Some(mark) = key.parse::<char>().ok().filter(|mark| used.contains(mark) || !has_plan) else {
            mistakes.push(
                at(&["legend", &key]).mistake(format!("`{key}` is not the character of an open square in the map")),
            );
            continue;
        };
        kit.furniture.extend(sign.furniture.map(|host| (mark, host.0)));
        let squares = plan.squares().filter(|(_, other)| *other == mark).map(|(square, _)| square);
        places.entry(sign.name.unwrap_or(key)).or_default().extend(squares);
    }
    for (index, route) in written.routes.iter().enumerate() {
        let at = |key| at(&["routes", &index.to_string(), key]).clone();
        for (key, name) in
            [("from", &route.from), ("to", &route.to)].into_iter().filter(|(_, name)| !places.contains_key(*name))
        {
            mistakes.push(
                at(key)
                    .mistake(format!("the legend names no place `{name}`"))
                    .suggesting(name, places.keys().map(String::as_str)),
            );
        }
        mistakes.extend(
            game.and_then(|game| game.named(&format!("bodies.{}", route.body)).err())
                .map(|why| at("body").mistake(why)),
        );
    }
    mistakes.extend(
        game.and_then(|game| game.named("square").err())
            .map(|why| node.key.mistake(format!("a room needs a size: {why}"))),
    );
    mistakes.extend(
        game.into_iter()
            .flat_map(|game| written.budget.mistakes("budget", game))
            .map(|found| node.nearest(&found.key).blame().mistake(found.message)),
    );
    for name in written
        .budget
        .0
        .keys()
        .filter(|name| !["triangles", "triangles_far", "draw_calls", "solids"].contains(&name.as_str()))
    {
        mistakes.push(
            at(&["budget", name])
                .mistake(format!("a room cannot total {name}"))
                .helping("it can total triangles, triangles_far, draw_calls and solids"),
        );
    }
    Room {
        node: node.clone(),
        name: written.name,
        plan,
        kit,
        seed: written.seed,
        places,
        routes: written.routes,
        budget: written.budget,
    }
}

/// Tells each `room` recipe what stands where, which depends on the layers that exist or will be built.
pub(super) fn furnish_jobs(config: &mut Config, shelf: &dyn Shelf, mistakes: &mut Vec<Mistake>) {
    let named = |work: &Work| if let Work::Recipe(recipe) = work { recipe.room().map(String::from) } else { None };
    let asked: Vec<(usize, String)> =
        config.jobs.iter().enumerate().filter_map(|(index, job)| Some((index, named(&job.work)?))).collect();
    if asked.is_empty() {
        return;
    }
    let files: BTreeSet<String> = config
        .assets
        .iter()
        .flat_map(|folder| shelf.files(folder))
        .chain(config.jobs.iter().map(|job| job.output.clone()))
        .collect();
    let models =
        files.iter().filter(|path| crate::walk::is_model(path) && !super::values::any_matches(&config.exclude, path));
    let manifest = crate::manifest::catalogue(config, models.map(|path| (path.as_str(), None)), &|_| None);
    for (index, name) in asked {
        let Some(room) = config.rooms.iter().find(|room| room.name == name) else {
            mistakes.push(
                config.jobs[index]
                    .origin
                    .mistake(format!("there is no room `{name}`"))
                    .suggesting(&name, config.rooms.iter().map(|room| room.name.as_str())),
            );
            continue;
        };
        let mut standing = Vec::new();
        for one in room.level(&manifest).placings() {
            for file in [one.host].into_iter().chain(one.layer.map(|layer| layer.file.as_str())) {
                let stem = file.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
                let name = format!("{stem} at {},{} turn {}", one.square.0, one.square.1, one.quarter_turns);
                standing.push(recipes::Standing {
                    name,
                    file: file.into(),
                    position: one.position,
                    quarter_turns: one.quarter_turns,
                });
            }
        }
        let job = &mut config.jobs[index];
        job.signature.extend(standing.iter().map(|one| format!(" {} {} {:?}", one.name, one.file, one.position)));
        let recipe = recipes::Room::new(&name, standing);
        job.inputs.extend(recipes::Recipe::inputs(&recipe));
        job.work = Work::Recipe(Arc::new(recipe));
    }
}
