use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::Text;
use crate::subject::Subject;
use crate::units::{Length, exceeds, metres};
use crate::{Finding, Rule};

pub(super) static OFF_GRID: Rule = Rule::error(
    "standard/off-grid",
    Text {
        checks: "The model's width, height or depth is not a multiple of its step, to within `tolerance_m`.",
        why: "Pieces of a kit leave cracks, or overlap, when they are laid side by side.",
        configure: "standard.grid = { width_m = 1.5, height_m = 1 }",
        fix: "Turn on Snap To Grid, and move the outermost vertices onto the grid.",
    },
);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Grid {
    /// The step along X.
    width_m: Option<Length>,
    /// The step along Y.
    height_m: Option<Length>,
    /// The step along Z.
    depth_m: Option<Length>,
    /// How far off a multiple a size may be. The default is 0.001.
    tolerance_m: Option<Length>,
}

impl Grid {
    pub(super) fn steps(&self) -> [Option<Length>; 3] {
        [self.width_m, self.height_m, self.depth_m]
    }
}

pub(super) fn check(subject: &Subject, grid: &Grid) -> impl Iterator<Item = Finding> {
    let tolerance = grid.tolerance_m.map_or(0.001, |length| length.0);
    let sides = ["width", "height", "depth"].into_iter().zip(grid.steps()).zip(subject.bounds().size().to_array());
    sides.filter_map(move |((side, step), size)| {
        let Length(step) = step?;
        let nearest = (size / step).round() * step;
        let message = format!(
            "its {side} is {}, and the nearest on the {} grid is {}",
            metres(size),
            metres(step),
            metres(nearest)
        );
        let finding = Finding::new(&OFF_GRID, message).measuring((size - nearest).abs(), tolerance);
        exceeds((size - nearest).abs(), tolerance)
            .then(|| finding.set_by(&format!("standard.grid.{side}_m")).about(side))
    })
}
