//! Checks the models of a project against its TOML rules, as `pipeline check` does.
//!
//! ```
//! use pipeline_gate_project::{Project, Status};
//!
//! let folder = tempfile::tempdir()?;
//! let config = folder.path().join("pipeline.toml");
//! std::fs::write(&config, "class.prop.paths = ['*.glb']")?;
//! std::fs::write(folder.path().join("crate.glb"), "half a download")?;
//!
//! let report = Project::load(&config)?.check(&[])?;
//! assert!(!report.passed());
//! assert_eq!(report.models[0].status, Status::Fail);
//! assert!(report.models[0].findings.iter().any(|finding| finding.rule == "ingest/unreadable"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

// Each module imports only those above it.
mod error;

mod paths;

#[allow(missing_docs, reason = "only `internal` exports from it")]
mod parallel;

mod fs;

#[allow(missing_docs, reason = "only `internal` exports from it")]
mod config;

mod report;

#[allow(missing_docs, reason = "only `internal` exports from it")]
mod store;

mod project;

#[allow(missing_docs, reason = "only `internal` exports from it")]
mod engine;

#[allow(missing_docs, reason = "only `internal` exports from it")]
mod commands;

pub use error::{Error, Place};
pub use project::Project;
pub use report::{Finding, ModelReport, Report, StageStatus, Status, Summary};
pub use stages::{Severity, Stage};

/// What the `pipeline` binary and its output formats need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::commands::baseline::{BaselineUpdate, baseline};
    pub use crate::commands::build::{build, run_recipe};
    pub use crate::commands::check::{check, list_lfs_pointers};
    pub use crate::commands::diff::{ModelDiff, diff};
    pub use crate::commands::fix::{Declined, FixOptions, ModelFix, fix};
    pub use crate::commands::init::{InitOptions, PLATFORMS, init};
    pub use crate::commands::inspect::{Inspection, Setting, inspect};
    pub use crate::commands::lock::{LockUpdate, lock};
    pub use crate::commands::manifest::{ManifestUpdate, manifest};
    pub use crate::commands::merge::merge;
    pub use crate::commands::preview::{Preview, PreviewFinding, PreviewLoader, Walk};
    pub use crate::commands::settings::{custom_rules, sizes};
    pub use crate::commands::watch::{asset_folders, is_project_file, named_files, root};
    pub use crate::commands::{LeftOut, refuse_overwrites};
    pub use crate::config::{Overrides, Size, schema};
    pub use crate::engine::build::{BuildEvent, BuildOptions};
    pub use crate::engine::{CheckOptions, Shard};
    pub use crate::error::Mistake;
    pub use crate::fs::write::write_output;
    pub use crate::parallel::{Progress, is_catching_panics, on_threads};
    pub use crate::project::open;
    pub use crate::report::{Before, BeforeState, Change, ChangeKind, Comparison, Context, Limits, Marks, PieceGroup};
    pub use crate::store::PictureCache;
}
