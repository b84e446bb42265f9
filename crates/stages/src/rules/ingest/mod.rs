//! Whether a file could be read and classed at all.

mod bad_strata;
mod empty;
mod not_run;
mod placement;
mod reading;
pub(crate) mod spec;
mod stray_helper;

pub use self::not_run::{NOT_RUN, not_run};
pub(crate) use self::not_run::{bad_reference, not_measured};
pub use self::placement::{AMBIGUOUS_CLASS, MISSING_HOST, NO_CLASS, NOT_CHECKED_OUT, UNCHECKED};
pub use self::reading::{BACKSLASH, LFS_POINTER, OUTSIDE_PROJECT, UNREADABLE, finding};
use super::check::{Check, rules_of};
use crate::core::Rule;

pub(crate) const CHECKS: &[Check<()>] = &[empty::CHECK, stray_helper::CHECK, bad_strata::CHECK];

pub(crate) fn rules() -> Vec<&'static Rule> {
    [&rules_of(CHECKS), reading::RULES, placement::RULES, &[&NOT_RUN]].concat()
}
