//! Merges the config, its rules files, a profile and each `--set` into one tree.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::parse::parse;
use super::tree::{self, Data, Node};
use crate::error::{Error, Mistake, Source};
use crate::fs::FileSource;
use crate::paths::{extension, normalize_path};

const VERSION: i64 = 1;
const DEFAULT_RULES_FOLDER: &str = "rules";
/// Lists that each file and profile adds to.
const JOINED_LISTS: [&str; 3] = ["waive", "build", "room"];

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
    /// With the profile that was asked for, and every `--set`.
    pub(super) chosen: Node,
    pub(super) other_profiles: Vec<Node>,
    pub(super) sources: Vec<Arc<Source>>,
}

/// Fails at once only where the rest could not be trusted: broken TOML, or a later format.
pub(super) fn gather(
    name: Option<&str>,
    files: &dyn FileSource,
    overrides: &Overrides,
    mistakes: &mut Vec<Mistake>,
) -> Result<Gathered, Error> {
    let main = match name {
        Some(name) => files.read_text(name)?,
        None => Source::new(super::FILE_NAME, String::new()),
    };
    let mut tree = parse_file(&main)?;
    let mut sources = vec![main];
    let mut fatal = Vec::new();

    let mut sets = Vec::new();
    for set in &overrides.sets {
        match parse_set(set) {
            Ok(node) => sets.push(node),
            Err(mistake) => fatal.push(mistake),
        }
    }
    if let Some(name) = name {
        let rules_key = find_rules_key(&tree, overrides, &sets);
        for path in list_rules_files(name, rules_key, files, mistakes) {
            match read_rules_file(&path, files, mistakes) {
                Ok(file) => {
                    sources.push(Arc::clone(&file.origin.source));
                    join(&mut tree, file, &[], mistakes);
                }
                Err(error) => fatal.extend(error.mistakes),
            }
        }
    }
    if !fatal.is_empty() {
        fatal.append(mistakes);
        Error::unless_empty(fatal)?;
    }

    let mut gathered = apply_profiles(tree, overrides.profile.as_deref(), mistakes);
    apply_sets(&mut gathered.chosen, &sets, mistakes);
    sources.extend(sets.iter().map(|set| Arc::clone(&set.origin.source)));
    Ok(Gathered { sources, ..gathered })
}

fn parse_file(source: &Arc<Source>) -> Result<Node, Error> {
    let file = parse(source)?;
    check_version(&file)?;
    Ok(file)
}

fn check_version(file: &Node) -> Result<(), Mistake> {
    let Some(version) = file.get("version") else { return Ok(()) };
    match version.data {
        Data::Integer(VERSION) => Ok(()),
        Data::Integer(later) if later > VERSION => {
            let message = format!("version {later} is newer than this program, which reads version {VERSION}");
            Err(version.origin.mistake(message).helping("install a later pipeline"))
        }
        _ => Err(version.origin.mistake(format!("{version} is not a version")).helping("write `version = 1`")),
    }
}

fn parse_set(set: &str) -> Result<Node, Mistake> {
    let malformed =
        Mistake::new(format!("--set {set} is not KEY=VALUE")).helping("as in --set class.prop.budget.triangles=1800");
    let Some((key, value)) = set.split_once('=') else { return Err(malformed) };
    // A shell eats the quotes of `severity."budget/triangles"`, so they are put back.
    let key = if key.contains(['"', '\'']) {
        key.into()
    } else {
        key.split('.').map(|step| tree::toml_key(step.trim())).collect::<Vec<_>>().join(".")
    };
    // The value is TOML, or else a bare string.
    for value in [value.trim(), &tree::toml_string(value)] {
        if let Ok(node) = parse(&Source::new(format!("--set {set}"), format!("{key} = {value}"))) {
            return Ok(node);
        }
    }
    Err(malformed)
}

/// The `rules` key that is in force: that of the last `--set`, else the profile's, else the config's.
fn find_rules_key<'a>(tree: &'a Node, overrides: &Overrides, sets: &'a [Node]) -> Option<&'a Node> {
    let profile = overrides.profile.as_ref().and_then(|name| tree.get("profile")?.get(name));
    sets.iter().rev().chain(profile).chain([tree]).find_map(|node| node.get("rules"))
}

fn list_rules_files(
    main: &str,
    rules_key: Option<&Node>,
    files: &dyn FileSource,
    mistakes: &mut Vec<Mistake>,
) -> Vec<String> {
    let is_rules_file = |path: &String| extension(path) == "toml" && path != main;
    let Some(rules_key) = rules_key else {
        if let Some(message) = why_rules_are_incomplete(DEFAULT_RULES_FOLDER, files) {
            mistakes.push(Mistake::new(message));
        }
        return files.files(DEFAULT_RULES_FOLDER).into_iter().filter(is_rules_file).collect();
    };
    let mut listed: Vec<String> = Vec::new();
    for item in rules_key.items() {
        let Some(path) = item.text().map(normalize_path) else { continue };
        let found = files.files(&path);
        if let Some(message) = why_rules_are_incomplete(&path, files) {
            mistakes.push(item.origin.mistake(message));
        } else if !files.exists(&path) {
            mistakes.push(item.origin.mistake(format!("`{path}` does not exist")));
        } else if found == [path.as_str()] && !is_rules_file(&path) {
            mistakes.push(item.origin.mistake(format!("`{path}` is not a rules file, whose name ends in .toml")));
        }
        for file in found {
            if is_rules_file(&file) && !listed.contains(&file) {
                listed.push(file);
            }
        }
    }
    listed
}

/// Rules that are left out without a word would let everything through.
fn why_rules_are_incomplete(path: &str, files: &dyn FileSource) -> Option<String> {
    let why = files.why_incomplete(path)?;
    Some(format!("the rules in `{path}` cannot all be read: {why}"))
}

fn read_rules_file(path: &str, files: &dyn FileSource, mistakes: &mut Vec<Mistake>) -> Result<Node, Error> {
    let mut file = parse_file(&files.read_text(path)?)?;
    if let Some(rules) = file.take(&["version", "rules"]).get("rules") {
        mistakes.push(rules.key.mistake("a rules file cannot name more rules files"));
    }
    Ok(file)
}

/// Adds a rules file to the tree. Unlike an overlay, it may set nothing twice.
fn join(tree: &mut Node, file: Node, path: &[&str], mistakes: &mut Vec<Mistake>) {
    let (Data::Table(table), Data::Table(added)) = (&mut tree.data, file.data) else { return };
    let table = Arc::make_mut(table);
    for (key, new) in Arc::unwrap_or_clone(added) {
        let Some(old) = table.get_mut(&key) else {
            table.insert(key, new);
            continue;
        };
        let path = [path, &[key.as_str()]].concat();
        let is_joined_list = matches!(path[..], [name] if JOINED_LISTS.contains(&name));
        let is_class = matches!(path[..], ["class", _]);
        match (&mut old.data, &new.data) {
            (Data::List(items), Data::List(more)) if is_joined_list => items.extend(more.iter().cloned()),
            (Data::Table(_), Data::Table(_)) if !is_class => join(old, new, &path, mistakes),
            _ => {
                let mistake = new.key.mistake(format!("`{}` is set twice", path.join(".")));
                mistakes.push(mistake.helping(format!("it is also at {}", old.key.place())));
            }
        }
    }
}

fn apply_profiles(mut tree: Node, wanted: Option<&str>, mistakes: &mut Vec<Mistake>) -> Gathered {
    let profiles = tree.take(&["profile"]).get("profile").cloned().unwrap_or_else(|| tree.emptied());
    if !profiles.is_table() {
        let mistake = profiles.key.mistake("`profile` is a table of profiles");
        mistakes.push(mistake.helping("start each with [profile.NAME]"));
    }
    if let Some(wanted) = wanted
        && profiles.get(wanted).is_none()
    {
        mistakes.push(Mistake::new(format!("there is no profile `{wanted}`")).suggesting(wanted, profiles.keys()));
    }
    let mut chosen = None;
    let mut other_profiles = Vec::new();
    for (name, profile) in profiles.entries() {
        let mut merged = with_profile(&tree, profile, mistakes);
        if wanted == Some(name) {
            chosen = Some(merged);
            continue;
        }
        // Steps and rooms are most of the work of loading, and a profile of classes alone cannot break them.
        if profile.keys().all(|key| key == "class") {
            merged.take(&["build", "room"]);
        }
        other_profiles.push(merged);
    }
    Gathered { chosen: chosen.unwrap_or(tree), other_profiles, sources: Vec::new() }
}

fn with_profile(tree: &Node, profile: &Node, mistakes: &mut Vec<Mistake>) -> Node {
    let mut merged = tree.clone();
    if !profile.is_table() {
        mistakes.push(profile.origin.mistake("a profile is a table of the keys that it overrides"));
        return merged;
    }
    check_class_names(tree, profile, mistakes);
    if let Some(inner) = profile.get("profile") {
        mistakes.push(inner.key.mistake("a profile cannot hold profiles"));
    }
    let mut profile = profile.clone();
    join(&mut merged, profile.take(&JOINED_LISTS), &[], mistakes);
    merged.overlay(&profile);
    merged
}

fn apply_sets(tree: &mut Node, sets: &[Node], mistakes: &mut Vec<Mistake>) {
    let mut all_sets = tree.emptied();
    for set in sets {
        if let Err(mistake) = check_version(set) {
            mistakes.push(mistake);
        }
        if let Some(profile) = set.get("profile") {
            let mistake = profile.key.mistake("--set cannot choose or change a profile");
            mistakes.push(mistake.helping("use --profile NAME, and set the key itself"));
        }
        all_sets.overlay(set);
    }
    check_class_names(tree, &all_sets, mistakes);
    tree.overlay(&all_sets);
}

/// A misspelt class would be a new one that takes no model, and the override would do nothing.
fn check_class_names(tree: &Node, overrides: &Node, mistakes: &mut Vec<Mistake>) {
    let Some(overridden) = overrides.get("class") else { return };
    let known: Vec<&str> = tree.get("class").into_iter().flat_map(Node::keys).collect();
    let default_class = overrides.get("default_class").and_then(Node::text);
    for (name, class) in overridden.entries() {
        let takes_models = class.get("paths").is_some() || class.get("match").is_some() || default_class == Some(name);
        if !takes_models && !known.contains(&name) {
            let mistake = class.key.mistake(format!("there is no class `{name}`"));
            mistakes.push(mistake.suggesting(name, known.iter().copied()));
        }
    }
}
