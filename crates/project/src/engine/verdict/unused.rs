//! Settings that apply to nothing. Each is a typo, or will hide the next real fault.

use std::collections::{BTreeMap, BTreeSet};

use stages::project::{UNUSED_RULE, UNUSED_WAIVER};
use stages::registry;

use super::policy::{FindingPolicy, Owner};
use crate::config::tree::Node;
use crate::config::{Class, Config, Waiver};
use crate::engine::inventory::Inventory;
use crate::engine::scope::Scope;
use crate::error::nearest_name;
use crate::report::Finding;
use crate::store::Facts;

/// A setting of a class that applies to nothing.
struct UnusedSetting<'a> {
    class: &'a Class,
    key: String,
    message: String,
}

pub(super) fn unused_rules(
    policy: &FindingPolicy,
    inventory: &Inventory,
    scope: &Scope,
    facts: &BTreeMap<usize, Facts>,
) -> Vec<Finding> {
    let config = policy.config;
    // What an empty submodule holds is not known.
    if !scope.is_whole() || !inventory.not_checked_out.submodules.is_empty() {
        return Vec::new();
    }
    let absent_outputs = config.jobs.iter().map(|job| &job.output).filter(|output| inventory.index(output).is_none());
    let absent: Vec<&str> = absent_outputs.chain(&inventory.not_checked_out.files).map(String::as_str).collect();

    let mut unused = classes_that_take_nothing(config, inventory, &absent);
    unused.extend(unused_expectations(config, inventory, &absent));
    if absent.is_empty() {
        unused.extend(unused_clip_groups(config, inventory, facts));
    }
    let mut findings = Vec::new();
    for UnusedSetting { class, key, message } in unused {
        let raw = stages::Finding::new(&UNUSED_RULE, message).about(format!("{} {key}", class.name));
        findings.extend(policy.apply(&raw, Owner::Project(&[]), Some(class), Some(class.own.blame_key(&key).place())));
    }
    findings
}

/// `absent` are the models that are not built yet, or not checked out.
fn classes_that_take_nothing<'a>(config: &'a Config, inventory: &Inventory, absent: &[&str]) -> Vec<UnusedSetting<'a>> {
    let paths: Vec<&str> = inventory.paths().map(String::as_str).chain(absent.iter().copied()).collect();
    let mut unused = Vec::new();
    for class in &config.classes {
        let mut add = |key: &str, written: &str| {
            let mut message = format!("the `{key}` of class {} takes no model", class.name);
            if let Some(nearest) = nearest_name(written, paths.iter().copied()) {
                message += &format!("; the nearest path is {nearest}");
            }
            unused.push(UnusedSetting { class, key: key.into(), message });
        };
        if let Some(first) = class.paths.first()
            && !paths.iter().any(|path| class.takes_by_paths(path))
        {
            add("paths", &first.text);
        }
        if let Some(pattern) = &class.pattern
            && !paths.iter().any(|path| class.takes_by_match(path))
        {
            add("match", pattern.as_str());
        }
    }
    unused
}

/// Each key under a table of the classes, by the class that sets it, with the classes in which it holds.
fn inherited_keys(config: &Config, table: &[&str]) -> BTreeMap<(usize, String), Vec<usize>> {
    let mut keys: BTreeMap<(usize, String), Vec<usize>> = BTreeMap::new();
    for (index, class) in config.classes.iter().enumerate() {
        let node = table.iter().try_fold(&class.tree, |node, key| node.get(key));
        for (name, value) in node.into_iter().flat_map(Node::entries) {
            if value.is_table() {
                let owner = config.class_that_sets(index, &format!("{}.{name}", table.join(".")));
                keys.entry((owner, name.into())).or_default().push(index);
            }
        }
    }
    keys
}

fn unused_expectations<'a>(config: &'a Config, inventory: &Inventory, absent: &[&str]) -> Vec<UnusedSetting<'a>> {
    let mut unused = Vec::new();
    for ((owner, name), classes) in inherited_keys(config, &["clearance", "expect"]) {
        let Ok(expected) = name.parse::<u32>() else { continue };
        let absent = absent.iter().map(|path| config.classify(path));
        let mut values = BTreeSet::new();
        for model in inventory.entries.iter().map(|entry| entry.classification.clone()).chain(absent) {
            if model.class.is_some_and(|class| classes.contains(&class)) {
                values.extend(model.value);
            }
        }
        // A class with no model at all is reported by its `paths` or `match`.
        if values.is_empty() || values.contains(&expected) {
            continue;
        }
        let class = &config.classes[owner];
        // 8 is more likely a slip for 80 than for 30.
        let nearest =
            values.get(&expected.saturating_mul(10)).or(values.iter().min_by_key(|value| value.abs_diff(expected)));
        let message = format!(
            "no model of class {} has the value {name}, so `clearance.expect.{name}` applies to nothing; the nearest \
             value is {}",
            class.name,
            nearest.unwrap_or(&expected)
        );
        unused.push(UnusedSetting { class, key: format!("clearance.expect.{name}"), message });
    }
    unused
}

fn unused_clip_groups<'a>(
    config: &'a Config,
    inventory: &Inventory,
    facts: &BTreeMap<usize, Facts>,
) -> Vec<UnusedSetting<'a>> {
    let mut unused = Vec::new();
    for ((owner, name), classes) in inherited_keys(config, &["clips"]) {
        let members = inventory.members_of(&classes);
        let mut clip_names = BTreeSet::new();
        // A class with no model at all is reported by its `paths` or `match`.
        let mut may_be_used = members.is_empty();
        for index in members {
            let class = config.class(&inventory.entries[index].classification);
            let group = class.and_then(|class| class.rules.clips.as_ref()?.group(&name));
            match (group, facts.get(&index).filter(|facts| facts.is_whole)) {
                (Some(group), Some(facts)) => {
                    may_be_used |= facts.outcome.clip_names.iter().any(|clip| group.takes(clip));
                    clip_names.extend(facts.outcome.clip_names.iter().map(String::as_str));
                }
                _ => may_be_used = true,
            }
        }
        if may_be_used {
            continue;
        }
        let class = &config.classes[owner];
        let written = class.tree.nearest(&["clips", &name, "match"]).text().unwrap_or_default();
        let mut message = format!("`clips.{name}` of class {} takes no clip", class.name);
        if let Some(nearest) = nearest_name(written, clip_names.iter().copied()).or(clip_names.first().copied()) {
            message += &format!("; the nearest name is \"{nearest}\"");
        }
        unused.push(UnusedSetting { class, key: format!("clips.{name}"), message });
    }
    unused
}

/// A waiver is called unused only where the run has seen all that it could have excused.
pub(super) fn unused_waivers(policy: &FindingPolicy, inventory: &Inventory, scope: &Scope) -> Vec<Finding> {
    let waivers = &policy.config.waivers;
    let used = policy.used_waivers();
    if !policy.applies_waivers() || used.len() == waivers.all.len() {
        return Vec::new();
    }
    let mut names_a_model = BTreeSet::new();
    let mut names_an_unseen_model = BTreeSet::new();
    for (index, path) in inventory.paths().enumerate() {
        let naming = waivers.naming(path);
        if !scope.selected.contains(&index) {
            names_an_unseen_model.extend(naming.iter().copied());
        }
        names_a_model.extend(naming);
    }
    for path in &inventory.not_checked_out.files {
        names_an_unseen_model.extend(waivers.naming(path));
    }
    let has_seen_all = scope.is_whole() && inventory.not_checked_out.submodules.is_empty();

    let mut findings = Vec::new();
    for (index, waiver) in waivers.all.iter().enumerate() {
        let names_a_model = names_a_model.contains(&index);
        let is_seen = (names_a_model || has_seen_all) && !names_an_unseen_model.contains(&index);
        if used.contains(&index) || !is_seen || (needs_rebuild(waiver) && !scope.is_rebuilt) {
            continue;
        }
        let rule = &waiver.rule.0;
        let paths = waiver.node.nearest(&["paths"]);
        let message = if !registry::is_excusable(rule) {
            format!("nothing excuses {rule}, so its waiver has no effect")
        } else if names_a_model {
            format!("the waiver of {rule} for {paths} excuses nothing")
        } else {
            format!("the waiver of {rule} for {paths} names no model")
        };
        let raw = stages::Finding::new(&UNUSED_WAIVER, message).about(format!("{rule} {paths}"));
        findings.extend(policy.apply(&raw, Owner::Project(&[]), None, Some(paths.origin.place())));
    }
    findings
}

/// Whether it covers a rule that runs only under `--rebuild`.
fn needs_rebuild(waiver: &Waiver) -> bool {
    registry::all().any(|rule| rule.needs_rebuild && waiver.rule.covers(&rule.name))
}
