//! The work that commands share. `run` tells the story of one check, and calls the rest in this order:
//!
//! 1. `discover` walks the folders, and `inventory` gives each model its class.
//! 2. `select` chooses the models that PATHs ask for, and `compare` those that a change can affect.
//! 3. `gather` gets each model's facts from the cache, or has `load` read it and `examine` run its rules.
//! 4. `verdict` applies the lock, severities, waivers and the baseline, and judges the rules over several models.

pub(crate) mod build;
mod compare;
mod discover;
pub(crate) mod examine;
pub(crate) mod figures;
mod gather;
pub(crate) mod inventory;
pub(crate) mod load;
pub(crate) mod protect;
mod run;
mod scope;
pub(crate) mod select;
pub(crate) mod shard;
pub(crate) mod verdict;

pub use self::run::CheckOptions;
pub(crate) use self::run::{Checked, run};
pub use self::shard::Shard;
