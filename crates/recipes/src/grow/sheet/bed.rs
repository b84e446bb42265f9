//! What the sheet lies on: the host, and the edges of the tiles beside it.

use geometry::{Bounds, DVec3, Mesh, Surface, dvec3, triangle};
use model::write::Vertices;

use super::isosurface;
use crate::grow::carve::keep_faces;
use crate::grow::options::Form;
use crate::grow::terrain::{Spot, Terrain};

/// The lattice's step on a wall. Mortar joints are about this wide.
const CELL_M: f64 = 0.034;
/// These bound the number of cells on a large host.
const MAX_CELLS_OVER_AREA: f64 = 50_000.0;
const MAX_CELLS_ACROSS: f64 = 400.0;

pub(super) struct Bed<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) surface: Surface,
    /// The step of the lattice on which the sheet is meshed.
    pub(super) cell: f64,
    /// Of the plain sheet. Twice it is over the diagonal of a cube's side, so that the lattice finds no way through.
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
        limits.min.y = terrain.ground;
        for &axis in edge_axes {
            limits.min[axis] = bounds.min[axis] - overlap;
            limits.max[axis] = bounds.max[axis] + overlap;
        }
        if matches!(terrain.form, Form::Wall | Form::Doorway) {
            limits.max.y = bounds.max.y;
        }
        // The side in the rock is never seen.
        match terrain.form {
            Form::Wall => limits.min.z = bounds.min.z + 0.1 * size.z,
            Form::Floor => limits.min.y = bounds.min.y + 0.1 * size.y,
            Form::Ceiling => limits.max.y = bounds.max.y - 0.1 * size.y,
            Form::Thing | Form::Doorway => {}
        }

        let area: f64 = terrain.surface.triangles().iter().map(triangle::area).sum();
        let cell =
            (CELL_M * terrain.scale).max((area / MAX_CELLS_OVER_AREA).sqrt()).max(size.length() / MAX_CELLS_ACROSS);
        let surface = with_neighbours(terrain, tiled_axes, &limits.grown(4.0 * cell));
        Self { terrain, surface, cell, thickness: 0.72 * cell, overlap, tiled_axes, limits }
    }

    /// The surface on which a field is zero, without the parts that line the inside of the host.
    pub(super) fn mesh(&self, field: &dyn Fn(DVec3) -> f64, sites: &[Spot]) -> Result<Mesh, String> {
        const SAMPLES: usize = 24;
        let all = Vertices::from(isosurface::mesh(field, self.cell, sites, &self.limits)?);
        let mut is_kept = vec![false; all.mesh.triangles.len()];
        for patch in all.mesh.connected_triangles() {
            let faces =
                patch.iter().step_by(patch.len().div_ceil(SAMPLES)).map(|&face| all.mesh.triangle(face as usize));
            let mut spots = faces.map(|one| Spot { at: one[0], normal: triangle::normal(&one).normalize_or(DVec3::Y) });
            if spots.any(|spot| self.is_seen(&spot)) {
                for face in patch {
                    is_kept[face as usize] = true;
                }
            }
        }
        // A room that faces inward is seen from inside alone.
        let is_indoors = !sites.iter().any(|site| self.is_seen(&Spot { at: site.lifted(self.thickness), ..*site }));
        Ok(keep_faces(&all, |face| is_indoors || is_kept[face]).mesh)
    }

    /// Whether an eye outside the host can see a spot.
    pub(super) fn is_seen(&self, spot: &Spot) -> bool {
        const RAYS: u32 = 9;
        (0..RAYS).any(|ray| {
            let way = (spot.normal + spot.towards(f64::from(ray) * 2.4) * 0.35 * f64::from(ray)).normalize();
            self.terrain.leads_out(spot.at, way) && self.surface.cast(spot.at, way, f64::INFINITY).is_none()
        })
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
