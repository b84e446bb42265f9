use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::Comparison;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Choice<T> {
    /// Only these may be used.
    allow: Option<Vec<T>>,
    /// These may not be used.
    forbid: Option<Vec<T>>,
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self { allow: None, forbid: None }
    }
}

impl<T: Serialize + PartialEq> Choice<T> {
    /// The key that refuses what `is_it` recognises.
    pub(super) fn refusing_key(&self, is_it: impl Fn(&T) -> bool) -> Option<&'static str> {
        if self.forbid.iter().flatten().any(&is_it) {
            Some("forbid")
        } else if self.allow.as_ref().is_some_and(|allowed| !allowed.iter().any(&is_it)) {
            Some("allow")
        } else {
            None
        }
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { allow, forbid } = self;
        match (allow, &new.allow) {
            (Some(old), Some(new)) => comparison.exemptions("allow", old, new),
            _ => comparison.requirement("allow", allow, &new.allow),
        }
        let [old, new] = [forbid, &new.forbid].map(|list| list.as_deref().unwrap_or_default());
        comparison.requirements("forbid", old, new);
    }
}
