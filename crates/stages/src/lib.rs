//! Internal to `pipeline`, with no stable API: measures, findings, and the stages that judge a model.
//!
//! A rule is a pure function of a subject and its options. The runner applies severities and waivers.
//!
//! A module imports only those before it: `core`, `subject`, `measures`, `rules`, `registry`, `judge`.

mod core;
mod judge;
pub mod measures;
pub mod registry;
mod rules;
mod subject;

pub use self::core::{
    Finding, Game, Loosening, Mistake, Pattern, PieceGroup, Repair, Rule, Safety, Severity, Source, Stage, Target,
    Worse, shell_word, units,
};
pub use self::judge::{Case, clip_figures, run_stages};
pub use self::rules::{
    Outcome, Rules, budget, clearance, clips, determinism, floating, ingest, origin, project, room, stain, standard,
    together,
};
pub use self::subject::{Dependency, Host, Prepared, SharedKit};
