//! `[class.NAME]`: what each class inherits, and whether it is complete.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use stages::{Game, Pattern, Rules};

use super::read::read;
use super::tree::Node;
use super::values::{Glob, InnerPath, Level, RuleName, any_matches, check_layer_values};
use crate::error::Mistake;
use crate::fs::FileSource;
use crate::paths::{is_model_in_root, to_nfc, with_lowercase_extension};

pub(crate) const NEVER_INHERITED: &[&str] = &["extends", "paths", "match", "exclude"];
/// The keys of [`Head`].
const HEAD_KEYS: &[&str] = &["extends", "paths", "match", "exclude", "host", "severity", "help"];

/// The keys of a class that are not a stage's.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Head {
    /// The class that this one inherits from, key by key; or a list of them, in which the later wins.
    extends: Option<Parents>,
    /// Globs of the models that it takes.
    paths: Vec<Glob>,
    /// A regex that takes the models in whose path it is found.
    #[serde(rename = "match")]
    pattern: Option<Pattern>,
    /// Globs of models that it does not take.
    exclude: Vec<Glob>,
    /// The path of each model's host. `{name}` is a named group of `match`.
    host: Option<InnerPath>,
    /// For each rule or `family/*`: "error", "warning" or "off".
    severity: BTreeMap<RuleName, Level>,
    /// For each rule or `family/*`, a text that its findings add to their own help.
    help: BTreeMap<RuleName, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the name of a class in quotes, or a list of them")]
#[expect(dead_code, reason = "it checks the type; the names are read from the tree, which knows their lines")]
enum Parents {
    One(String),
    Several(Vec<String>),
}

#[derive(Debug)]
pub(crate) struct Class {
    pub(crate) name: String,
    /// The indices of this class and of all that it inherits from. Of two that set a key, the earlier wins.
    pub(crate) lineage: Vec<usize>,
    /// As it was written.
    pub(crate) own: Node,
    /// With what it inherits.
    pub(crate) tree: Node,
    /// The part of `tree` that `rules` was read from.
    pub(crate) options: Node,
    pub(crate) rules: Rules,
    pub(crate) uses_game: bool,
    pub(crate) paths: Vec<Glob>,
    /// From `match`, with its accents composed.
    pub(crate) pattern: Option<Pattern>,
    pub(super) exclude: Vec<Glob>,
    /// The host's path, with `{name}` for a group of `match`.
    pub(crate) host: Option<String>,
    pub(super) severity: BTreeMap<RuleName, Level>,
    pub(super) help: BTreeMap<RuleName, String>,
    /// From `together.hosts`: the hosts that need layers, even if they have none yet.
    pub(crate) required_hosts: Vec<Glob>,
    /// From `rig.skeleton`.
    pub(crate) skeleton: Option<String>,
    /// From `standard.tile.like`.
    pub(crate) tiles: Vec<Glob>,
}

impl Class {
    pub(crate) fn takes(&self, path: &str) -> bool {
        (self.takes_by_paths(path) || self.takes_by_match(path)) && !any_matches(&self.exclude, path)
    }

    pub(crate) fn takes_by_paths(&self, path: &str) -> bool {
        any_matches(&self.paths, path)
    }

    pub(crate) fn takes_by_match(&self, path: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(&to_nfc(&with_lowercase_extension(path))))
    }

    /// The models that `standard.tile.like` names, sorted. A plain path is listed even if it is absent.
    pub(crate) fn tile_paths(&self, files: &dyn FileSource) -> Vec<String> {
        let mut paths = BTreeSet::new();
        for glob in &self.tiles {
            let candidates = files.files(glob.base()).into_iter().chain(glob.plain_path().map(String::from));
            paths.extend(candidates.filter(|path| is_model_in_root(path) && glob.matches(path)));
        }
        paths.into_iter().collect()
    }

    /// The models that its rules compare each of its own with: the skeleton and the tiles.
    pub(crate) fn references(&self, files: &dyn FileSource) -> Vec<String> {
        self.skeleton.iter().cloned().chain(self.tile_paths(files)).collect()
    }

    /// Whether a path is one of its references, or would be if it existed.
    pub(crate) fn refers_to(&self, path: &str) -> bool {
        self.skeleton.as_deref() == Some(path) || any_matches(&self.tiles, path)
    }
}

/// `game` is `None` where it has mistakes of its own.
pub(super) fn resolve(
    table: Option<&Node>,
    default_class: Option<&str>,
    game: Option<&Game>,
    mistakes: &mut Vec<Mistake>,
) -> Vec<Class> {
    let Some(table) = table else { return Vec::new() };
    let not_a_table = |node: &Node| node.key.mistake("a class is a table").helping("start it with [class.NAME]");
    if !table.is_table() {
        mistakes.push(not_a_table(table));
    }
    let mut family = Family::default();
    for (name, node) in table.entries() {
        if node.is_table() {
            family.names.push(name);
            family.nodes.push(node);
        } else {
            mistakes.push(not_a_table(node));
        }
    }

    let mut classes = Vec::new();
    for index in 0..family.names.len() {
        let inherited = family.inherit(index, mistakes);
        classes.push(read_class(family.names[index], family.nodes[index], inherited, game, mistakes));
    }
    for class in &classes {
        // A class that takes no model may leave things to the classes that extend it.
        if !class.paths.is_empty() || class.pattern.is_some() || default_class == Some(&class.name) {
            check_groups(class, &classes, mistakes);
            check_complete(class, mistakes);
        }
    }
    classes
}

pub(super) fn find_default(config: &Node, classes: &[Class], mistakes: &mut Vec<Mistake>) -> Option<usize> {
    let node = config.get("default_class")?;
    let name = node.text()?;
    let index = classes.iter().position(|class| class.name == name);
    if index.is_none() {
        let mistake = node.origin.mistake(format!("there is no class `{name}`"));
        mistakes.push(mistake.suggesting(name, classes.iter().map(|class| class.name.as_str())));
    }
    index
}

/// A class with its parents' keys laid under its own.
#[derive(Clone)]
struct Inherited {
    tree: Node,
    lineage: Vec<usize>,
}

/// The classes as written, while inheritance is worked out.
#[derive(Default)]
struct Family<'a> {
    names: Vec<&'a str>,
    nodes: Vec<&'a Node>,
    done: BTreeMap<usize, Inherited>,
    /// The classes whose parents are being resolved, each a child of the next.
    visiting: Vec<usize>,
}

impl Family<'_> {
    fn inherit(&mut self, index: usize, mistakes: &mut Vec<Mistake>) -> Inherited {
        if let Some(inherited) = self.done.get(&index) {
            return inherited.clone();
        }
        let own = self.nodes[index];
        self.visiting.push(index);
        let mut parents = Vec::new();
        for name in parent_names(own) {
            if let Some(parent) = self.find_parent(name, mistakes) {
                parents.push(self.inherit(parent, mistakes));
            }
        }
        self.visiting.pop();

        let mut tree = own.emptied();
        for parent in &parents {
            tree.overlay(&parent.tree);
        }
        tree.take(NEVER_INHERITED);
        tree.overlay(own);
        let mut lineage = vec![index];
        for &ancestor in parents.iter().rev().flat_map(|parent| &parent.lineage) {
            if !lineage.contains(&ancestor) {
                lineage.push(ancestor);
            }
        }
        let inherited = Inherited { tree, lineage };
        self.done.insert(index, inherited.clone());
        inherited
    }

    fn find_parent(&self, node: &Node, mistakes: &mut Vec<Mistake>) -> Option<usize> {
        let name = node.text()?;
        let Some(parent) = self.names.iter().position(|other| *other == name) else {
            let mistake = node.origin.mistake(format!("there is no class `{name}`"));
            mistakes.push(mistake.suggesting(name, self.names.iter().copied()));
            return None;
        };
        if let Some(start) = self.visiting.iter().position(|&child| child == parent) {
            let circle: Vec<&str> = self.visiting[start..].iter().map(|&class| self.names[class]).collect();
            let message = format!("classes extend each other in a circle: {} → {name}", circle.join(" → "));
            mistakes.push(node.origin.mistake(message));
            return None;
        }
        Some(parent)
    }
}

fn parent_names(class: &Node) -> &[Node] {
    match class.get("extends") {
        Some(one) if one.text().is_some() => std::slice::from_ref(one),
        Some(several) => several.items(),
        None => &[],
    }
}

fn read_class(name: &str, own: &Node, inherited: Inherited, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Class {
    let Inherited { tree, lineage } = inherited;
    let mut options = tree.clone();
    let head: Head = read(&options.take(HEAD_KEYS), &[], mistakes).unwrap_or_default();
    let rules: Rules = read(&options, HEAD_KEYS, mistakes).unwrap_or_default();
    if let Some(game) = game {
        for found in rules.mistakes(game) {
            mistakes.push(tree.nearest(&found.key).blame().mistake(found.message));
        }
    }
    let mut required_hosts = Vec::new();
    if let Some(together) = &rules.together {
        required_hosts = parse_globs(&together.hosts, &tree, "together.hosts", mistakes);
        if let Err(message) = check_layer_values(together.values.as_deref().unwrap_or_default()) {
            mistakes.push(tree.blame_key("together.values").mistake(message));
        }
    }
    let mut skeleton = None;
    if rules.skeleton().is_some() {
        skeleton = read::<InnerPath>(tree.nearest(&["rig", "skeleton"]), &[], mistakes).map(|path| path.0);
    }
    Class {
        name: name.into(),
        own: own.clone(),
        uses_game: rules.uses_game(),
        paths: head.paths,
        pattern: head.pattern.map(with_composed_accents),
        exclude: head.exclude,
        host: head.host.map(|host| host.0),
        severity: head.severity,
        help: head.help,
        tiles: parse_globs(rules.tile_globs(), &tree, "standard.tile.like", mistakes),
        skeleton,
        required_hosts,
        lineage,
        tree,
        options,
        rules,
    }
}

fn parse_globs(texts: &[String], class: &Node, key: &str, mistakes: &mut Vec<Mistake>) -> Vec<Glob> {
    let mut globs = Vec::new();
    for text in texts {
        match Glob::parse(text) {
            Ok(glob) => globs.push(glob),
            Err(message) => mistakes.push(class.blame_key(key).mistake(message)),
        }
    }
    globs
}

fn with_composed_accents(pattern: Pattern) -> Pattern {
    if pattern.as_str().is_ascii() {
        return pattern;
    }
    let composed = Pattern::parse(&to_nfc(pattern.as_str()));
    composed.unwrap_or(pattern)
}

/// The names in braces in a template.
pub(super) fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// Each group of `match` that the class uses must be in its own pattern, or in one that it inherits from.
fn check_groups(class: &Class, classes: &[Class], mistakes: &mut Vec<Mistake>) {
    let mut groups: Vec<&str> = Vec::new();
    for ancestor in class.lineage.iter().map(|&index| &classes[index]) {
        match &ancestor.pattern {
            Some(pattern) => groups.extend(pattern.group_names()),
            // The pattern is broken, which has been reported.
            None if ancestor.own.get("match").is_some() => return,
            None => {}
        }
    }
    let mut require = |group: &str, key: &str| {
        if !groups.contains(&group) {
            let message = format!("the `match` of class {} has no group `{group}`", class.name);
            let mistake =
                class.tree.blame_key(key).mistake(message).helping(format!("name one, as in (?<{group}>...)"));
            mistakes.push(mistake.suggesting(group, groups.iter().copied()));
        }
    };
    for group in placeholders(class.host.as_deref().unwrap_or_default()) {
        require(group, "host");
    }
    if class.rules.clearance.as_ref().is_some_and(|clearance| !clearance.expect.is_empty()) {
        require("value", "clearance.expect");
    }
    if lists_values(&class.rules) {
        require("value", "together.values");
    }
}

fn lists_values(rules: &Rules) -> bool {
    rules.together.as_ref().is_some_and(|together| together.values.is_some())
}

fn check_complete(class: &Class, mistakes: &mut Vec<Mistake>) {
    // The tree is asked, since a host that was refused has been reported already.
    if class.tree.get("host").and_then(Node::text).is_none() {
        let mut keys: Vec<&str> = class.rules.keys_needing_host().collect();
        if lists_values(&class.rules) {
            keys.push("together.values");
        }
        for key in keys {
            let message = format!("`{key}` needs a host, and class {} names none", class.name);
            mistakes.push(class.tree.blame_key(key).mistake(message));
        }
    }
    if class.rules.clearance.as_ref().is_some_and(|clearance| clearance.kind.is_none())
        && !class.tree.sets("clearance.kind")
    {
        let mistake = class.tree.blame_key("clearance").mistake("`kind` is missing");
        mistakes.push(mistake.helping("it is \"wall\" or \"doorway\""));
    }
}
