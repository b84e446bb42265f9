use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use crate::bounds::Bounds;
use crate::bvh::Bvh;
use crate::mesh::Mesh;
use crate::surface::Surface;
use crate::triangle::{self, Triangle};

/// A piece this small never repays a BVH.
const FEW_TRIANGLES: usize = 16;
/// A larger one is scanned this many times before it gets one.
const MOST_SCANS: u32 = 12;
/// Up to this many pairs of triangles are compared one by one.
const MOST_PAIRS: usize = 2048;

/// The triangles of one mesh that are joined through shared positions.
#[derive(Debug)]
pub struct Piece {
    mesh: Arc<Mesh>,
    members: Vec<u32>,
    bounds: Bounds,
    surface: OnceLock<Box<Surface>>,
    scans: AtomicU32,
}

struct Bounded {
    /// In the mesh.
    index: u32,
    triangle: Triangle,
    bounds: Bounds,
}

impl Piece {
    pub fn split(mesh: &Arc<Mesh>) -> impl Iterator<Item = Self> {
        mesh.connected_triangles().into_iter().map(|members| Self::new(mesh, members))
    }

    /// `members` are triangles of the mesh, ascending. There is at least one.
    pub fn new(mesh: &Arc<Mesh>, members: Vec<u32>) -> Self {
        let bounds = Bounds::around(members.iter().map(|&index| triangle::bounds(&mesh.triangle(index as usize))));
        Self { mesh: Arc::clone(mesh), members, bounds, surface: OnceLock::new(), scans: AtomicU32::new(0) }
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

    /// The triangles that reach a region. `None` once the piece has been scanned often enough to repay a BVH.
    fn scan(&self, region: &Bounds) -> Option<Vec<Bounded>> {
        if self.members.len() > FEW_TRIANGLES
            && (self.surface.get().is_some() || self.scans.fetch_add(1, Ordering::Relaxed) >= MOST_SCANS)
        {
            return None;
        }
        Some(self.members_in(region))
    }

    /// Most pieces meet a few others in a few triangles, and need no BVH for that.
    fn is_within(&self, other: &Self, gap: f64) -> bool {
        let own = self.scan(&other.bounds.grown(gap));
        let reach = match &own {
            Some(own) => Bounds::around(own.iter().map(|one| one.bounds)),
            None => self.bounds,
        };
        if reach.is_empty() {
            return false;
        }
        let theirs = other.scan(&reach.grown(gap));
        if let (Some(own), Some(theirs)) = (&own, &theirs)
            && own.len() * theirs.len() <= MOST_PAIRS
        {
            return any_pair_within(own, theirs, gap);
        }
        let to_surface = |scanned: Vec<Bounded>| scanned.into_iter().map(|one| one.triangle).collect::<Surface>();
        let (own, theirs) = (own.map(to_surface), theirs.map(to_surface));
        let own = own.as_ref().unwrap_or_else(|| self.surface());
        let theirs = theirs.as_ref().unwrap_or_else(|| other.surface());
        own.is_within(theirs, gap)
    }

    /// A triangle of each piece, by its index in the mesh, that lie within `gap` of each other.
    pub fn contact(&self, other: &Self, gap: f64) -> Option<[u32; 2]> {
        let own = self.members_in(&other.bounds.grown(gap));
        let reach = Bounds::around(own.iter().map(|one| one.bounds));
        if reach.is_empty() {
            return None;
        }
        let theirs = other.members_in(&reach.grown(gap));
        let bvh = Bvh::new(theirs.len(), |index| theirs[index].bounds);
        let mut contact = None;
        for a in &own {
            let is_found = bvh.any_near(&a.bounds.grown(gap), |index| {
                let b = &theirs[index];
                contact = Some([a.index, b.index]);
                a.is_within(b, gap)
            });
            if is_found {
                return contact;
            }
        }
        None
    }

    fn members_in(&self, region: &Bounds) -> Vec<Bounded> {
        let mut found = Vec::new();
        for &index in &self.members {
            let triangle = self.mesh.triangle(index as usize);
            let bounds = triangle::bounds(&triangle);
            if bounds.overlaps(region) {
                found.push(Bounded { index, triangle, bounds });
            }
        }
        found
    }

    /// Whether the surfaces come within `gap`, or one piece lies inside the other.
    pub fn touches(&self, other: &Self, gap: f64) -> bool {
        self.bounds.distance_squared(&other.bounds) <= gap * gap
            && (self.is_within(other, gap) || self.lies_inside(other) || other.lies_inside(self))
    }
}

impl Bounded {
    fn is_within(&self, other: &Self, gap: f64) -> bool {
        let limit = (gap * gap).next_up();
        self.bounds.distance_squared(&other.bounds) < limit
            && triangle::closest_points(&self.triangle, &other.triangle, limit).is_some()
    }
}

fn any_pair_within(first: &[Bounded], second: &[Bounded], gap: f64) -> bool {
    first.iter().any(|a| second.iter().any(|b| a.is_within(b, gap)))
}
