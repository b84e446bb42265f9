//! Merges the config, its rules files, a profile and each `--set` into one tree.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tree::{self, Data, Node};
use super::values::tidy;
use crate::error::{Error, Mistake, Source};

const VERSION: i64 = 1;
/// Lists that each file and profile adds to.
const JOINED: [&str; 3] = ["waive", "build", "room"];

/// Where settings are read from: the work tree, or a commit. Paths are from the project root.
pub(crate) trait Shelf: Sync {
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
    fn exists(&self, path: &str) -> bool;
    /// The file at `path`, or those under it that are not hidden, sorted.
    fn files(&self, path: &str) -> Vec<String>;

    /// Why some of what is at `path` cannot be seen from here.
    fn gap(&self, _path: &str) -> Option<String> {
        None
    }

    fn source(&self, path: &str) -> Result<Arc<Source>, Mistake> {
        tree::decode(path, &self.read(path).map_err(|cause| Mistake::new(format!("{path} cannot be read: {cause}")))?)
    }
}

/// What the command line changes in the config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    pub profile: Option<String>,
    /// Each is `KEY=VALUE`.
    pub sets: Vec<String>,
    /// A commit to take the config, waivers and baseline from.
    pub rules_from: Option<String>,
}

pub(super) struct Gathered {
    pub(super) chosen: Node,
    pub(super) other_profiles: Vec<Node>,
    pub(super) sources: Vec<Arc<Source>>,
}

/// Stops at once only where the rest could not be trusted: broken TOML, or a later format.
pub(super) fn gather(
    name: Option<&str>,
    shelf: &dyn Shelf,
    overrides: &Overrides,
    mistakes: &mut Vec<Mistake>,
) -> Result<Gathered, Error> {
    let main = match name {
        Some(name) => shelf.source(name)?,
        None => Arc::new(Source { name: super::FILE_NAME.into(), text: String::new() }),
    };
    let mut tree = parse_file(&main).map_err(|mistakes| Error { mistakes })?;
    let (mut sources, mut fatal, mut sets) = (vec![main], Vec::new(), Vec::new());
    for set in &overrides.sets {
        parse_set(set).map_or_else(|mistake| fatal.push(mistake), |node| sets.push(node));
    }
    let profile = overrides.profile.as_deref().unwrap_or_default();
    let named_rules = sets
        .iter()
        .rev()
        .chain(tree.get("profile").and_then(|all| all.get(profile)))
        .chain([&tree])
        .find_map(|node| node.get("rules"));
    for path in name.map(|name| rules_files(name, named_rules, shelf, mistakes)).unwrap_or_default() {
        match shelf.source(&path).map_err(|mistake| vec![mistake]).and_then(|source| parse_file(&source)) {
            Ok(mut file) => {
                sources.push(Arc::clone(&file.origin.source));
                file.take(&["version"]);
                mistakes.extend(
                    file.take(&["rules"])
                        .get("rules")
                        .map(|rules| rules.key.mistake("a rules file cannot name more rules files")),
                );
                join(&mut tree, file, &[], mistakes);
            }
            Err(found) => fatal.extend(found),
        }
    }
    if !fatal.is_empty() {
        Error::unless_empty([fatal, std::mem::take(mistakes)].concat())?;
    }

    let profiles = tree.take(&["profile"]);
    if let Some(other) = profiles.get("profile").filter(|all| !all.is_table()) {
        mistakes.push(other.key.mistake("`profile` is a table of profiles").helping("start each with [profile.NAME]"));
    }
    let profiles: Vec<(&String, &Node)> = profiles.get("profile").into_iter().flat_map(Node::entries).collect();
    if overrides.profile.is_some() && !profiles.iter().any(|(name, _)| *name == profile) {
        mistakes.push(
            Mistake::new(format!("there is no profile `{profile}`"))
                .suggesting(profile, profiles.iter().map(|(name, _)| name.as_str())),
        );
    }
    let (mut chosen, mut other_profiles) = (tree.clone(), Vec::new());
    for (name, over) in profiles {
        let mut with_profile = with_profile(&tree, over, mistakes);
        if overrides.profile.as_ref() == Some(name) {
            chosen = with_profile;
            continue;
        }
        // Steps and rooms are most of the work of loading, and a profile of classes alone can put no slip in them.
        if over.entries().all(|(key, _)| key == "class") {
            with_profile.take(&["build", "room"]);
        }
        other_profiles.push(with_profile);
    }
    let mut all_sets = tree.emptied();
    for set in sets {
        sources.push(Arc::clone(&set.origin.source));
        mistakes.extend(check_version(&set));
        mistakes.extend(set.get("profile").map(|profile| {
            profile
                .key
                .mistake("--set cannot choose or change a profile")
                .helping("use --profile NAME, and set the key itself")
        }));
        all_sets.overlay(&set);
    }
    check_class_names(&chosen, &all_sets, mistakes);
    chosen.overlay(&all_sets);
    Ok(Gathered { chosen, other_profiles, sources })
}

fn check_version(file: &Node) -> Option<Mistake> {
    let version = file.get("version")?;
    match version.data {
        Data::Integer(VERSION) => None,
        Data::Integer(later @ 2..) => Some(
            version
                .origin
                .mistake(format!("version {later} is newer than this program, which reads version {VERSION}"))
                .helping("install a later pipeline"),
        ),
        _ => Some(version.origin.mistake(format!("{version} is not a version")).helping("write `version = 1`")),
    }
}

fn parse_file(source: &Arc<Source>) -> Result<Node, Vec<Mistake>> {
    let file = Node::parse(source)?;
    check_version(&file).map_or(Ok(file), |mistake| Err(vec![mistake]))
}

fn parse_set(set: &str) -> Result<Node, Mistake> {
    let malformed = || {
        Mistake::new(format!("--set {set} is not KEY=VALUE")).helping("as in --set class.prop.budget.triangles=1800")
    };
    let (key, value) = set.split_once('=').ok_or_else(malformed)?;
    // A shell eats the quotes of `severity."budget/triangles"`.
    let key = if key.contains(['"', '\'']) {
        key.into()
    } else {
        key.split('.').map(|step| tree::key(step.trim())).collect::<Vec<_>>().join(".")
    };
    let parse =
        |value: &str| Node::parse(&Arc::new(Source { name: format!("--set {set}"), text: format!("{key} = {value}") }));
    parse(value.trim()).or_else(|_| parse(&tree::quoted(value))).map_err(|_| malformed())
}

fn rules_files(main: &str, named: Option<&Node>, shelf: &dyn Shelf, mistakes: &mut Vec<Mistake>) -> Vec<String> {
    let is_toml = |path: &String| path.to_ascii_lowercase().ends_with(".toml") && path != main;
    // Rules that are left out without a word would let everything through.
    let gap = |path: &str| shelf.gap(path).map(|why| format!("the rules in `{path}` cannot all be read: {why}"));
    let Some(named) = named else {
        mistakes.extend(gap("rules").map(Mistake::new));
        return shelf.files("rules").into_iter().filter(is_toml).collect();
    };
    let mut files: Vec<String> = Vec::new();
    for (item, path) in named.items().iter().filter_map(|item| Some((item, tidy(item.text()?)))) {
        let found = shelf.files(&path);
        if let Some(message) = gap(&path) {
            mistakes.push(item.origin.mistake(message));
        } else if !shelf.exists(&path) {
            mistakes.push(item.origin.mistake(format!("`{path}` does not exist")));
        } else if found == [path.as_str()] && !is_toml(&path) {
            mistakes.push(item.origin.mistake(format!("`{path}` is not a rules file, whose name ends in .toml")));
        }
        let new: Vec<String> = found.into_iter().filter(|path| is_toml(path) && !files.contains(path)).collect();
        files.extend(new);
    }
    files
}

/// Adds a rules file. Unlike an overlay, it may set nothing twice.
fn join(tree: &mut Node, file: Node, path: &[&str], mistakes: &mut Vec<Mistake>) {
    let (Some(table), Data::Table(added)) = (tree.table_mut(), file.data) else { return };
    for (key, new) in added {
        let Some(old) = table.get_mut(&key) else {
            table.insert(key, new);
            continue;
        };
        let path = [path, &[key.as_str()]].concat();
        match (&mut old.data, &new.data) {
            (Data::List(items), Data::List(more)) if path.len() == 1 && JOINED.contains(&path[0]) => {
                items.extend(more.iter().cloned())
            }
            (Data::Table(_), Data::Table(_)) if !matches!(path[..], ["class", _]) => join(old, new, &path, mistakes),
            _ => mistakes.push(
                new.key
                    .mistake(format!("`{}` is set twice", path.join(".")))
                    .helping(format!("it is also at {}", old.key.place())),
            ),
        }
    }
}

fn with_profile(tree: &Node, profile: &Node, mistakes: &mut Vec<Mistake>) -> Node {
    let (mut tree, mut profile) = (tree.clone(), profile.clone());
    if !profile.is_table() {
        mistakes.push(profile.origin.mistake("a profile is a table of the keys that it overrides"));
        return tree;
    }
    check_class_names(&tree, &profile, mistakes);
    mistakes.extend(profile.get("profile").map(|inner| inner.key.mistake("a profile cannot hold profiles")));
    join(&mut tree, profile.take(&JOINED), &[], mistakes);
    tree.overlay(&profile);
    tree
}

/// A misspelt class would be a new one that takes no model, and the override would do nothing.
fn check_class_names(tree: &Node, over: &Node, mistakes: &mut Vec<Mistake>) {
    let known: Vec<&str> =
        tree.get("class").into_iter().flat_map(Node::entries).map(|(name, _)| name.as_str()).collect();
    for (name, class) in over.get("class").into_iter().flat_map(Node::entries) {
        let takes_models = class.get("paths").or(class.get("match")).is_some()
            || over.get("default_class").and_then(Node::text) == Some(name);
        if !takes_models && !known.contains(&name.as_str()) {
            mistakes
                .push(class.key.mistake(format!("there is no class `{name}`")).suggesting(name, known.iter().copied()));
        }
    }
}
