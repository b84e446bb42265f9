//! Edges that alpha cuts out of a drawn triangle.

mod alpha;
mod refused;

use super::check::Check;
use super::policy::Policed;

pub(crate) const CHECKS: &[Check<Policed>] = &[refused::CHECK];
