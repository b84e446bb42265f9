//! Internal to `pipeline`, with no stable API: repairing, optimising and comparing models.
//!
//! Nothing here touches a file or knows a rule. An edit keeps all that it was not asked to change.

pub mod diff;
mod document;
pub mod edits;
mod error;
mod json;
pub mod optimize;

pub use document::{Document, Saved, TextDocument};
pub use error::{Error, Result};
