//! The game's sizes, which are read from its source so that they cannot drift.

use schemars::JsonSchema;
use serde::Deserialize;
use stages::units::Offset;
use stages::{Game, Pattern};

use super::Shelf;
use super::read::read;
use super::tree::{self, Node};
use super::values::RelativePath;
use crate::Place;
use crate::error::{Mistake, Origin};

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
    pub name: String,
    pub value: f64,
    pub place: Place,
}

pub(super) fn resolve(table: Option<&Node>, shelf: &dyn Shelf, mistakes: &mut Vec<Mistake>) -> (Game, Vec<Size>) {
    let (mut game, mut sizes) = (Game::default(), Vec::new());
    let Some(table) = table else { return (game, sizes) };
    let bodies = table.get("bodies");
    mistakes.extend(
        [table]
            .into_iter()
            .chain(bodies)
            .filter(|node| !node.is_table())
            .map(|node| node.origin.mistake("expected a table")),
    );
    let plain = table.entries().filter(|(name, _)| *name != "bodies").map(|entry| (entry, false));
    for ((name, node), is_body) in plain.chain(bodies.into_iter().flat_map(Node::entries).map(|entry| (entry, true))) {
        let found = if node.is_table() {
            read(node, &[], mistakes)
                .and_then(|lookup| look_up(&lookup, node, shelf).map_err(|mistake| mistakes.push(mistake)).ok())
        } else {
            read(node, &[], mistakes).map(|Offset(value)| (value, node.origin.place()))
        };
        let Some((value, place)) = found else { continue };
        let must_be_positive = is_body || ["square", "tallest"].contains(&name.as_str());
        if (must_be_positive && value <= 0.0) || (value < 0.0 && ["step", "spare"].contains(&name.as_str())) {
            mistakes.push(node.blame().mistake(format!("{value} is impossible for `{name}`")));
        }
        (if is_body { &mut game.bodies } else { &mut game.values }).insert(name.clone(), value);
        sizes.push(Size { name: if is_body { format!("bodies.{name}") } else { name.clone() }, value, place });
    }
    if let Some((step, tallest)) =
        game.values.get("step").zip(game.values.get("tallest")).filter(|(step, tallest)| step >= tallest)
    {
        mistakes.push(
            table
                .nearest(&["step"])
                .blame()
                .mistake(format!("a step of {step} leaves no band under the tallest body, of {tallest}")),
        );
    }
    (game, sizes)
}

fn look_up(lookup: &Lookup, node: &Node, shelf: &dyn Shelf) -> Result<(f64, Place), Mistake> {
    let (file, pattern) = (&lookup.file.0, lookup.regex.as_str());
    let blame = |message: String| node.nearest(&["regex"]).origin.mistake(message);
    let bytes = shelf
        .read(file)
        .map_err(|cause| node.nearest(&["file"]).origin.mistake(format!("{file} cannot be read: {cause}")))?;
    // A comment in a local code page must not hide the numbers.
    let source =
        tree::decode(file, &bytes).or_else(|_| tree::decode(file, String::from_utf8_lossy(&bytes).as_bytes()))?;
    let mut found = Vec::new();
    for groups in lookup.regex.captures_iter(&source.text) {
        let group = groups.get(1).ok_or_else(|| blame(format!("`{pattern}` has no first group to hold the number")))?;
        let place = Origin { source: source.clone(), span: group.range() }.place();
        let value = group.as_str().trim().replace('_', "").parse().ok().filter(|value: &f64| value.is_finite());
        found.push((
            value.ok_or_else(|| {
                blame(format!("`{pattern}` finds `{}` at {place}, which is not a number", group.as_str()))
            })?,
            place,
        ));
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    match (found.first(), found.last(), lookup.pick) {
        (Some(least), Some(most), None) if least.0 != most.0 => {
            let message = format!("`{pattern}` finds {} at {} and {} at {}", least.0, least.1, most.0, most.1);
            Err(blame(message).helping("narrow the regex, or add pick = \"min\" or \"max\""))
        }
        (_, Some(chosen), Some(Pick::Max)) | (Some(chosen), _, _) => Ok(chosen.clone()),
        _ => Err(blame(format!("`{pattern}` finds nothing in {file}"))
            .helping("if the constant was renamed, change the regex to match")),
    }
}
