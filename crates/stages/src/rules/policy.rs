use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::Comparison;

/// The options of a stage that either refuses a thing or allows it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policed {
    pub policy: Policy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    #[default]
    Refuse,
    Allow,
}

impl Policed {
    /// The options, if they refuse.
    pub(crate) fn if_refused(options: &Option<Self>) -> Option<&Self> {
        options.as_ref().filter(|options| options.policy == Policy::Refuse)
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { policy } = self;
        comparison.setting("policy", policy, &new.policy);
    }
}
