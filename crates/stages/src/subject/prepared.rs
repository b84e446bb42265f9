use std::sync::OnceLock;

use geometry::contact::Assembly;
use geometry::{Piece, Surface};
use model::{Model, Part};

/// A piece this small across is a point. Exporters write a scale of zero as 0 or as a millionth.
const POINT_SIZE_M: f64 = 1e-5;

/// A model with its pieces. A host's is shared by all of its layers.
#[derive(Debug)]
pub struct Prepared {
    pub model: Model,
    /// The size of the model's file and of those that it names.
    pub file_bytes: u64,
    pieces: OnceLock<Pieces>,
    coarser_lods: OnceLock<Surface>,
}

/// Of the near geometry.
#[derive(Debug)]
struct Pieces {
    assembly: Assembly,
    /// The index of the part that each piece is in.
    parts: Vec<usize>,
}

impl Prepared {
    pub fn new(model: Model, file_bytes: u64) -> Self {
        Self { model, file_bytes, pieces: OnceLock::new(), coarser_lods: OnceLock::new() }
    }

    fn pieces(&self) -> &Pieces {
        self.pieces.get_or_init(|| {
            let (mut pieces, mut parts) = (Vec::new(), Vec::new());
            for (index, part) in self.model.parts.iter().enumerate() {
                if self.model.is_near(part) {
                    pieces.extend(Piece::split(&part.mesh));
                    parts.resize(pieces.len(), index);
                }
            }
            Pieces { assembly: Assembly::new(pieces), parts }
        })
    }

    pub(crate) fn assembly(&self) -> &Assembly {
        &self.pieces().assembly
    }

    pub(crate) fn part_of(&self, piece: usize) -> &Part {
        &self.model.parts[self.part_index(piece)]
    }

    pub(crate) fn part_index(&self, piece: usize) -> usize {
        self.pieces().parts[piece]
    }

    /// Whether a scale of zero has left nothing of a piece to see. That is how a clip hides a thing until it is needed.
    pub(crate) fn is_collapsed(&self, index: usize) -> bool {
        let piece = &self.assembly().pieces()[index];
        let is_flattened = self.part_of(index).transform.determinant() == 0.0;
        piece.bounds().size().length() < POINT_SIZE_M || (is_flattened && piece.area() < POINT_SIZE_M * POINT_SIZE_M)
    }

    /// The drawn triangles that are not near.
    pub(crate) fn coarser_lods(&self) -> &Surface {
        self.coarser_lods.get_or_init(|| {
            let parts = self.model.drawn().filter(|part| !self.model.is_near(part));
            parts.flat_map(|part| part.mesh.iter()).collect()
        })
    }
}

/// Another model that a class's rules name, such as a skeleton.
#[derive(Clone, Copy, Debug)]
pub struct Dependency<'a> {
    pub path: &'a str,
    /// The error says why it cannot be read.
    pub model: Result<&'a Prepared, &'a str>,
}
