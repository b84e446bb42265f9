use serde::{Deserialize, Serialize};

/// One step of the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// The file can be read, and keeps to its format.
    Ingest,
    /// Limits on measures.
    Budget,
    /// No piece hangs in the air.
    Floating,
    /// Where the model lies, from its origin and its host.
    Origin,
    /// A layer leaves its host alone.
    Stain,
    /// No edge is cut out by alpha.
    CutEdge,
    /// The bytes are the ones in the lock.
    Determinism,
    /// Which bodies get past.
    Clearance,
    /// House rules that are not numbers.
    Standard,
    /// The skeleton is the class's, and has its sockets.
    Rig,
    /// Each clip plays as a game needs it to.
    Clips,
    /// A team's own rules.
    Custom,
}

impl Stage {
    /// Every stage, in the order of a report.
    pub const ALL: &[Self] = &[
        Self::Ingest,
        Self::Budget,
        Self::Floating,
        Self::Origin,
        Self::Stain,
        Self::CutEdge,
        Self::Determinism,
        Self::Clearance,
        Self::Standard,
        Self::Rig,
        Self::Clips,
        Self::Custom,
    ];

    /// As the config and the report spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ingest => "ingest",
            Self::Budget => "budget",
            Self::Floating => "floating",
            Self::Origin => "origin",
            Self::Stain => "stain",
            Self::CutEdge => "cut_edge",
            Self::Determinism => "determinism",
            Self::Clearance => "clearance",
            Self::Standard => "standard",
            Self::Rig => "rig",
            Self::Clips => "clips",
            Self::Custom => "custom",
        }
    }
}
