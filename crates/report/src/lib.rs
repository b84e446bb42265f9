//! Internal to `pipeline`, with no stable API: the output formats, a file for each.

pub mod budgets;
mod diagnostic;
pub mod diff;
mod format;
mod github;
mod gitlab;
mod html;
mod human;
pub mod inspection;
mod junit;
mod located;
mod markdown;
mod options;
pub mod reference;
mod sarif;
pub mod text;

pub use diagnostic::error;
pub use format::{Format, json};
pub use options::{Attachment, Attachments, Style};
