use std::sync::{Arc, OnceLock};

use glam::DVec3;

use crate::{Bounds, Mesh, Surface, Triangle, triangle};

/// The triangles of one mesh that are joined through shared positions.
#[derive(Debug)]
pub struct Piece {
    mesh: Arc<Mesh>,
    members: Vec<u32>,
    bounds: Bounds,
    surface: OnceLock<Box<Surface>>,
}

impl Piece {
    pub fn split(mesh: &Arc<Mesh>) -> impl Iterator<Item = Self> {
        mesh.connected_triangles().into_iter().map(|members| {
            let bounds = Bounds::around(members.iter().map(|&index| triangle::bounds(&mesh.triangle(index as usize))));
            Self { mesh: Arc::clone(mesh), members, bounds, surface: OnceLock::new() }
        })
    }

    /// Its triangles' indices in the mesh, ascending. There is at least one.
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> + '_ {
        self.members.iter().map(|&index| self.mesh.triangle(index as usize))
    }

    pub fn area(&self) -> f64 {
        self.triangles().map(|one| triangle::area(&one)).sum()
    }

    /// Built on first use.
    pub fn surface(&self) -> &Surface {
        self.surface.get_or_init(|| Box::new(self.triangles().collect()))
    }

    /// Whether all of the piece is `inside`. An open container has no sharp boundary, so one corner cannot tell: a
    /// cloth draped over a plank winds round its upper half only. A large piece is judged by a spread of its corners.
    pub fn lies(&self, inside: impl Fn(DVec3) -> bool) -> bool {
        const MOST_TRIANGLES: usize = 64;
        let sample = self.members.iter().step_by(self.members.len().div_ceil(MOST_TRIANGLES));
        let mut corners: Vec<u32> = sample.flat_map(|&index| self.mesh.triangles[index as usize]).collect();
        corners.sort_unstable();
        corners.dedup();
        corners.into_iter().all(|corner| inside(self.mesh.positions[corner as usize]))
    }

    pub fn lies_inside(&self, other: &Self) -> bool {
        other.bounds.contains(self.bounds.min)
            && other.bounds.contains(self.bounds.max)
            && self.lies(|point| other.surface().encloses(point))
    }

    /// Whether the surfaces come within `gap`, or one piece lies inside the other.
    pub fn touches(&self, other: &Self, gap: f64) -> bool {
        self.bounds.distance_squared(&other.bounds) <= gap * gap
            && (self.surface().is_within(other.surface(), gap) || self.lies_inside(other) || other.lies_inside(self))
    }
}
