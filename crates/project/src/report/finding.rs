//! One fault, as a report has it.

use serde::{Deserialize, Serialize, Serializer};
use stages::units::{Unit, exceeds};
use stages::{Repair, Safety, Severity, Worse};

use super::number;
use crate::error::Place;

/// One fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's name, as in `budget/triangles`.
    pub rule: String,
    /// The rule's severity, after the config.
    pub severity: Severity,
    /// Whether a waiver or the baseline excuses it.
    pub waived: bool,
    /// What is wrong.
    pub message: String,
    /// How to fix it.
    pub help: String,
    /// The figure that broke the limit. Lengths are in metres.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number::optional")]
    pub measured: Option<f64>,
    /// The limit that it broke.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number::optional")]
    pub limit: Option<f64>,
    /// How many faults it stands for.
    pub count: usize,
    /// The name of the node that has the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// A JSON pointer into a glTF model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// In metres, in world space, with +Y up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// The name of the clip that has the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clip: Option<String>,
    /// The moment in that clip, in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "number::optional")]
    pub time_s: Option<f64>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<PieceGroup>,
    /// Set if `pipeline fix` can repair it.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Safety>,
    /// With `--marks`, the kind of repair that it needs, for an add-on to make in the source.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<Repair>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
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
    /// A waiver excuses it, and not only the baseline.
    #[serde(skip)]
    pub(crate) has_waiver: bool,
    /// The unit of `measured`, for waivers and the baseline.
    #[serde(skip)]
    pub(crate) unit: Unit,
    #[serde(skip)]
    pub(crate) worse: Worse,
    /// Tells it from others with its fingerprint, as the name of a missing file does.
    #[serde(skip)]
    pub(crate) detail: Option<String>,
}

pub use stages::PieceGroup;

/// Where a fault is, in world space.
#[doc(hidden)]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Marks {
    #[serde(serialize_with = "on_one_line")]
    pub triangles: Vec<[[f64; 3]; 3]>,
    #[serde(serialize_with = "on_one_line")]
    pub segments: Vec<[[f64; 3]; 2]>,
}

/// A line for each number would be five times as long.
fn on_one_line<S: Serializer>(value: &impl Serialize, out: S) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(value).map_err(serde::ser::Error::custom)?.serialize(out)
}

impl Finding {
    /// Whether it is an error that nothing excuses.
    pub fn fails(&self) -> bool {
        self.severity == Severity::Error && !self.waived
    }

    /// Whether it is further from its limit than `value` is. One that measures nothing goes by its count.
    pub(crate) fn is_worse_than(&self, value: f64) -> bool {
        match (self.measured, self.worse) {
            (Some(measured), Worse::Less) => exceeds(value, measured),
            (Some(measured), Worse::More) => exceeds(measured, value),
            (None, _) => exceeds(self.count as f64, value),
        }
    }
}
