//! Every piece must be held by a chain of touches.

mod piece;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::piece::PIECE;
use super::check::Check;
use crate::core::units::{Length, Offset};
use crate::core::{Comparison, Pattern};
use crate::subject::{Anchor, Contact};

pub(crate) const CHECKS: &[Check<Floating>] = &[piece::CHECK];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Floating {
    /// Surfaces that come this near touch. The default is 0.005.
    gap_m: Length,
    /// What holds the model. The default is the host, else the ground if a piece reaches it, else the body.
    pub(super) anchor: Option<Anchor>,
    /// For the wall anchor, the Z of the wall. The default is 0.
    wall_m: Offset,
    /// A flat piece is held if all of it lies this near a held surface that is parallel to it. Off by default.
    decal_m: Option<Length>,
    /// Pieces of these nodes or materials are never reported. Blender's `.001` need not be matched.
    ignore: Option<Pattern>,
}

/// What holds in a class with no `floating` table, for the other rules that ask what touches.
pub(super) static DEFAULT: Floating =
    Floating { gap_m: Length(0.005), anchor: None, wall_m: Offset(0.0), decal_m: None, ignore: None };

impl Default for Floating {
    fn default() -> Self {
        DEFAULT.clone()
    }
}

impl Floating {
    pub(super) fn contact(&self) -> Contact<'_> {
        Contact {
            gap_m: self.gap_m.0,
            anchor: self.anchor,
            wall_m: self.wall_m.0,
            decal_m: self.decal_m.map(|length| length.0),
            ignore: self.ignore.as_ref(),
        }
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { gap_m, anchor, wall_m, decal_m, ignore } = self;
        comparison.allowance("gap_m", *gap_m, new.gap_m);
        comparison.setting("anchor", anchor, &new.anchor);
        comparison.setting("wall_m", wall_m, &new.wall_m);
        match (decal_m, new.decal_m) {
            (Some(old), Some(new)) => comparison.allowance("decal_m", *old, new),
            _ => comparison.exemption("decal_m", decal_m, &new.decal_m),
        }
        comparison.exemption("ignore", ignore, &new.ignore);
    }

    /// For a class whose rules ask only whether two surfaces touch.
    pub(super) fn compare_gap(&self, new: &Self, comparison: &mut Comparison) {
        comparison.allowance("gap_m", self.gap_m, new.gap_m);
    }
}
