//! Lists what a change does to the gate itself, so that a reviewer sees a pull request easing its own way.
//!
//! Every change is listed unless it is provably stricter. For a stage's options, `stages` says which those are.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use stages::{Rules, registry};

use super::gate::Gate;
use crate::config::Class;
use crate::config::tree::Node;
use crate::engine::inventory::Inventory;
use crate::fs::Rename;
use crate::report::{Change, ChangeKind};

/// The top-level keys that are compared in a way of their own, or that cannot alter a verdict.
/// A change to any other key is listed, so a new one cannot be forgotten.
const COMPARED_ELSEWHERE: [&str; 11] =
    ["class", "severity", "exclude", "game", "build", "preset", "waive", "formats", "rules", "help", "version"];

/// `then` is `None` if the base has no settings that load.
pub(super) fn changes(then: Option<&Gate>, now: &Gate, inventory: &Inventory, renames: &[Rename]) -> Vec<Change> {
    let Some(then) = then else {
        let message = "the base has no settings that load, so all of these are new".into();
        return vec![Change { kind: ChangeKind::Config, message, loosens: false, set_at: None }];
    };
    let mut diff = PolicyDiff { then, now, changes: Vec::new(), messages: HashSet::new() };
    diff.compare_classes();
    diff.compare_severities(None);
    diff.compare_excludes("", &then.config.tree, &now.config.tree);
    diff.compare_formats();
    diff.compare_other_keys();
    diff.compare_game_values();
    diff.compare_build_steps();
    diff.compare_classifications(inventory);
    diff.compare_renames(renames);
    // Last, since there may be thousands of these, and a short report keeps the start of the list.
    diff.compare_waivers();
    diff.compare_baselines();
    diff.compare_locks();
    diff.changes
}

struct PolicyDiff<'a> {
    then: &'a Gate<'a>,
    now: &'a Gate<'a>,
    changes: Vec<Change>,
    messages: HashSet<String>,
}

/// A class that both sides have.
#[derive(Clone, Copy)]
struct ClassPair<'a> {
    old: &'a Class,
    new: &'a Class,
}

impl PolicyDiff<'_> {
    /// Lists a change that may let a model through.
    fn loosened(&mut self, kind: ChangeKind, node: Option<&Node>, message: String) {
        self.add(Change { kind, message, loosens: true, set_at: node.map(|node| node.blame().place()) });
    }

    /// Lists a change that is everyday work, and that a reviewer should still see.
    fn noted(&mut self, kind: ChangeKind, node: Option<&Node>, message: String) {
        self.add(Change { kind, message, loosens: false, set_at: node.map(|node| node.blame().place()) });
    }

    fn add(&mut self, change: Change) {
        if self.messages.insert(change.message.clone()) {
            self.changes.push(change);
        }
    }

    fn compare_classes(&mut self) {
        let (old_classes, new_classes) = (&self.then.config.classes, &self.now.config.classes);
        for old in old_classes {
            match new_classes.iter().find(|new| new.name == old.name) {
                Some(new) => self.compare_class(ClassPair { old, new }),
                None => self.loosened(ChangeKind::Config, None, format!("class {} is removed", old.name)),
            }
        }
        for new in new_classes {
            if !old_classes.iter().any(|old| old.name == new.name) {
                self.noted(ChangeKind::Config, Some(&new.own), format!("class {} is added", new.name));
            }
        }
    }

    fn compare_class(&mut self, pair: ClassPair) {
        let ClassPair { old, new } = pair;
        let prefix = format!("class {}: ", new.name);
        for loosening in Rules::loosenings(&old.rules, &self.then.config.game, &new.rules, &self.now.config.game) {
            self.loosened(ChangeKind::Limit, Some(new.tree.nearest(&loosening.key)), format!("{prefix}{loosening}"));
        }
        if old.host != new.host {
            let (old_host, new_host) = (old.tree.get("host"), new.tree.get("host"));
            let message = format!("{prefix}host: {} → {}", shown(old_host), shown(new_host));
            self.loosened(ChangeKind::Limit, new_host, message);
        }
        self.compare_excludes(&prefix, &old.own, &new.own);
        self.compare_severities(Some(pair));
    }

    fn compare_excludes(&mut self, prefix: &str, old: &Node, new: &Node) {
        for glob in new.list("exclude") {
            if !old.list("exclude").iter().any(|old_glob| old_glob.text() == glob.text()) {
                self.loosened(ChangeKind::Exclude, Some(glob), format!("{prefix}{glob} is excluded"));
            }
        }
    }

    /// Of a class, or with `None` of the top level.
    fn compare_severities(&mut self, pair: Option<ClassPair>) {
        let (then, now) = (self.then.config, self.now.config);
        let (old_class, new_class) = (pair.map(|pair| pair.old), pair.map(|pair| pair.new));
        let old_table = old_class.map_or(&then.tree, |class| &class.tree).get("severity");
        let new_table = new_class.map_or(&now.tree, |class| &class.tree).get("severity");
        let prefix = new_class.map(|class| format!("class {}: ", class.name)).unwrap_or_default();

        for key in old_table.into_iter().chain(new_table).flat_map(Node::keys) {
            for rule in rules_named_by(key) {
                let (old, new) = (then.level(old_class, rule), now.level(new_class, rule));
                if new < old {
                    let message = format!("{prefix}{key} is lowered: {} → {}", old.name(), new.name());
                    self.loosened(ChangeKind::Severity, new_table.and_then(|table| table.get(key)), message);
                    break;
                }
            }
        }
    }

    fn compare_formats(&mut self) {
        for format in &self.then.config.formats {
            if !self.now.config.formats.contains(format) {
                let message = format!("formats: \"{}\" is no longer checked", format.key());
                self.loosened(ChangeKind::Config, self.now.config.tree.get("formats"), message);
            }
        }
    }

    fn compare_other_keys(&mut self) {
        let (old_tree, new_tree) = (&self.then.config.tree, &self.now.config.tree);
        let keys: BTreeSet<&str> = old_tree.keys().chain(new_tree.keys()).collect();
        for key in keys {
            let (old, new) = (shown(old_tree.get(key)), shown(new_tree.get(key)));
            if old == new || COMPARED_ELSEWHERE.contains(&key) {
                continue;
            }
            // A list of tables, such as the rooms, is too long to print.
            let is_long = old_tree.list(key).iter().chain(new_tree.list(key)).any(Node::is_table);
            let message =
                if is_long { format!("the [[{key}]] tables change") } else { format!("{key}: {old} → {new}") };
            self.loosened(ChangeKind::Config, new_tree.get(key), message);
        }
    }

    fn compare_game_values(&mut self) {
        let values = |gate: &Gate| -> BTreeMap<String, String> {
            gate.config.sizes.iter().map(|size| (size.name.clone(), size.value.to_string())).collect()
        };
        let (old_values, new_values) = (values(self.then), values(self.now));
        for (name, old) in &old_values {
            let new = new_values.get(name).map_or(NOT_SET, String::as_str);
            if old != new {
                self.loosened(ChangeKind::Config, None, format!("game value {name}: {old} → {new}"));
            }
        }
        for (name, new) in &new_values {
            // A new value can take the place of a default, as `step` does.
            if !old_values.contains_key(name) {
                self.noted(ChangeKind::Config, None, format!("game value {name}: {NOT_SET} → {new}"));
            }
        }
    }

    fn compare_build_steps(&mut self) {
        let (then, now) = (self.then.config, self.now.config);
        for old in &then.jobs {
            if now.job(&old.output).is_none_or(|new| new.signature != old.signature) {
                let message = format!("the build step of {} is altered or removed", old.output);
                self.noted(ChangeKind::Config, None, message);
            }
        }
        for new in &now.jobs {
            if then.job(&new.output).is_none() {
                self.noted(ChangeKind::Config, None, format!("a build step is added for {}", new.output));
            }
        }
    }

    /// A new model counts too: it can arrive with the glob that puts it in an easy class.
    fn compare_classifications(&mut self, inventory: &Inventory) {
        if self.then.has_same_rules(self.now) {
            return;
        }
        for path in inventory.paths() {
            let (old_class, new_class) = (self.then.class_name(path), self.now.class_name(path));
            if old_class != new_class {
                let message = format!("{path} changes class: {old_class} → {new_class}");
                if old_class == "none" {
                    self.noted(ChangeKind::Class, None, message);
                } else {
                    self.loosened(ChangeKind::Class, None, message);
                }
                continue;
            }
            let (old, new) = (self.then.config.classify(path), self.now.config.classify(path));
            if old.host != new.host {
                let message = format!("{path} changes host: {} → {}", or_none(old.host), or_none(new.host));
                self.loosened(ChangeKind::Class, None, message);
            }
            if old.value != new.value {
                let message = format!("{path} changes value: {} → {}", or_none(old.value), or_none(new.value));
                self.loosened(ChangeKind::Class, None, message);
            }
        }
    }

    fn compare_renames(&mut self, renames: &[Rename]) {
        for Rename { from, to } in renames {
            let (old, new) = (self.then.class_name(from), self.now.class_name(to));
            if old != new && self.then.config.checks(from) {
                let message = format!("{from} moves to {to}, and changes class: {old} → {new}");
                self.loosened(ChangeKind::Class, None, message);
            }
        }
    }

    fn compare_waivers(&mut self) {
        let old: HashSet<String> = self.then.config.waivers.all.iter().map(|waiver| waiver.node.to_string()).collect();
        for waiver in &self.now.config.waivers.all {
            if !old.contains(&waiver.node.to_string()) {
                let message = format!("a waiver is added or altered: {}", waiver.node);
                self.loosened(ChangeKind::Waiver, Some(&waiver.node), message);
            }
        }
    }

    fn compare_baselines(&mut self) {
        for (fingerprint, failure) in &self.now.baseline.failures {
            let verb = match self.then.baseline.failures.get(fingerprint) {
                Some(old) if old == failure => continue,
                Some(_) => "altered",
                None => "added",
            };
            let owner = if failure.path.is_empty() { "the project" } else { &failure.path };
            let message = format!("a baseline entry is {verb}: {} in {owner}", failure.rule);
            self.loosened(ChangeKind::Baseline, None, message);
        }
    }

    fn compare_locks(&mut self) {
        let (old_entries, new_entries) = (&self.then.lock.entries, &self.now.lock.entries);
        for (path, locked) in new_entries {
            let verb = match old_entries.get(path) {
                Some(old) if old == locked => continue,
                Some(_) => "altered",
                None => "added",
            };
            self.noted(ChangeKind::Lock, None, format!("a lock entry is {verb}: {path}"));
        }
        for path in old_entries.keys() {
            if !new_entries.contains_key(path) {
                self.noted(ChangeKind::Lock, None, format!("a lock entry is removed: {path}"));
            }
        }
    }
}

const NOT_SET: &str = "not set";

fn shown(node: Option<&Node>) -> String {
    node.map_or(NOT_SET.into(), Node::to_string)
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}

/// The rules that a key of a `severity` table sets: itself, or all of a family such as `spec/*`.
fn rules_named_by(key: &str) -> Vec<&str> {
    match key.strip_suffix('*') {
        Some(family) => registry::all().map(|rule| &*rule.name).filter(|name| name.starts_with(family)).collect(),
        None => vec![key],
    }
}
