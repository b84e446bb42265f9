//! The result of a check. It is data only, and serializes to the JSON report.

#[allow(missing_docs, reason = "only `internal` exports from it")]
mod comparison;
mod finding;
mod number;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stages::budget::Bounds;
use stages::{Severity, Stage};

pub use self::comparison::{Before, BeforeState, Change, ChangeKind, Comparison};
pub use self::finding::{Finding, Marks, PieceGroup};

/// The verdict on every model that was checked. It holds no times and no absolute paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the report's format.
    pub version: u32,
    /// How many models have each status.
    pub summary: Summary,
    /// The findings of no one model, such as a class's total or an unused waiver.
    pub findings: Vec<Finding>,
    /// The models, sorted by path.
    pub models: Vec<ModelReport>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Comparison>,
    /// What `merge` needs of a run with `--shard`. Only the same version of the program reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shard: Option<serde_json::Value>,
    #[doc(hidden)]
    #[serde(skip)]
    pub context: Context,
}

/// What an output format needs beyond the report itself.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub has_rules: bool,
    /// The project root, from the top of the repository.
    pub prefix: String,
    /// The config's file name.
    pub config: String,
    /// The text of each file that a [`Place`](crate::Place) can name.
    pub sources: BTreeMap<String, String>,
    /// For each class, the limit on each measure.
    pub limits: BTreeMap<String, BTreeMap<String, Bounds>>,
    /// What to say of this machine, such as that git is absent. It is no part of the report.
    pub notices: Vec<String>,
}

/// How many models have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// All that were checked.
    pub models: usize,
    /// Those with [`Status::Pass`].
    pub pass: usize,
    /// Those with [`Status::Fail`].
    pub fail: usize,
    /// Those with [`Status::Waived`].
    pub waived: usize,
}

/// The verdict on one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// From the project root, with `/`.
    pub path: String,
    /// The class whose rules it was held to.
    pub class: Option<String>,
    /// The path of the model that it lies on, if it is a layer.
    pub host: Option<String>,
    /// The verdict.
    pub status: Status,
    /// The hash of the model and of the files that it needs. Absent if the file could not be opened.
    pub blake3: Option<String>,
    /// How each stage went.
    pub stages: BTreeMap<Stage, StageStatus>,
    /// Each measure that was taken, by name.
    #[serde(serialize_with = "number::map")]
    pub measures: BTreeMap<String, f64>,
    /// With `--marks`, the budget of its class.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<BTreeMap<String, Limits>>,
    /// The bodies that get through, if the clearance stage ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<Vec<String>>,
    /// Its faults, in the order of the stages.
    pub findings: Vec<Finding>,
}

/// The limits on one measure.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number::optional")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number::optional")]
    pub warn: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number::optional")]
    pub max: Option<f64>,
}

/// The verdict on a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It has no error. It may have warnings.
    Pass,
    /// It has errors, and a waiver or the baseline excuses each.
    Waived,
    /// It has an error that nothing excuses.
    Fail,
}

/// How one stage went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StageStatus {
    /// It found no error.
    Pass,
    /// Each error that it found is excused.
    Waived,
    /// It found an error that nothing excuses.
    Fail,
    /// The class does not ask for it.
    Off,
    /// It could not run.
    NotRun,
}

impl Report {
    pub(crate) const VERSION: u32 = 1;

    /// Whether the gate lets it through: no model fails, and no rule over the whole project.
    pub fn passed(&self) -> bool {
        self.summary.fail == 0 && !self.findings.iter().any(Finding::fails)
    }

    pub(crate) fn model(&self, path: &str) -> Option<&ModelReport> {
        let index = self.models.binary_search_by(|model| model.path.as_str().cmp(path)).ok()?;
        Some(&self.models[index])
    }
}

impl Summary {
    #[doc(hidden)]
    pub fn of<'a>(models: impl IntoIterator<Item = &'a ModelReport>) -> Self {
        let mut summary = Self::default();
        for model in models {
            summary.models += 1;
            match model.status {
                Status::Pass => summary.pass += 1,
                Status::Waived => summary.waived += 1,
                Status::Fail => summary.fail += 1,
            }
        }
        summary
    }
}

impl Status {
    pub(crate) fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut status = Self::Pass;
        for finding in findings {
            if finding.fails() {
                return Self::Fail;
            }
            if finding.severity == Severity::Error {
                status = Self::Waived;
            }
        }
        status
    }
}
