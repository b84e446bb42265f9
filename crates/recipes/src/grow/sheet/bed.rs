//! What the sheet lies on: the host, and the edges of the tiles beside it.

use geometry::{Bounds, DVec3, Surface, dvec3, triangle};

use crate::grow::options::Form;
use crate::grow::terrain::Terrain;

/// The lattice's step on a wall. Mortar joints are about this wide.
const CELL_M: f64 = 0.028;
/// These bound the number of cells on a large host.
const MAX_CELLS_OVER_AREA: f64 = 90_000.0;
const MAX_CELLS_ACROSS: f64 = 400.0;

pub(super) struct Bed<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) surface: Surface,
    /// The step of the lattice on which the sheet is meshed.
    pub(super) cell: f64,
    /// Of the plain sheet. It is over half a cell, so that no board is thin enough to slip between two nodes.
    pub(super) thickness: f64,
    /// How far the sheet may run on to the next tile.
    pub(super) overlap: f64,
    /// The axes along which the host repeats.
    tiled_axes: &'static [usize],
    /// Nothing grows outside this.
    pub(super) limits: Bounds,
}

impl<'a> Bed<'a> {
    /// `overlap_m` is for a host that is as wide as the game's square. Any other has no tile beside it.
    pub(super) fn new(terrain: &'a Terrain, overlap_m: f64) -> Self {
        let (bounds, size) = (terrain.bounds, terrain.bounds.size());
        let edge_axes: &[usize] = match terrain.form {
            Form::Thing => &[],
            Form::Wall | Form::Doorway => &[0],
            Form::Floor | Form::Ceiling => &[0, 2],
        };
        let fills_square = edge_axes.iter().all(|&axis| (size[axis] / terrain.square - 1.0).abs() < 0.02);
        let tiled_axes = if fills_square && terrain.form != Form::Doorway { edge_axes } else { &[] };
        let overlap = if tiled_axes.is_empty() { 0.0 } else { overlap_m };

        let mut limits = bounds.grown(10.0 * size.length());
        limits.min.y = if terrain.form == Form::Floor { bounds.min.y } else { terrain.ground };
        for &axis in edge_axes {
            limits.min[axis] = bounds.min[axis] - overlap;
            limits.max[axis] = bounds.max[axis] + overlap;
        }
        if matches!(terrain.form, Form::Wall | Form::Doorway) {
            limits.max.y = bounds.max.y;
        }

        let area: f64 = terrain.surface.triangles().iter().map(triangle::area).sum();
        let cell = (CELL_M * terrain.scale).max((area / MAX_CELLS_OVER_AREA).sqrt()).max(size.length() / MAX_CELLS_ACROSS);
        let surface = with_neighbours(terrain, tiled_axes, &limits.grown(4.0 * cell));
        Self { terrain, surface, cell, thickness: 0.66 * cell, overlap, tiled_axes, limits }
    }

    /// The nearest point of the bed, if it is less than `limit` away.
    pub(super) fn nearest(&self, at: DVec3, limit: f64) -> Option<DVec3> {
        self.surface.closest_point(at, limit).map(|(_, point)| point)
    }

    /// No more than `limit`.
    pub(super) fn distance(&self, at: DVec3, limit: f64) -> f64 {
        self.nearest(at, limit).map_or(limit, |point| point.distance(at))
    }

    /// How far a point is past the edge of the host's own tile. It is negative inside, and very much so if there is
    /// no such edge.
    pub(super) fn past_edge(&self, at: DVec3) -> f64 {
        let bounds = self.terrain.bounds;
        let past = |&axis: &usize| (bounds.min[axis] - at[axis]).max(at[axis] - bounds.max[axis]);
        self.tiled_axes.iter().map(past).fold(f64::MIN, f64::max)
    }

    /// A place along the edge of the tile. It is the same on both tiles that meet there, however they are turned.
    pub(super) fn along_edge(&self, at: DVec3) -> f64 {
        if self.terrain.form == Form::Wall {
            return at.y;
        }
        let from_middle = (at - self.terrain.bounds.center()).abs();
        from_middle.x.min(from_middle.z)
    }
}

/// The host, and what its copies on the tiles around it have in a region.
fn with_neighbours(terrain: &Terrain, axes: &[usize], region: &Bounds) -> Surface {
    let steps = |axis: usize| if axes.contains(&axis) { -1..=1 } else { 0..=0 };
    let mut triangles = Vec::new();
    for column in steps(0) {
        for row in steps(2) {
            let shift = dvec3(column.into(), 0.0, row.into()) * terrain.square;
            for one in terrain.surface.triangles() {
                let moved = one.map(|corner| corner + shift);
                if triangle::bounds(&moved).overlaps(region) {
                    triangles.push(moved);
                }
            }
        }
    }
    triangles.into_iter().collect()
}
