//! What a stage is made of.

use crate::core::{Finding, Rule, Skipped};
use crate::subject::Subject;

/// One look at a model, with the rules that it can report. It is given its own stage's options and no other's.
pub(crate) struct Check<Options: 'static> {
    pub(crate) rules: &'static [&'static Rule],
    pub(crate) run: fn(&Subject, &Options, &mut Vec<Finding>) -> Result<(), Skipped>,
    pub(crate) needs: Needs,
}

/// What a file must be for a check to apply to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Needs {
    Model,
    /// A loose texture will do.
    AnyFile,
}

pub(crate) fn rules_of<Options>(checks: &[Check<Options>]) -> Vec<&'static Rule> {
    checks.iter().flat_map(|check| check.rules).copied().collect()
}
