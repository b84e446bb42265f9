//! A layer blocks by the room that it takes.

mod bodies;
mod colliders;
mod passage;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::passage::Passage;
pub(crate) use self::passage::{boxes, passage};
use super::check::Check;
use crate::core::units::{Length, exceeds, rounded};
use crate::core::{Comparison, Game, Mistake, Pattern};
pub use crate::subject::Kind;

pub(crate) const CHECKS: &[Check<Clearance>] = &[bodies::CHECK, colliders::CHECK];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clearance {
    /// What the model stands on or in. It is required.
    pub kind: Option<Kind>,
    /// Nodes that a body brushes through. Blender's `.001` need not be matched.
    pub(super) soft: Option<Pattern>,
    /// Who must pass and who must not, by the path's `value` group.
    pub expect: BTreeMap<String, Expectation>,
    /// How far the colliders may differ from what is drawn. The default is 0.1.
    solids_tolerance_m: Option<Length>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// Bodies that must get through.
    pass: Vec<String>,
    /// Bodies that must be stopped.
    block: Vec<String>,
}

/// Whether a body of some width gets through `room`, with the game's `spare`.
pub fn fits(game: &Game, body: f64, room: f64) -> bool {
    !exceeds(body + game.spare(), rounded(room))
}

impl Clearance {
    fn solids_tolerance(&self) -> Length {
        self.solids_tolerance_m.unwrap_or(Length(0.1))
    }

    pub(super) fn mistakes(&self, game: &Game) -> Vec<Mistake> {
        let needed: &[&str] =
            if self.kind == Some(Kind::Wall) { &["step", "tallest", "square"] } else { &["step", "tallest"] };
        let mut mistakes = Vec::new();
        for name in needed {
            if let Err(why) = game.named(name) {
                mistakes.push(Mistake::new("clearance", format!("clearance needs a size: {why}")));
            }
        }
        for (value, expected) in &self.expect {
            mistakes.extend(expected.mistakes(value, game));
        }
        mistakes
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { kind, soft, expect, solids_tolerance_m: _ } = self;
        comparison.setting("kind", kind, &new.kind);
        // Less that is soft makes it easier to block, and more makes it easier to pass.
        comparison.setting("soft", soft, &new.soft);
        comparison.within("expect", |comparison| {
            for (value, expected) in expect {
                comparison.table(value, Some(expected), new.expect.get(value), Expectation::compare);
            }
        });
        comparison.allowance("solids_tolerance_m", self.solids_tolerance(), new.solids_tolerance());
    }
}

impl Expectation {
    fn mistakes(&self, value: &str, game: &Game) -> Vec<Mistake> {
        let mistake = |key: &str, message: String| Mistake::at(&["clearance", "expect", value, key], message);
        let mut mistakes = Vec::new();
        if value.parse::<u32>().is_err() {
            let message = format!("`{value}` is not a value: write the number times 100, as in `expect.80`");
            mistakes.push(mistake("", message));
        }
        for (key, bodies) in [("pass", &self.pass), ("block", &self.block)] {
            for body in bodies {
                if let Err(why) = game.named(&format!("bodies.{body}")) {
                    mistakes.push(mistake(key, why));
                }
            }
        }
        if let Some(body) = self.pass.iter().find(|body| self.block.contains(body)) {
            mistakes.push(mistake("block", format!("`{body}` cannot both pass and be blocked")));
        }
        mistakes
    }

    fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { pass, block } = self;
        comparison.requirements("pass", pass, &new.pass);
        comparison.requirements("block", block, &new.block);
    }
}
