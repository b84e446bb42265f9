use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use crate::bounds::Bounds;
use crate::bvh::Bvh;
use crate::mesh::Mesh;
use crate::surface::Surface;
use crate::triangle::{self, Triangle};

/// A BVH costs about this many comparisons of boxes for each triangle. A piece gets one when scans have cost as much.
const BVH_COST: usize = 128;
/// A piece this small keeps no BVH.
const FEW_TRIANGLES: usize = 16;
/// Members are boxed this many at a time. Exporters write neighbours together, so the boxes are mostly tight.
const RUN: usize = 8;

/// The triangles of one mesh that are joined through shared positions.
#[derive(Debug)]
pub struct Piece {
    mesh: Arc<Mesh>,
    members: Vec<u32>,
    bounds: Bounds,
    /// Of each [`RUN`] members.
    runs: Vec<Bounds>,
    surface: OnceLock<Box<Surface>>,
    /// The comparisons of boxes that scans of it have made.
    scan_cost: AtomicUsize,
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
        let around =
            |run: &[u32]| Bounds::around(run.iter().map(|&index| triangle::bounds(&mesh.triangle(index as usize))));
        let runs: Vec<Bounds> = members.chunks(RUN).map(around).collect();
        let bounds = Bounds::around(runs.iter().copied());
        Self { mesh: Arc::clone(mesh), members, bounds, runs, surface: OnceLock::new(), scan_cost: AtomicUsize::new(0) }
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

    fn is_within(&self, other: &Self, gap: f64) -> bool {
        let (small, large) = if self.members.len() <= other.members.len() { (self, other) } else { (other, self) };
        if let Some(is_within) = large.scan_for(small, gap) {
            return is_within;
        }
        if small.members.len() <= FEW_TRIANGLES {
            return small.triangles().collect::<Surface>().is_within(large.surface(), gap);
        }
        small.surface().is_within(large.surface(), gap)
    }

    /// Whether another piece comes within `gap`, found run by run. Most pieces meet a few others in a few triangles,
    /// and need no BVH for that. `None` once this piece has been scanned enough to repay one.
    fn scan_for(&self, other: &Self, gap: f64) -> Option<bool> {
        if !self.charge_scan(self.runs.len()) {
            return None;
        }
        let other_reach = other.bounds.grown(gap);
        let near_runs: Vec<usize> = (0..self.runs.len()).filter(|&run| self.runs[run].overlaps(&other_reach)).collect();
        if near_runs.is_empty() {
            return Some(false);
        }
        let own_reach = Bounds::around(near_runs.iter().map(|&run| self.runs[run])).grown(gap);

        let mut own = Vec::with_capacity(RUN);
        let mut theirs = Vec::with_capacity(RUN);
        for other_run in (0..other.runs.len()).filter(|&run| other.runs[run].overlaps(&own_reach)) {
            theirs.clear();
            other.add_run(other_run, &own_reach, &mut theirs);
            let reach = Bounds::around(theirs.iter().map(|one| one.bounds)).grown(gap);
            let mut cost = near_runs.len();
            for &run in near_runs.iter().filter(|&&run| self.runs[run].overlaps(&reach)) {
                own.clear();
                self.add_run(run, &reach, &mut own);
                if any_pair_within(&own, &theirs, gap) {
                    self.charge_scan(cost);
                    return Some(true);
                }
                cost += RUN + own.len() * theirs.len();
            }
            if !self.charge_scan(cost) {
                return None;
            }
        }
        Some(false)
    }

    /// Whether scanning is still cheaper than a BVH.
    fn charge_scan(&self, cost: usize) -> bool {
        self.members.len() <= FEW_TRIANGLES
            || self.scan_cost.fetch_add(cost, Ordering::Relaxed) + cost < BVH_COST * self.members.len()
    }

    /// Adds the triangles of one run that reach a region.
    #[inline]
    fn add_run(&self, run: usize, region: &Bounds, found: &mut Vec<Bounded>) {
        // Slices, or else each push makes the compiler read them again.
        let (triangles, positions) = (&self.mesh.triangles[..], &self.mesh.positions[..]);
        for &index in self.members[run * RUN..].iter().take(RUN) {
            let triangle = triangles[index as usize].map(|vertex| positions[vertex as usize]);
            let bounds = triangle::bounds(&triangle);
            if bounds.overlaps(region) {
                found.push(Bounded { index, triangle, bounds });
            }
        }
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
        for (run, bounds) in self.runs.iter().enumerate() {
            if bounds.overlaps(region) {
                self.add_run(run, region, &mut found);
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
            && triangle::are_within(&self.triangle, &other.triangle, limit)
    }
}

fn any_pair_within(first: &[Bounded], second: &[Bounded], gap: f64) -> bool {
    first.iter().any(|a| second.iter().any(|b| a.is_within(b, gap)))
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, dvec3};

    use super::*;
    use crate::shapes;

    #[test]
    fn a_piece_that_is_scanned_often_gets_a_bvh_and_answers_as_before() {
        let piece = |mesh| Piece::split(&Arc::new(mesh)).next().unwrap();
        let ball = piece(shapes::sphere(1.0, 24));
        let ball_at = |x| piece(shapes::sphere(1.0, 12).transformed(&DMat4::from_translation(dvec3(x, x, 0.0))));
        let cube_at = |x| piece(shapes::cuboid(dvec3(x, x, 0.0), DVec3::splat(0.2)));
        let (touching, clear) = ([ball_at(1.3), cube_at(0.7)], [ball_at(1.5), cube_at(0.9)]);
        for round in 0..400 {
            assert!(touching.iter().all(|other| ball.is_within(other, 0.01)), "round {round}");
            assert!(!clear.iter().any(|other| ball.is_within(other, 0.01)), "round {round}");
            assert!(round > 0 || ball.surface.get().is_none());
        }
        assert!(ball.surface.get().is_some());
    }
}
