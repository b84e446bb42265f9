//! Judges a room's routes and totals, with the same code that a game links.

use std::collections::{BTreeMap, BTreeSet};

use game::{Level, Slot, Square};
use stages::Finding;
use stages::room::{BLOCKED, BUDGET, NOT_BLOCKED, NOT_RUN};
use stages::units::{metres, number};

use crate::config::values::any_matches;
use crate::config::{Config, Room};
use crate::examine::Facts;
use crate::plan::Inventory;

/// Whether a room may place a model.
pub(super) fn may_place(config: &Config, room: &Room, path: &str, host: Option<&String>) -> bool {
    room.hosts().any(|own| own == path || (Some(own) == host && !any_matches(&config.manifest.exclude, path)))
}

pub(super) fn members(config: &Config, room: &Room, inventory: &Inventory) -> Vec<usize> {
    let entries = inventory.entries.iter().enumerate();
    entries
        .filter(|(_, entry)| may_place(config, room, &entry.path, entry.placement.host.as_ref()))
        .map(|(index, _)| index)
        .collect()
}

fn named((column, row): Square) -> String {
    format!("column {column}, row {row}")
}

/// Each finding's `key` is from the room's table.
pub(super) fn judge(config: &Config, room: &Room, facts: &BTreeMap<&str, &Facts>) -> Vec<Finding> {
    let manifest =
        crate::manifest::catalogue(config, facts.iter().map(|(path, facts)| (*path, Some(*facts))), &|path| {
            facts.get(path).copied()
        });
    let level = room.level(&manifest);
    let measure = |path: &str, name: &str| facts.get(path)?.outcome.measures.get(name).copied();
    let mut lacking = BTreeSet::new();
    for one in level.placings() {
        let for_routes = [(Slot::Wall, "way_m"), (Slot::Doorway, "gap_m")]
            .into_iter()
            .filter(|(slot, _)| *slot == one.slot && !room.routes.is_empty());
        let outermost = one.layer.map_or(one.host, |layer| &layer.file);
        let needed =
            for_routes.map(|(_, name)| (outermost, name)).chain([(one.host, "triangles"), (outermost, "triangles")]);
        lacking.extend(needed.filter(|(path, name)| measure(path, name).is_none()));
    }
    if !lacking.is_empty() {
        let finding = |(path, name)| {
            Finding::new(&NOT_RUN, format!("room {} places {path}, which has no {name}", room.name))
                .about(format!("{} {path}", room.name))
        };
        return lacking.into_iter().map(|lack| finding(lack).set_by("name")).collect();
    }
    let mut findings = routes(config, room, &level);
    for (name, limit) in &room.budget.0 {
        let cost = |one: &game::Placing| {
            measure(one.host, name).unwrap_or(0.0)
                + one.layer.and_then(|layer| measure(&layer.file, name)).unwrap_or(0.0)
        };
        let total: f64 = level.placings().iter().map(cost).sum();
        let Some(breach) =
            limit.bounds(stages::measures::unit_of(name), &config.game).ok().and_then(|bounds| bounds.breach(total))
        else {
            continue;
        };
        let mut running = 0.0;
        let over = level.placings().iter().find(|one| (running += cost(one), running > breach.limit).1);
        let place = over.map(|one| format!("; the square at {} takes it over", named(one.square))).unwrap_or_default();
        let message = format!(
            "{name} in room {} is {}, and the {} is {}{place}",
            room.name,
            number(total, 0),
            if breach.key == "min" { "minimum" } else { "limit" },
            number(breach.limit, 0)
        );
        let finding = Finding::new(&BUDGET, message)
            .measuring(total, breach.limit)
            .about(format!("{} {name}", room.name))
            .set_by(&format!("budget.{name}.{}", breach.key));
        findings.push(Finding { is_advice: breach.key == "warn", ..finding });
    }
    findings
}

/// A name may stand on several squares, and a route must hold between every pair.
fn routes(config: &Config, room: &Room, level: &Level) -> Vec<Finding> {
    let broken = room.routes.iter().enumerate().filter_map(|(index, route)| {
        let body = *config.game.bodies.get(&route.body)?;
        let pairs =
            room.places[&route.from].iter().flat_map(|&from| room.places[&route.to].iter().map(move |&to| (from, to)));
        let walk = pairs
            .map(|(from, to)| level.route(body, from, to))
            .find(|walk| walk.stopped_by.is_none() != route.reaches)?;
        let (needed, who) = (body + config.game.spare(), format!("in room {}, {}", room.name, route.body));
        let finding = match walk.stopped_by {
            Some((square, width)) => {
                let message = format!(
                    "{who} cannot reach {} from {}: it needs {}, and the way into {} is {}",
                    route.to,
                    route.from,
                    metres(needed),
                    named(square),
                    metres(width)
                );
                Finding::new(&BLOCKED, message).measuring(width, needed)
            }
            None => {
                let squares: Vec<String> =
                    walk.walked.iter().map(|(column, row)| format!("({column}, {row})")).collect();
                Finding::new(
                    &NOT_BLOCKED,
                    format!(
                        "{who} must not reach {} from {}, and gets there by {}",
                        route.to,
                        route.from,
                        squares.join(" ")
                    ),
                )
            }
        };
        Some(finding.about(format!("{who} {} {}", route.from, route.to)).set_by(&format!("routes.{index}")))
    });
    broken.collect()
}
