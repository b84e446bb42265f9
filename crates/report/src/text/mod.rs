//! Text that is safe to print, tables, and the wording that formats share.

mod changes;
mod escape;
mod table;
mod wording;

pub(crate) use changes::{loosens_gate, model_changes, passes_by_loosening};
pub use escape::plain;
pub(crate) use escape::plain_json;
pub use table::table;
pub(crate) use table::{ALL_LEFT, bullets, shortened, width};
pub use wording::verdict;
pub(crate) use wording::{Level, by_class, grouped, in_full, limit, message, status};
