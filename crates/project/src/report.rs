//! The result of a check. It serializes to the JSON report.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use stages::budget::Bounds;
use stages::units::exceeds;
use stages::{Severity, Stage};

use crate::shard::ShardFacts;
use crate::since::Comparison;

/// The verdict on every model that was checked. It holds no times and no absolute paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// Of the report's format.
    pub version: u32,
    pub summary: Summary,
    /// Those of no one model, such as a class's total or an unused waiver.
    pub findings: Vec<Finding>,
    /// Sorted by path.
    pub models: Vec<ModelReport>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Comparison>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shard: Option<ShardFacts>,
    #[doc(hidden)]
    #[serde(skip)]
    pub context: Context,
}

/// What an output format needs beyond the report itself.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub has_rules: bool,
    /// The project root, from the top of the repository.
    pub prefix: String,
    /// The config's file name.
    pub config: String,
    /// The text of each file that a [`Place`] can name.
    pub sources: BTreeMap<String, String>,
    /// For each class, the limit on each measure.
    pub limits: BTreeMap<String, BTreeMap<String, Bounds>>,
}

/// How many models have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    pub models: usize,
    pub pass: usize,
    pub fail: usize,
    pub waived: usize,
}

/// The verdict on one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// From the project root, with `/`.
    pub path: String,
    pub class: Option<String>,
    pub host: Option<String>,
    pub status: Status,
    /// Absent if the file could not be opened.
    pub blake3: Option<String>,
    pub stages: BTreeMap<Stage, StageStatus>,
    #[serde(serialize_with = "numbers")]
    pub measures: BTreeMap<String, f64>,
    /// The bodies that get through, if the clearance stage ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<Vec<String>>,
    pub findings: Vec<Finding>,
}

/// `Fail` with any error that is not waived, else `Waived` with any that is, else `Pass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Pass,
    Waived,
    Fail,
}

/// How one stage went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StageStatus {
    Pass,
    Waived,
    Fail,
    /// The class does not ask for it.
    Off,
    /// It could not run.
    NotRun,
}

/// One fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// By a waiver or the baseline.
    pub waived: bool,
    pub message: String,
    /// How to fix it.
    pub help: String,
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number")]
    pub measured: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number")]
    pub limit: Option<f64>,
    /// How many faults it stands for.
    pub count: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// A JSON pointer into the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// In metres, in world space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// The TOML that asks for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_at: Option<Place>,
    /// Why it is waived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// For a finding of no one model, the files that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The same for the same fault in a new export.
    pub fingerprint: String,
}

/// A stretch of one line of a text file. Lines and columns count characters, from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub length: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.file.starts_with("--set ") {
            out.write_str(&self.file)
        } else {
            write!(out, "{}:{}", self.file, self.line)
        }
    }
}

impl Report {
    pub(crate) const VERSION: u32 = 1;

    /// Whether the gate lets it through: no model fails, and no rule over the whole project.
    pub fn passed(&self) -> bool {
        self.summary.fail == 0 && !self.findings.iter().any(Finding::fails)
    }
}

impl Summary {
    #[doc(hidden)]
    pub fn of<'a>(models: impl IntoIterator<Item = &'a ModelReport>) -> Self {
        let mut summary = Self::default();
        for model in models {
            summary.models += 1;
            *match model.status {
                Status::Pass => &mut summary.pass,
                Status::Waived => &mut summary.waived,
                Status::Fail => &mut summary.fail,
            } += 1;
        }
        summary
    }
}

impl Status {
    pub(crate) fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
        errors.map(|error| if error.waived { Self::Waived } else { Self::Fail }).max().unwrap_or(Self::Pass)
    }
}

impl Finding {
    /// Whether it is an error that nothing excuses.
    pub fn fails(&self) -> bool {
        self.severity == Severity::Error && !self.waived
    }

    /// Further from its limit than `value` is. One that measures nothing goes by its count.
    pub(crate) fn is_worse_than(&self, value: f64) -> bool {
        match self.measured {
            Some(measured) if self.limit.is_some_and(|limit| measured < limit) => exceeds(value, measured),
            measured => exceeds(measured.unwrap_or(self.count as f64), value),
        }
    }
}

/// Written as `2312`, not `2312.0`.
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < 9e15 {
            out.serialize_i64(self.0 as i64)
        } else {
            out.serialize_f64(self.0)
        }
    }
}

fn number<S: Serializer>(value: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    value.map(Number).serialize(out)
}

pub(crate) fn numbers<S: Serializer>(values: &BTreeMap<String, f64>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(values.iter().map(|(name, value)| (name, Number(*value))))
}
