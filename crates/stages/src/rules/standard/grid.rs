use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use crate::core::units::{Length, Unit, exceeds, metres};
use crate::core::{Comparison, Finding, Mistake, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static OFF_GRID: Rule = Rule::new(
    "standard/off-grid",
    Stage::Standard,
    Text {
        checks: "The model's width, height or depth is not a multiple of its step, to within `tolerance_m`.",
        why: "Pieces of a kit leave cracks, or overlap, when they are laid side by side.",
        configure: "standard.grid = { width_m = 1.5, height_m = 1 }",
        fix: "Turn on Snap To Grid, and move the outermost vertices onto the grid.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&OFF_GRID], run: check, needs: Needs::Model };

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
    fn steps(&self) -> [Option<Length>; 3] {
        [self.width_m, self.height_m, self.depth_m]
    }

    fn tolerance(&self) -> Length {
        self.tolerance_m.unwrap_or(Length(0.001))
    }

    pub(super) fn mistake(&self) -> Option<Mistake> {
        self.steps().contains(&Some(Length(0.0))).then(|| Mistake::new("standard.grid", "a grid's step cannot be 0"))
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { width_m, height_m, depth_m, tolerance_m: _ } = self;
        comparison.requirement("width_m", width_m, &new.width_m);
        comparison.requirement("height_m", height_m, &new.height_m);
        comparison.requirement("depth_m", depth_m, &new.depth_m);
        comparison.allowance("tolerance_m", self.tolerance(), new.tolerance());
    }
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let Some(grid) = &options.grid else { return Ok(()) };
    let Length(tolerance) = grid.tolerance();
    for (axis, side) in ["width", "height", "depth"].into_iter().enumerate() {
        let Some(Length(step)) = grid.steps()[axis] else { continue };
        let size = subject.bounds().size()[axis];
        let nearest = (size / step).round() * step;
        let off = (size - nearest).abs();
        if exceeds(off, tolerance) {
            let [size, step, nearest] = [size, step, nearest].map(metres);
            let message = format!("its {side} is {size}, and the nearest on the {step} grid is {nearest}");
            let finding = Finding::new(&OFF_GRID, message).measuring(off, tolerance);
            findings.push(finding.set_by(&format!("standard.grid.{side}_m")).about(side));
        }
    }
    Ok(())
}
