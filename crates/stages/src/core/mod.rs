//! What every layer of the crate shares: rules, findings and units. Nothing here judges a model.

mod amount;
mod finding;
mod game;
mod loosening;
mod mistake;
mod pattern;
mod repair;
mod rule;
mod skipped;
mod stage;
mod text;
pub mod units;

pub use self::finding::{Finding, PieceGroup};
pub use self::game::Game;
pub(crate) use self::loosening::Comparison;
pub use self::loosening::Loosening;
pub use self::mistake::Mistake;
pub use self::pattern::Pattern;
pub use self::repair::{Repair, Safety, Target};
pub(crate) use self::rule::Text;
pub use self::rule::{Rule, Severity, Source, Worse};
pub(crate) use self::skipped::Skipped;
pub use self::stage::Stage;
pub use self::text::shell_word;
pub(crate) use self::text::{listed, material_label, node_label, part_label, texture_topic};
