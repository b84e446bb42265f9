//! What is kept between runs: the lock, the baseline, and the cache of facts.

mod baseline;
mod cache;
mod facts;
mod lock;
mod lock_conflicts;
mod pictures;
mod program;
mod toml_file;

pub(crate) use self::baseline::{Baseline, Failure};
pub(crate) use self::cache::Cache;
pub(crate) use self::facts::{Facts, FileHash};
pub(crate) use self::lock::{Lock, Locked};
pub(crate) use self::lock_conflicts::read_through_conflicts;
pub use self::pictures::PictureCache;
