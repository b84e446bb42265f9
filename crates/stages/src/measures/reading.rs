use geometry::{DVec3, Mark};

use crate::core::Target;
use crate::subject::Subject;

/// A measure's value, and what helps an artist to find its cause.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub(crate) value: f64,
    /// Ends the message of a finding.
    pub(crate) detail: Option<String>,
    pub(crate) node: Option<usize>,
    pub(crate) position: Option<DVec3>,
    /// Empty unless the subject wants marks.
    pub(crate) marks: Vec<Mark>,
    /// All that was counted, for a repair to change.
    pub(crate) targets: Vec<Target>,
}

impl From<f64> for Reading {
    fn from(value: f64) -> Self {
        Self { value, ..Self::default() }
    }
}

impl Reading {
    pub(super) fn of(count: usize) -> Self {
        Self::from(count as f64)
    }

    pub(super) fn noting(self, detail: String) -> Self {
        Self { detail: Some(detail), ..self }
    }

    pub(super) fn on_node(self, node: usize) -> Self {
        Self { node: Some(node), ..self }
    }

    pub(super) fn at(self, position: DVec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Adds a mark, if the caller will draw it.
    pub(super) fn marking(mut self, subject: &Subject, mark: impl FnOnce() -> Mark) -> Self {
        if subject.wants_marks {
            self.marks.push(mark());
        }
        self
    }
}
