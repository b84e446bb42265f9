use glam::DVec3;

use crate::triangle::Triangle;

/// What a preview draws to show a finding.
#[derive(Clone, Debug)]
pub enum Mark {
    Triangles(Vec<Triangle>),
    /// A distance that the finding measured.
    Span(DVec3, DVec3),
    Edges(Vec<[DVec3; 2]>),
    /// Edges where something should be, as the side that a tile must match.
    Expected(Vec<[DVec3; 2]>),
    /// Texels of one of the model's textures, as rows of `width` cells that cover all of it.
    Texels {
        picture: usize,
        width: u32,
        cells: Vec<bool>,
    },
}
