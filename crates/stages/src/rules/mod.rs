//! The rules, in a folder for each stage, and the options by which a class asks for them.

pub mod budget;
pub(crate) mod check;
pub mod clearance;
pub mod clips;
pub(crate) mod custom;
pub(crate) mod cut_edge;
pub mod determinism;
pub mod floating;
pub mod ingest;
mod options;
pub mod origin;
mod outcome;
pub(crate) mod policy;
pub mod project;
pub(crate) mod rig;
pub mod room;
pub mod stain;
pub mod standard;
mod strictness;
pub mod together;

pub use self::options::Rules;
pub use self::outcome::Outcome;
