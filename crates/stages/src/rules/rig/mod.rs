//! One skeleton across a class, and its sockets.

mod skeleton;
mod skeleton_differs;
mod socket;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::check::Check;
use crate::core::units::Length;
use crate::core::{Comparison, Mistake};

pub(crate) const CHECKS: &[Check<Rig>] = &[skeleton_differs::CHECK, socket::CHECK];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rig {
    /// The model whose joints every model of the class must have, by name and parent.
    pub(super) skeleton: Option<String>,
    /// A model may have joints that the skeleton lacks.
    extra_joints: bool,
    /// How far a joint may rest from its twin in the skeleton. By default, any distance.
    tolerance_m: Option<Length>,
    /// Nodes that must be there, each with the name of its parent.
    sockets: BTreeMap<String, Option<String>>,
}

impl Rig {
    pub(super) fn mistakes(&self) -> Vec<Mistake> {
        if self.skeleton.is_none() && self.tolerance_m.is_some() {
            return vec![Mistake::new("rig.tolerance_m", "`rig.tolerance_m` needs a `rig.skeleton` to compare with")];
        }
        Vec::new()
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { skeleton, extra_joints, tolerance_m, sockets } = self;
        comparison.requirement("skeleton", skeleton, &new.skeleton);
        if skeleton.is_some() && new.extra_joints {
            comparison.setting("extra_joints", extra_joints, &true);
        }
        comparison.allowance("tolerance_m", *tolerance_m, new.tolerance_m);
        comparison.within("sockets", |comparison| {
            for (name, parent) in sockets {
                comparison.requirement(name, parent, &new.sockets.get(name).cloned().flatten());
            }
        });
    }
}
