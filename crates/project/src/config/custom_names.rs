//! A severity, a help text or a waiver may name only a custom rule that some class has.

use stages::{Source, registry};

use super::Config;
use super::tree::Node;
use crate::error::{Mistake, Origin};

pub(super) fn check(config: &Config, mistakes: &mut Vec<Mistake>) {
    let mut named: Vec<(&str, &Origin)> = Vec::new();
    for owner in config.classes.iter().map(|class| &class.own).chain([&config.tree]) {
        let tables = ["severity", "help"].into_iter().filter_map(|key| owner.get(key));
        named.extend(tables.flat_map(Node::entries).map(|(name, node)| (name, &node.key)));
    }
    for waiver in &config.waivers.all {
        named.push((&waiver.rule.0, waiver.node.blame_key("rule")));
    }
    named.retain(|(name, _)| {
        !name.ends_with('*') && registry::find(name).is_some_and(|rule| rule.source == Source::Custom)
    });
    if named.is_empty() {
        return;
    }
    // A rule that a profile or a child class turns off is still a real name.
    let mut known = Vec::new();
    for class in &config.classes {
        known.extend(class.tree.get("custom").into_iter().flat_map(Node::keys).map(|name| format!("custom/{name}")));
    }
    for (name, origin) in named {
        if !known.iter().any(|rule| rule == name) {
            let mistake = origin.mistake(format!("no class has the rule `{name}`"));
            mistakes.push(mistake.suggesting(name, known.iter().map(String::as_str)));
        }
    }
}
