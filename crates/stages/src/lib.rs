//! Internal to `pipeline`, with no stable API: measures, findings, and the stages that judge a model.
//!
//! A rule is a pure function of a subject and its options. The runner applies severities and waivers.

pub mod budget;
pub mod clearance;
mod cut_edge;
pub mod determinism;
mod finding;
mod floating;
mod game;
pub mod ingest;
mod judge;
pub mod measures;
mod options;
mod origin;
mod pattern;
pub mod registry;
pub mod room;
pub mod stain;
mod standard;
mod strata;
mod subject;
pub mod together;
pub mod units;

pub use finding::Finding;
pub use game::Game;
use geometry::Mark;
pub use judge::{Case, Outcome, judge};
pub use options::{Mistake, Rules};
pub use pattern::Pattern;
pub use registry::{Rule, Severity, Stage};
pub use subject::Prepared;
