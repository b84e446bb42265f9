/// Why a rule could not run, or a measure could not be taken.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Skipped {
    /// Ingest has a finding for the cause, such as a missing texture.
    AlreadyReported,
    Because(String),
}

impl Skipped {
    pub(crate) fn because(cause: impl Into<String>) -> Self {
        Self::Because(cause.into())
    }
}

impl From<String> for Skipped {
    fn from(cause: String) -> Self {
        Self::Because(cause)
    }
}
