//! Judges a room's routes and totals, with the same code that a game links.

use std::collections::{BTreeMap, BTreeSet};

use game::{Level, Placing, Slot, Square};
use stages::budget::Limit;
use stages::measures;
use stages::room::{BLOCKED, BUDGET, NOT_BLOCKED, NOT_RUN};
use stages::units::{metres, number};

use super::policy::{FindingPolicy, Owner};
use crate::config::values::any_matches;
use crate::config::{Config, RoomSpec, Route};
use crate::engine::figures::manifest_of;
use crate::engine::inventory::Inventory;
use crate::engine::scope::Scope;
use crate::report::Finding;
use crate::store::Facts;

pub(super) struct RoomCheck<'a> {
    room: &'a RoomSpec,
    /// The indices of the models that the room may place.
    pub(super) members: Vec<usize>,
}

/// The rooms that a run must judge.
pub(super) fn in_scope<'a>(config: &'a Config, inventory: &Inventory, scope: &Scope) -> Vec<RoomCheck<'a>> {
    let mut checks = Vec::new();
    for room in &config.rooms {
        let mut members = Vec::new();
        for (index, entry) in inventory.entries.iter().enumerate() {
            if may_place(config, room, &entry.path, entry.classification.host.as_ref()) {
                members.push(index);
            }
        }
        if scope.is_whole()
            || members.iter().any(|member| scope.selected.contains(member))
            || scope.changed_files().any(|path| may_place(config, room, path, config.classify(path).host.as_ref()))
        {
            checks.push(RoomCheck { room, members });
        }
    }
    checks
}

/// Whether a model is one of the room's hosts, or a layer of one.
fn may_place(config: &Config, room: &RoomSpec, path: &str, host: Option<&String>) -> bool {
    room.hosts().any(|own| own == path)
        || (room.hosts().any(|own| Some(own) == host) && !any_matches(&config.manifest.exclude, path))
}

impl RoomCheck<'_> {
    pub(super) fn judge(
        &self,
        policy: &FindingPolicy,
        inventory: &Inventory,
        facts: &BTreeMap<usize, Facts>,
    ) -> Vec<Finding> {
        let room = self.room;
        let mut facts_by_path = BTreeMap::new();
        for index in &self.members {
            facts_by_path.insert(inventory.entries[*index].path.as_str(), &facts[index]);
        }
        let manifest = manifest_of(policy.config, &facts_by_path);
        let judge = RoomJudge { config: policy.config, room, level: room.level(&manifest), facts: facts_by_path };

        let mut findings = Vec::new();
        for raw in judge.findings() {
            let set_at = room.node.nearest(&raw.key).origin.place();
            findings.extend(policy.apply(&raw, Owner::Project(&[]), None, Some(set_at)));
        }
        findings
    }
}

struct RoomJudge<'a> {
    config: &'a Config,
    room: &'a RoomSpec,
    level: Level<'a>,
    facts: BTreeMap<&'a str, &'a Facts>,
}

impl RoomJudge<'_> {
    /// Each finding's `key` is from the room's table.
    fn findings(&self) -> Vec<stages::Finding> {
        let mut findings = self.missing_measures();
        if !findings.is_empty() {
            return findings;
        }
        for (index, route) in self.room.routes.iter().enumerate() {
            if let Some(finding) = self.check_route(route) {
                let topic = format!("in room {}, {} {} {}", self.room.name, route.body, route.from, route.to);
                findings.push(finding.about(topic).set_by(&format!("routes.{index}")));
            }
        }
        for (name, limit) in &self.room.budget.0 {
            findings.extend(self.check_total(name, limit));
        }
        findings
    }

    fn measure(&self, path: &str, name: &str) -> Option<f64> {
        self.facts.get(path)?.measure(name)
    }

    fn missing_measures(&self) -> Vec<stages::Finding> {
        let mut needed = BTreeSet::new();
        for placing in self.level.placings() {
            let outermost = placing.layer.map_or(placing.host, |layer| &layer.file);
            needed.extend([(placing.host, "triangles"), (outermost, "triangles")]);
            match placing.slot {
                _ if self.room.routes.is_empty() => {}
                Slot::Wall => _ = needed.insert((outermost, "way_m")),
                Slot::Doorway => _ = needed.insert((outermost, "gap_m")),
                _ => {}
            }
        }
        let room = &self.room.name;
        let mut findings = Vec::new();
        for (path, name) in needed {
            if self.measure(path, name).is_none() {
                let message = format!("room {room} places {path}, which has no {name}");
                findings.push(stages::Finding::new(&NOT_RUN, message).about(format!("{room} {path}")).set_by("name"));
            }
        }
        findings
    }

    /// A name may stand on several squares, and a route must hold between every pair.
    fn check_route(&self, route: &Route) -> Option<stages::Finding> {
        let body = *self.config.game.bodies.get(&route.body)?;
        let who = format!("in room {}, {}", self.room.name, route.body);
        let Route { from, to, .. } = route;
        for &start in &self.room.places[from] {
            for &end in &self.room.places[to] {
                let walk = self.level.route(body, start, end);
                match walk.stopped_by {
                    Some((square, width)) if route.reaches => {
                        let needed = body + self.config.game.spare();
                        let message = format!(
                            "{who} cannot reach {to} from {from}: it needs {}, and the way into {} is {}",
                            metres(needed),
                            square_name(square),
                            metres(width)
                        );
                        return Some(stages::Finding::new(&BLOCKED, message).measuring(width, needed));
                    }
                    None if !route.reaches => {
                        let squares: Vec<String> =
                            walk.walked.iter().map(|(column, row)| format!("({column}, {row})")).collect();
                        let message =
                            format!("{who} must not reach {to} from {from}, and gets there by {}", squares.join(" "));
                        return Some(stages::Finding::new(&NOT_BLOCKED, message));
                    }
                    _ => {}
                }
            }
        }
        None
    }

    /// What a host and its layer add to a measure's total.
    fn cost(&self, placing: &Placing, name: &str) -> f64 {
        let of_layer = placing.layer.and_then(|layer| self.measure(&layer.file, name));
        self.measure(placing.host, name).unwrap_or(0.0) + of_layer.unwrap_or(0.0)
    }

    fn check_total(&self, name: &str, limit: &Limit) -> Option<stages::Finding> {
        let unit = measures::unit_of(name);
        let total: f64 = self.level.placings().iter().map(|placing| self.cost(placing, name)).sum();
        let breach = limit.bounds(unit, &self.config.game).ok()?.breach(total)?;
        let is_too_low = total < breach.limit;

        let mut message = format!(
            "{name} in room {} is {}, and the {} is {}",
            self.room.name,
            number(total, 0),
            if is_too_low { "minimum" } else { "limit" },
            number(breach.limit, 0)
        );
        let mut running_total = 0.0;
        for placing in self.level.placings() {
            running_total += self.cost(placing, name);
            if running_total > breach.limit {
                message += &format!("; the square at {} takes it over", square_name(placing.square));
                break;
            }
        }
        let finding = breach.apply_to(stages::Finding::new(&BUDGET, message).in_unit(unit), total);
        Some(
            finding.about(format!("{} {name}", self.room.name)).set_by(&format!("budget.{name}.{}", breach.line.key())),
        )
    }
}

fn square_name((column, row): Square) -> String {
    format!("column {column}, row {row}")
}
