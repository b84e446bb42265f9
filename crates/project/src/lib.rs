//! Checks the glTF models of a project against its TOML rules, as `pipeline check` does.
//!
//! ```no_run
//! use pipeline_gate_project::Project;
//!
//! let report = Project::load("pipeline.toml")?.check(&[])?;
//! for model in &report.models {
//!     println!("{}: {:?}", model.path, model.status);
//! }
//! assert!(report.passed());
//! # Ok::<(), pipeline_gate_project::Error>(())
//! ```

mod baseline;
mod build;
mod cache;
mod check;
mod config;
mod depict;
mod disk;
mod error;
mod examine;
mod git;
mod ignored;
mod init;
mod inspect;
mod lock;
mod manifest;
mod plan;
mod project;
mod report;
mod shard;
mod since;
mod stored;
mod verdict;
mod walk;
mod watched;

pub use error::Error;
pub use project::Project;
pub use report::{Finding, ModelReport, Place, Report, StageStatus, Status, Summary};
pub use stages::{Severity, Stage};

/// What the `pipeline` binary and its output formats need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::baseline::{BaselineUpdate, baseline};
    pub use crate::build::{BuildEvent, BuildOptions, build, run_recipe};
    pub use crate::check::{CheckOptions, Progress, check, on_threads};
    pub use crate::config::{Overrides, Size, schema};
    pub use crate::depict::{Depicter, Depiction};
    pub use crate::disk::write_output;
    pub use crate::error::Mistake;
    pub use crate::examine::is_catching_panics;
    pub use crate::init::init;
    pub use crate::inspect::{Inspection, inspect};
    pub use crate::lock::{LockUpdate, lock};
    pub use crate::manifest::{ManifestUpdate, manifest, sizes};
    pub use crate::project::open;
    pub use crate::report::Context;
    pub use crate::shard::{Shard, merge};
    pub use crate::since::{Before, Change, Comparison};
    pub use crate::watched::{asset_folders, is_project_file, named_files, root};
}
