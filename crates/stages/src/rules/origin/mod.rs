//! Where a model lies, from its origin and from its host.

mod cause;
mod height;
mod off_center;
mod off_host;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::off_center::OFF_CENTER;
use super::check::Check;
use crate::core::Comparison;
use crate::core::units::Length;

pub(crate) const CHECKS: &[Check<Origin>] = &[height::CHECK, off_center::CHECK, off_host::CHECK];

const DEFAULT_TOLERANCE: Length = Length(0.01);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Origin {
    /// The lowest point must reach down to the origin.
    reach_under: bool,
    /// How far above the origin the lowest point may stop. The default is 0.01.
    tolerance_m: Option<Length>,
    /// How far under the origin the lowest point may be.
    max_depth_m: Option<Length>,
    /// How far from the Y axis the middle of the bounds may be.
    center_m: Option<Length>,
    /// Some piece must touch the host.
    pub(super) on_host: bool,
}

impl Origin {
    /// How far above the origin the lowest point may be, if that is limited.
    fn most_above(&self) -> Option<Length> {
        self.reach_under.then(|| self.tolerance_m.unwrap_or(DEFAULT_TOLERANCE))
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { reach_under, tolerance_m: _, max_depth_m, center_m, on_host } = self;
        comparison.switch("reach_under", *reach_under, new.reach_under);
        if new.reach_under {
            comparison.allowance("tolerance_m", self.most_above(), new.most_above());
        }
        comparison.allowance("max_depth_m", *max_depth_m, new.max_depth_m);
        comparison.allowance("center_m", *center_m, new.center_m);
        comparison.switch("on_host", *on_host, new.on_host);
    }
}
