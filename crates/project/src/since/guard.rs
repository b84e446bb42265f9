//! Lists what a change does to the gate itself, so that a reviewer sees a pull request easing its own way.

use std::collections::BTreeSet;

use stages::units::Unit;
use stages::{measures, registry};

use super::{Change, Gate};
use crate::config::Class;
use crate::config::tree::{Data, Node};
use crate::plan::Inventory;

/// Lengths for which less is stricter.
const ALLOWANCES: [&str; 5] = ["gap_m", "tolerance_m", "max_depth_m", "center_m", "solids_tolerance_m"];

struct Changes(Vec<Change>);

impl Changes {
    fn note(&mut self, kind: &str, node: Option<&Node>, message: String) {
        if !self.0.iter().rev().take(200).any(|change| change.message == message) {
            self.0.push(Change { kind: kind.into(), message, set_at: node.map(|node| node.blame().place()) });
        }
    }
}

fn shown(node: Option<&Node>) -> String {
    node.map_or("not set".into(), Node::to_string)
}

fn is_false(node: &Node) -> bool {
    matches!(node.data, Data::Flag(false))
}

/// `moves` holds the old and new path of each file that was renamed.
pub(super) fn changes(
    then: Option<&Gate>,
    now: &Gate,
    inventory: &Inventory,
    moves: &[(String, String)],
) -> Vec<Change> {
    let mut changes = Changes(Vec::new());
    let Some(then) = then else {
        changes.note("config", None, "the base has no settings that load, so all of these are new".into());
        return changes.0;
    };
    for old in &then.config.classes {
        match now.config.classes.iter().find(|class| class.name == old.name) {
            Some(new) => {
                limits(&mut changes, (then, old), (now, new));
                other_options(&mut changes, old, new);
                added_excludes(&mut changes, &format!("class {}: ", new.name), &old.own, &new.own);
                severities(&mut changes, (then, Some(old)), (now, Some(new)));
            }
            None => changes.note("config", None, format!("class {} is removed", old.name)),
        }
    }
    for new in now.config.classes.iter().filter(|new| then.config.classes.iter().all(|old| old.name != new.name)) {
        changes.note("config", Some(&new.own), format!("class {} is added", new.name));
    }
    severities(&mut changes, (then, None), (now, None));
    added_excludes(&mut changes, "", &then.config.tree, &now.config.tree);
    for key in ["assets", "default_class", "names", "limits", "lock", "baseline", "room", "manifest"] {
        let (old, new) = (then.config.tree.get(key), now.config.tree.get(key));
        if shown(old) != shown(new) {
            changes.note(
                "config",
                new,
                if key == "room" {
                    "the rooms change".into()
                } else {
                    format!("{key}: {} → {}", shown(old), shown(new))
                },
            );
        }
    }
    for size in &then.config.sizes {
        let value = now.config.sizes.iter().find(|new| new.name == size.name).map(|new| new.value);
        if value != Some(size.value) {
            let value = value.map_or(shown(None), |value| value.to_string());
            changes.note("config", None, format!("game value {}: {} → {value}", size.name, size.value));
        }
    }
    for job in then
        .config
        .jobs
        .iter()
        .filter(|old| now.config.job(&old.output).is_none_or(|new| new.signature != old.signature))
    {
        changes.note("config", None, format!("the build step of {} is altered or removed", job.output));
    }
    for job in now.config.jobs.iter().filter(|new| then.config.job(&new.output).is_none()) {
        changes.note("config", None, format!("a build step is added for {}", job.output));
    }
    placements(&mut changes, then, now, inventory);
    for (from, to) in moves.iter().filter(|(from, _)| crate::walk::is_model(from)) {
        let (old, new) = (then.class_name(from), now.class_name(to));
        if old != new {
            changes.note("class", None, format!("{from} moves to {to}, and changes class: {old} → {new}"));
        }
    }
    // Last, since there may be thousands of these, and a short report keeps the start of the list.
    records(&mut changes, then, now);
    changes.0
}

/// A new model counts too: it can arrive with the glob that puts it in an easy class.
fn placements(changes: &mut Changes, then: &Gate, now: &Gate, inventory: &Inventory) {
    for path in inventory.entries.iter().map(|entry| &entry.path) {
        let [(old, was), (new, is)] = [then, now].map(|gate| {
            let placement = gate.config.place(path);
            (gate.class_name(path), [placement.host, placement.value.map(|value| value.to_string())])
        });
        if old != new {
            changes.note("class", None, format!("{path} changes class: {old} → {new}"));
            continue;
        }
        for ((what, was), is) in ["host", "value"].into_iter().zip(was).zip(is).filter(|((_, was), is)| was != is) {
            let [was, is] = [was, is].map(|text| text.unwrap_or_else(|| "none".into()));
            changes.note("class", None, format!("{path} changes {what}: {was} → {is}"));
        }
    }
}

fn limits(changes: &mut Changes, (then, old): (&Gate, &Class), (now, new): (&Gate, &Class)) {
    let totals = |class: &Class| class.rules.together.as_ref().and_then(|together| together.total.clone());
    for (table, before, after) in
        [("budget", old.rules.budget.clone(), new.rules.budget.clone()), ("together.total", totals(old), totals(new))]
    {
        for (name, limit) in before.iter().flat_map(|budget| &budget.0) {
            let unit = measures::unit_of(name);
            let was = limit.bounds(unit, &then.config.game).unwrap_or_default();
            let is = after
                .as_ref()
                .and_then(|budget| budget.0.get(name)?.bounds(unit, &now.config.game).ok())
                .unwrap_or_default();
            for (side, was, is, outward) in
                [("max", was.max, is.max, 1.0), ("warn", was.warn, is.warn, 1.0), ("min", was.min, is.min, -1.0)]
            {
                if let Some(was) = was.filter(|was| is.is_none_or(|is| (is - was) * outward > 0.0)) {
                    let key = format!("{table}.{name}.{side}");
                    let message = format!(
                        "class {}: {key} is loosened: {} → {}",
                        new.name,
                        unit.show(was),
                        is.map_or("no limit".into(), |is| unit.show(is))
                    );
                    changes.note("limit", Some(new.tree.nearest(&key.split('.').collect::<Vec<_>>())), message);
                }
            }
        }
    }
}

/// Each change to a stage's options is listed, unless it is plainly stricter.
fn other_options(changes: &mut Changes, old: &Class, new: &Class) {
    let (before, after) = (old.tree.leaves(), new.tree.leaves());
    let length = |node: &Node| match &node.data {
        Data::Text(text) => Unit::Metres.parse(text).ok(),
        _ => node.to_string().parse::<f64>().ok(),
    };
    for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (table, last) = (key.split('.').next().unwrap_or_default(), key.rsplit('.').next().unwrap_or_default());
        // `false` drops a key, whatever its type.
        let [was, is] = [&before, &after].map(|leaves| leaves.get(key).copied().filter(|node| !is_false(node)));
        let was_off = old.tree.get(table).is_none_or(is_false) && !["host", "lightmap_size"].contains(&table);
        let is_elsewhere = ["budget", "severity", "help", "extends", "paths", "match", "exclude"].contains(&table)
            || key.starts_with("together.total");
        let is_stricter = match (was, is) {
            (_, Some(is)) if ["true", "\"refuse\""].contains(&is.to_string().as_str()) => true,
            (Some(was), _) if was.text() == Some("allow") => true,
            (Some(was), Some(is)) => {
                ALLOWANCES.contains(&last) && length(is).zip(length(was)).is_some_and(|(is, was)| is <= was)
            }
            (None, _) => {
                ["max_depth_m", "center_m"].contains(&last)
                    || ["standard", "together"].contains(&table) && last != "tolerance_m"
            }
            // `floating = true` or `{}` has given way to a table, whose own keys are judged apart.
            (Some(_), None) => key == table && new.tree.get(table).is_some_and(Node::is_table),
        };
        if shown(was) != shown(is) && !(was_off || is_elsewhere || is_stricter) {
            changes.note("limit", is, format!("class {}: {key}: {} → {}", new.name, shown(was), shown(is)));
        }
    }
}

fn added_excludes(changes: &mut Changes, owner: &str, old: &Node, new: &Node) {
    let [before, after] = [old, new].map(|table| table.get("exclude").map_or(&[][..], Node::items));
    for glob in after.iter().filter(|glob| !before.iter().any(|old| old.text() == glob.text())) {
        changes.note("exclude", Some(glob), format!("{owner}{glob} is excluded"));
    }
}

fn severities(changes: &mut Changes, (then, old): (&Gate, Option<&Class>), (now, new): (&Gate, Option<&Class>)) {
    let tables = [(then, old), (now, new)]
        .map(|(gate, class)| class.map_or(&gate.config.tree, |class| &class.tree).get("severity"));
    for name in tables.iter().flatten().flat_map(|table| table.entries()).map(|(name, _)| name) {
        let family = name.strip_suffix('*');
        let covered = registry::all()
            .map(|rule| rule.name.as_ref())
            .filter(|rule| family.is_some_and(|family| rule.starts_with(family)));
        let mut levels = covered
            .chain(family.is_none().then_some(name.as_str()))
            .map(|rule| (then.config.level(old, rule), now.config.level(new, rule)));
        if let Some((was, is)) = levels.find(|(was, is)| is < was) {
            let owner = new.map(|class| format!("class {}: ", class.name)).unwrap_or_default();
            let levels = format!("{was:?} → {is:?}").to_lowercase();
            changes.note(
                "severity",
                tables[1].and_then(|table| table.get(name)),
                format!("{owner}{name} is lowered: {levels}"),
            );
        }
    }
}

fn records(changes: &mut Changes, then: &Gate, now: &Gate) {
    let waived: BTreeSet<String> = then.config.waivers.iter().map(|waiver| waiver.node.to_string()).collect();
    for waiver in now.config.waivers.iter().filter(|waiver| !waived.contains(&waiver.node.to_string())) {
        changes.note("waiver", Some(&waiver.node), format!("a waiver is added or altered: {}", waiver.node));
    }
    let verb = |was_there: bool| if was_there { "altered" } else { "added" };
    for (fingerprint, failure) in
        now.baseline.failures.iter().filter(|(key, failure)| then.baseline.failures.get(*key) != Some(failure))
    {
        let owner = if failure.path.is_empty() { "the project" } else { &failure.path };
        changes.note(
            "baseline",
            None,
            format!(
                "a baseline entry is {}: {} in {owner}",
                verb(then.baseline.failures.contains_key(fingerprint)),
                failure.rule
            ),
        );
    }
    for (path, _) in now.lock.entries.iter().filter(|(path, locked)| then.lock.entries.get(*path) != Some(locked)) {
        changes.note("lock", None, format!("a lock entry is {}: {path}", verb(then.lock.entries.contains_key(path))));
    }
    for path in then.lock.entries.keys().filter(|path| !now.lock.entries.contains_key(*path)) {
        changes.note("lock", None, format!("a lock entry is removed: {path}"));
    }
}
