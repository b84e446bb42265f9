//! A layer is laid over its host. It never carries, repaints or changes it.

mod changed;
mod copied;
mod paint;
mod repainted;

pub use self::changed::{HostComparison, NOT_LOCKED, compare_host, host_changed};
pub use self::repainted::decode_ahead;
use super::Rules;
use super::check::{Check, rules_of};
use super::policy::Policed;
use crate::core::Rule;

pub(crate) const CHECKS: &[Check<Policed>] = &[copied::CHECK, repainted::CHECK];

pub(crate) fn rules() -> Vec<&'static Rule> {
    [rules_of(CHECKS), vec![&changed::HOST_CHANGED, &NOT_LOCKED]].concat()
}

pub fn is_refused(rules: &Rules) -> bool {
    Policed::if_refused(&rules.stain).is_some()
}
