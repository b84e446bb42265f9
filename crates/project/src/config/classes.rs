//! Classes: what each inherits, and which one takes a model.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use stages::{Finding, Game, Pattern, Rules, ingest};

use super::Config;
use super::read::read;
use super::tree::Node;
use super::values::{Glob, InnerPath, Level, RuleName, any_matches, folded, is_under, tidy};
use crate::error::Mistake;

const NEVER_INHERITED: &[&str] = &["extends", "paths", "match", "exclude"];
const HEAD: &[&str] = &["extends", "paths", "match", "exclude", "host", "severity", "help"];

/// The keys of a class that are not a stage's.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Head {
    /// The class that this one inherits from, key by key.
    extends: Option<String>,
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

#[derive(Debug)]
pub(crate) struct Class {
    pub(crate) name: String,
    /// The indices of this class and of those above it, nearest first.
    pub(crate) lineage: Vec<usize>,
    /// As it was written.
    pub(crate) own: Node,
    /// With what it inherits.
    pub(crate) tree: Node,
    /// The part of `tree` that `rules` was read from.
    pub(crate) options: Node,
    pub(crate) rules: Rules,
    pub(crate) uses_game: bool,
    paths: Vec<Glob>,
    pattern: Option<Pattern>,
    pub(crate) exclude: Vec<Glob>,
    host: Option<String>,
    pub(super) severity: BTreeMap<RuleName, Level>,
    pub(super) help: BTreeMap<RuleName, String>,
    /// From `together.hosts`.
    pub(crate) hosts: Vec<Glob>,
}

/// `game` is `None` where it has mistakes of its own, which every use of it would repeat.
pub(super) fn resolve(
    table: Option<&Node>,
    default: Option<&str>,
    game: Option<&Game>,
    mistakes: &mut Vec<Mistake>,
) -> Vec<Class> {
    let all = table.into_iter().chain(table.into_iter().flat_map(Node::entries).map(|(_, class)| class));
    mistakes.extend(
        all.filter(|node| !node.is_table())
            .map(|node| node.key.mistake("a class is a table").helping("start it with [class.NAME]")),
    );
    let written: Vec<(&String, &Node)> =
        table.into_iter().flat_map(Node::entries).filter(|(_, class)| class.is_table()).collect();
    let classes: Vec<Class> = (0..written.len()).map(|index| class(&written, index, game, mistakes)).collect();
    for class in classes
        .iter()
        .filter(|class| !class.paths.is_empty() || class.pattern.is_some() || default == Some(&class.name))
    {
        check_complete(class, &classes, mistakes);
    }
    classes
}

fn lineage(written: &[(&String, &Node)], index: usize, mistakes: &mut Vec<Mistake>) -> Vec<usize> {
    let mut line = vec![index];
    while let Some(extends) = written[line[line.len() - 1]].1.get("extends") {
        let Some(name) = extends.text() else { break };
        let Some(parent) = written.iter().position(|(other, _)| *other == name) else {
            mistakes.push(
                extends
                    .origin
                    .mistake(format!("there is no class `{name}`"))
                    .suggesting(name, written.iter().map(|(name, _)| name.as_str())),
            );
            break;
        };
        if line.contains(&parent) {
            // Of the classes in a circle, the first reports it.
            let names: Vec<&str> = line.iter().chain([&parent]).map(|&class| written[class].0.as_str()).collect();
            let is_first = parent == index && line.iter().all(|&other| other >= index);
            mistakes.extend(is_first.then(|| {
                extends.origin.mistake(format!("classes extend each other in a circle: {}", names.join(" → ")))
            }));
            break;
        }
        line.push(parent);
    }
    line
}

fn class(written: &[(&String, &Node)], index: usize, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Class {
    let (name, own) = written[index];
    let lineage = lineage(written, index, mistakes);
    let mut tree = own.emptied();
    for &class in lineage.iter().rev() {
        tree.take(NEVER_INHERITED);
        tree.overlay(written[class].1);
    }
    let mut options = tree.clone();
    let head: Head = read(&options.take(HEAD), &[], mistakes).unwrap_or_default();
    let rules: Rules = read(&options, HEAD, mistakes).unwrap_or_default();
    let mut blame = |found: stages::Mistake| mistakes.push(tree.nearest(&found.key).blame().mistake(found.message));
    game.into_iter().flat_map(|game| rules.mistakes(game)).for_each(&mut blame);
    let together = rules.together.as_ref();
    let globs = together.into_iter().flat_map(|together| &together.hosts).map(|text| Glob::parse(text));
    let hosts =
        globs.filter_map(|glob| glob.map_err(|why| blame(stages::Mistake::new("together.hosts", why))).ok()).collect();
    if let Some(value) = together
        .into_iter()
        .flat_map(|together| together.values.iter().flatten())
        .find(|value| !(0.0..=1.0).contains(*value))
    {
        blame(stages::Mistake::new("together.values", format!("{value} is impossible: a value runs from 0 to 1")));
    }
    Class {
        name: name.clone(),
        own: own.clone(),
        // Without the game's sizes, whatever names one is a mistake.
        uses_game: !rules.mistakes(&Game::default()).is_empty(),
        paths: head.paths,
        pattern: head.pattern,
        exclude: head.exclude,
        host: head.host.map(|host| host.0),
        severity: head.severity,
        help: head.help,
        lineage,
        tree,
        options,
        rules,
        hosts,
    }
}

/// The names in braces in a template.
fn blanks(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// A class that takes no model may leave these to the classes that extend it.
fn check_complete(class: &Class, classes: &[Class], mistakes: &mut Vec<Mistake>) {
    let at = |key: &str| class.tree.nearest(&key.split('.').collect::<Vec<_>>()).blame();
    let line = || class.lineage.iter().map(|&index| &classes[index]);
    let groups: Vec<&str> = line()
        .filter_map(|class| class.pattern.as_ref())
        .flat_map(|pattern| pattern.capture_names().flatten())
        .collect();
    let has_broken_pattern = line().any(|class| class.pattern.is_none() && class.own.get("match").is_some());
    let (rules, name) = (&class.rules, &class.name);
    let needs_value = [
        ("clearance.expect", rules.clearance.as_ref().is_some_and(|clearance| !clearance.expect.is_empty())),
        ("together.values", rules.together.as_ref().is_some_and(|together| together.values.is_some())),
    ];
    let wanted = class.host.iter().flat_map(|host| blanks(host)).map(|group| ("host", group));
    for (key, group) in wanted.chain(needs_value.iter().filter(|(_, needs)| *needs).map(|(key, _)| (*key, "value"))) {
        if !groups.contains(&group) && !has_broken_pattern {
            let mistake = at(key).mistake(format!("the `match` of class {name} has no group `{group}`"));
            mistakes.push(
                mistake.helping(format!("name one, as in (?<{group}>...)")).suggesting(group, groups.iter().copied()),
            );
        }
    }
    if class.host.is_none() && class.tree.get("host").and_then(Node::text).is_none() {
        let keys = rules.keys_needing_host().chain(needs_value[1].1.then_some("together.values"));
        mistakes.extend(keys.map(|key| at(key).mistake(format!("`{key}` needs a host, and class {name} names none"))));
    }
    if rules.clearance.as_ref().is_some_and(|clearance| clearance.kind.is_none())
        && at("clearance.kind") == at("clearance")
    {
        mistakes.push(at("clearance").mistake("`kind` is missing").helping("it is \"wall\" or \"doorway\""));
    }
}

/// What its path alone says of a model.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    pub(crate) class: Option<usize>,
    pub(crate) host: Option<String>,
    pub(crate) value: Option<u32>,
    pub(crate) variant: Option<String>,
    /// Why it has no class, or no host.
    pub(crate) fault: Option<Box<Finding>>,
}

impl Class {
    /// The key by which it takes a path.
    pub(crate) fn takes(&self, path: &str) -> Option<&'static str> {
        let by_pattern = || self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(&folded(path)));
        let key = if any_matches(&self.paths, path) { Some("paths") } else { by_pattern().then_some("match") };
        key.filter(|_| !any_matches(&self.exclude, path))
    }
}

impl Config {
    pub(crate) fn class(&self, placement: &Placement) -> Option<&Class> {
        placement.class.map(|index| &self.classes[index])
    }

    pub(crate) fn place(&self, path: &str) -> Placement {
        let faulty = |rule, message: String| Some(Box::new(Finding::new(rule, message)));
        let takers: Vec<usize> =
            (0..self.classes.len()).filter(|&index| self.classes[index].takes(path).is_some()).collect();
        let winner = takers
            .iter()
            .copied()
            .find(|&index| takers.iter().all(|other| self.classes[index].lineage.contains(other)));
        let fallback =
            self.default_class.filter(|&index| takers.is_empty() && !any_matches(&self.classes[index].exclude, path));
        let Some(index) = winner.or(fallback) else {
            let names: Vec<&str> = takers.iter().map(|&index| self.classes[index].name.as_str()).collect();
            let fault = match names[..] {
                _ if !self.has_rules => None,
                [] => faulty(&ingest::NO_CLASS, "no class takes it".into()),
                _ => faulty(
                    &ingest::AMBIGUOUS_CLASS,
                    format!("the classes {} take it, and none extends the rest", names.join(" and ")),
                ),
            };
            return Placement { fault, ..Placement::default() };
        };

        let (class, seen) = (&self.classes[index], folded(path));
        let patterns = class.lineage.iter().filter_map(|&class| self.classes[class].pattern.as_ref());
        let found: Vec<_> = patterns
            .filter(|pattern| pattern.captures_len() > 1)
            .filter_map(|pattern| pattern.captures(&seen))
            .collect();
        let group = |name: &str| found.iter().find_map(|groups| groups.name(name)).map(|group| group.as_str());
        // A group that is optional and absent is empty.
        let fill = |template: &String| {
            blanks(template).fold(template.clone(), |host, name| {
                host.replace(&format!("{{{name}}}"), group(name).unwrap_or_default())
            })
        };
        let host = class.host.as_ref().map(|template| tidy(&fill(template)));
        let fault = host.as_ref().filter(|host| *host == path || is_under(host, "..")).and_then(|host| {
            faulty(&ingest::MISSING_HOST, format!("its host would be {host}, which is itself or outside the project"))
        });
        Placement {
            class: Some(index),
            host,
            value: group("value").and_then(|value| value.parse().ok()),
            variant: group("variant").map(String::from),
            fault,
        }
    }
}
