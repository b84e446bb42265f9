//! The game's sizes, which are read from its source so that they cannot drift.

use schemars::JsonSchema;
use serde::Deserialize;
use stages::units::Offset;
use stages::{Game, Pattern};

use super::read::read;
use super::tree::Node;
use super::values::RelativePath;
use crate::error::{Mistake, Origin, Place};
use crate::fs::{FileSource, decode_source_code};

const BODY_PREFIX: &str = "bodies.";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Lookup {
    /// A source file of the game.
    file: RelativePath,
    /// Its first group is the number.
    regex: Pattern,
    /// Which to take if it finds several that differ.
    pick: Option<Pick>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Pick {
    Min,
    Max,
}

/// One value of `[game]`, and the line that it comes from.
#[derive(Clone, Debug)]
pub struct Size {
    /// A body's starts with `bodies.`.
    pub name: String,
    pub value: f64,
    pub place: Place,
    is_body: bool,
}

/// A number, and where it is written.
struct Found {
    value: f64,
    place: Place,
}

pub(super) fn resolve(table: Option<&Node>, files: &dyn FileSource, mistakes: &mut Vec<Mistake>) -> Vec<Size> {
    let mut sizes = Vec::new();
    let Some(table) = table else { return sizes };
    let bodies = table.get("bodies");
    for node in [table].into_iter().chain(bodies) {
        if !node.is_table() {
            mistakes.push(node.origin.mistake("expected a table"));
        }
    }
    for (name, node) in table.entries().filter(|(name, _)| *name != "bodies") {
        let Some(Found { value, place }) = read_value(node, files, mistakes) else { continue };
        let is_possible = match name {
            "square" | "tallest" => value > 0.0,
            "step" | "spare" => value >= 0.0,
            _ => true,
        };
        if !is_possible {
            mistakes.push(node.blame().mistake(format!("{value} is impossible for `{name}`")));
        }
        sizes.push(Size { name: name.into(), value, place, is_body: false });
    }
    for (name, node) in bodies.into_iter().flat_map(Node::entries) {
        let Some(Found { value, place }) = read_value(node, files, mistakes) else { continue };
        if value <= 0.0 {
            mistakes.push(node.blame().mistake(format!("{value} is impossible for `{name}`")));
        }
        sizes.push(Size { name: format!("{BODY_PREFIX}{name}"), value, place, is_body: true });
    }

    let values = from_sizes(&sizes).values;
    if let (Some(step), Some(tallest)) = (values.get("step"), values.get("tallest"))
        && step >= tallest
    {
        let message = format!("a step of {step} leaves no band under the tallest body, of {tallest}");
        mistakes.push(table.blame_key("step").mistake(message));
    }
    sizes
}

pub(super) fn from_sizes(sizes: &[Size]) -> Game {
    let mut game = Game::default();
    for size in sizes {
        if size.is_body {
            game.bodies.insert(size.name[BODY_PREFIX.len()..].into(), size.value);
        } else {
            game.values.insert(size.name.clone(), size.value);
        }
    }
    game
}

fn read_value(node: &Node, files: &dyn FileSource, mistakes: &mut Vec<Mistake>) -> Option<Found> {
    if !node.is_table() {
        let Offset(value) = read(node, &[], mistakes)?;
        return Some(Found { value, place: node.origin.place() });
    }
    let lookup: Lookup = read(node, &[], mistakes)?;
    match look_up(&lookup, node, files) {
        Ok(found) => Some(found),
        Err(mistake) => {
            mistakes.push(mistake);
            None
        }
    }
}

fn look_up(lookup: &Lookup, node: &Node, files: &dyn FileSource) -> Result<Found, Mistake> {
    let file = &lookup.file.0;
    let pattern = lookup.regex.as_str();
    let regex_origin = node.blame_key("regex");
    let source = match files.read(file) {
        Ok(bytes) => decode_source_code(file, &bytes),
        Err(cause) => return Err(node.blame_key("file").mistake(format!("{file} cannot be read: {cause}"))),
    };

    let mut all = Vec::new();
    for groups in lookup.regex.regex_for(&source.text).captures_iter(&source.text) {
        let Some(group) = groups.get(1) else {
            return Err(regex_origin.mistake(format!("`{pattern}` has no first group to hold the number")));
        };
        let place = Origin::new(&source, group.range()).place();
        match group.as_str().trim().replace('_', "").parse::<f64>() {
            Ok(value) if value.is_finite() => all.push(Found { value, place }),
            _ => {
                let message = format!("`{pattern}` finds `{}` at {place}, which is not a number", group.as_str());
                return Err(regex_origin.mistake(message));
            }
        }
    }
    all.sort_by(|a, b| a.value.total_cmp(&b.value));

    let (Some(least), Some(most)) = (all.first(), all.last()) else {
        let mistake = regex_origin.mistake(format!("`{pattern}` finds nothing in {file}"));
        return Err(mistake.helping("if the constant was renamed, change the regex to match"));
    };
    match lookup.pick {
        Some(Pick::Max) => Ok(all.remove(all.len() - 1)),
        None if least.value != most.value => {
            let message =
                format!("`{pattern}` finds {} at {} and {} at {}", least.value, least.place, most.value, most.place);
            Err(regex_origin.mistake(message).helping("narrow the regex, or add pick = \"min\" or \"max\""))
        }
        Some(Pick::Min) | None => Ok(all.remove(0)),
    }
}
