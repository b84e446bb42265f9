//! A model under judgement, and what is derived from it on first use.

use std::cell::OnceCell;
use std::sync::OnceLock;

use geometry::contact::Assembly;
use geometry::edges::Edges;
use geometry::{Bounds, Piece};
use model::{Model, Part};

use crate::clearance::{Room, Sight};
use crate::floating::Hold;
use crate::{Case, Finding, Mark};

/// A model with its pieces. A host's is shared by all of its layers.
#[derive(Debug)]
pub struct Prepared {
    pub model: Model,
    /// The size of the model's file and of those that it names.
    pub file_bytes: u64,
    /// The pieces of the near geometry, and the index of the part that each is in.
    pieces: OnceLock<(Assembly, Vec<usize>)>,
}

impl Prepared {
    pub fn new(model: Model, file_bytes: u64) -> Self {
        Self { model, file_bytes, pieces: OnceLock::new() }
    }

    fn pieces(&self) -> &(Assembly, Vec<usize>) {
        self.pieces.get_or_init(|| {
            let parts = self.model.parts.iter().enumerate().filter(|(_, part)| self.model.is_near(part));
            let (pieces, owners) =
                parts.flat_map(|(index, part)| Piece::split(&part.mesh).map(move |piece| (piece, index))).unzip();
            (Assembly::new(pieces), owners)
        })
    }

    pub(crate) fn assembly(&self) -> &Assembly {
        &self.pieces().0
    }

    pub(crate) fn part_of(&self, piece: usize) -> &Part {
        &self.model.parts[self.pieces().1[piece]]
    }
}

/// Why a rule could not run. `None` where ingest has reported the cause already.
pub(crate) type Unknown = Option<String>;

pub(crate) struct Subject<'a> {
    pub(crate) case: &'a Case<'a>,
    pub(crate) model: &'a Model,
    pub(crate) hold: OnceCell<Hold>,
    pub(crate) room: OnceCell<Result<Room, Unknown>>,
    pub(crate) sight: OnceCell<Result<Sight, Unknown>>,
    edges: OnceCell<Vec<Edges>>,
    bounds: OnceCell<Bounds>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(case: &'a Case<'a>) -> Self {
        let (hold, room, sight, edges, bounds) = Default::default();
        Self { case, model: &case.prepared.model, hold, room, sight, edges, bounds }
    }

    /// Of the near geometry.
    pub(crate) fn bounds(&self) -> Bounds {
        *self.bounds.get_or_init(|| self.model.bounds())
    }

    /// `None` if the class names no host.
    pub(crate) fn host(&self) -> Result<Option<&'a Prepared>, Unknown> {
        if self.case.host_is_missing { Err(None) } else { Ok(self.case.host) }
    }

    /// Each near part with its edges.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (&'a Part, &Edges)> {
        self.model.near().zip(self.edges.get_or_init(|| self.model.near().map(|part| Edges::of(&part.mesh)).collect()))
    }

    /// Adds a mark, if the caller will draw it.
    pub(crate) fn mark(&self, mut finding: Finding, mark: impl FnOnce() -> Mark) -> Finding {
        finding.marks.extend(self.case.wants_marks.then(mark));
        finding
    }
}
