//! The sheet and its swellings at one value, as one dense mesh.

use geometry::{Bounds, DVec3, Mesh, triangle};
use model::write::Vertices;

use super::bed::Bed;
use super::graph::{Graph, cut};
use super::spread::Spread;
use super::swellings::{Swelling, melt};
use super::textures::Tints;
use crate::grow::carve::keep_faces;
use crate::grow::terrain::Spot;
use crate::noise::{blend, ramp, solid};

/// The share of the host that is covered at a value of 1. The rest is holes.
const FULL_COVER: f64 = 0.92;
/// On a wall, the sheet rises from its front to its full thickness over this distance.
const LIP_M: f64 = 0.05;
/// And it is dark for this far.
const RIM_M: f64 = 0.11;
/// A patch of fewer cells than this is left out.
const MIN_PATCH_CELLS: f64 = 7.0;
/// A hole of fewer is filled, since it would be simplified to a triangle.
const MIN_HOLE_CELLS: usize = 14;

pub(super) struct Flesh<'a> {
    pub(super) bed: &'a Bed<'a>,
    pub(super) spread: &'a Spread,
    pub(super) swellings: &'a [Swelling],
    pub(super) keep_clear: &'a [Bounds],
    pub(super) value: f64,
    pub(super) seed: u64,
}

impl Flesh<'_> {
    /// How far a place is from the nearest box that must stay clear.
    fn clearance(&self, at: DVec3) -> f64 {
        let distance = |zone: &Bounds| zone.distance_squared(&Bounds::point(at)).sqrt();
        self.keep_clear.iter().map(distance).fold(f64::INFINITY, f64::min)
    }

    /// Negative inside the flesh, as it would be if the sheet covered everything.
    pub(super) fn field(&self, at: DVec3) -> f64 {
        let cell = self.bed.cell;
        let mut swollen = f64::INFINITY;
        let mut fillet = cell;
        for swelling in self.swellings {
            let Some(distance) = swelling.distance(at) else { continue };
            // Each fillet fades with its swelling, so that the field has no step.
            fillet = fillet.max(swelling.fillet * ramp(1.5, 0.5, distance / swelling.fillet));
            swollen = melt(swollen, distance, swelling.fillet.min(5.0 * cell));
        }
        if !self.keep_clear.is_empty() {
            swollen = swollen.max(3.0 * cell + 0.3 * fillet - self.clearance(at));
        }
        let sheet = self.bed.distance(at, fillet + 3.0 * cell) - self.bed.thickness;
        melt(sheet, swollen.min(1e9), fillet)
    }

    /// Positive where the sheet has come. It always reaches a little past each swelling.
    fn cover(&self, at: DVec3, front: f64) -> f64 {
        let (bed, scale) = (self.bed, self.bed.terrain.scale);
        let rough = solid(self.seed ^ 3, at / (0.12 * scale), 2);
        let mut cover = front - self.spread.turn(at);
        for swelling in self.swellings {
            if let Some(distance) = swelling.distance(at) {
                let skirt = swelling.fillet * blend(0.4, 1.1, rough) + 0.3 * bed.cell;
                cover = cover.max((skirt - distance) / scale);
            }
        }
        if bed.distance(at, 2.0 * bed.thickness) > 1.5 * bed.thickness {
            cover = cover.max(0.02);
        }
        cover.min((self.clearance(at) - bed.cell * blend(1.0, 3.0, rough)) / scale)
    }

    pub(super) fn mesh(&self, sites: &[Spot], tints: &Tints) -> Result<Vertices, String> {
        let bed = self.bed;
        let mut mesh = bed.mesh(&|at| self.field(at), sites)?;
        let front = (self.value * FULL_COVER).max(self.spread.turn_for_area(60.0 * bed.cell * bed.cell));
        let mut cover: Vec<f64> = mesh.positions.iter().map(|&at| self.cover(at, front)).collect();
        for hole in Graph::of(&mesh).regions(|vertex| cover[vertex] <= 0.0) {
            if hole.len() < MIN_HOLE_CELLS {
                for vertex in hole {
                    cover[vertex] = 1.0;
                }
            }
        }
        let first_on_front = mesh.positions.len();
        cut(&mut mesh, &cover);

        let mut starts = vec![f64::INFINITY; first_on_front];
        starts.resize(mesh.positions.len(), 0.0);
        let graph = Graph::of(&mesh);
        let inland = graph.arrivals(&mesh, starts, |_| 1.0);
        self.sculpt(&mut mesh, &graph, &inland);

        let mut flesh = Vertices::from(mesh);
        flesh.colors = self.paint(&flesh.mesh, &graph, &inland, tints);
        flesh.soft = flesh.mesh.positions.iter().map(|&at| f64::from(!self.is_firm(at))).collect();
        for at in &mut flesh.mesh.positions {
            *at = at.clamp(bed.limits.min, bed.limits.max);
        }
        Ok(without_scraps(&flesh, bed))
    }

    fn is_firm(&self, at: DVec3) -> bool {
        let is_on =
            |swelling: &Swelling| swelling.distance(at).is_some_and(|distance| distance < 0.3 * swelling.fillet);
        self.swellings.iter().any(|swelling| swelling.is_firm && is_on(swelling))
    }

    /// 1 on a sinew, and 0 away from any.
    fn on_sinew(&self, at: DVec3) -> f64 {
        let distances = self.swellings.iter().filter(|one| one.is_sinew).filter_map(|one| one.distance(at));
        ramp(self.bed.cell, 0.0, distances.fold(f64::MAX, f64::min))
    }

    /// Fills the steps between stones, raises folds where the sheet is old, and lays its front down on the host.
    fn sculpt(&self, mesh: &mut Mesh, graph: &Graph, inland: &[f64]) {
        let (bed, scale) = (self.bed, self.bed.terrain.scale);
        let normals = graph.blurred(&Vertices::smooth_normals(mesh), 5);
        let relaxed = graph.blurred(&mesh.positions, 7);
        for (vertex, at) in mesh.positions.iter_mut().enumerate() {
            let (inland, normal) = (inland[vertex] / scale, normals[vertex]);
            let Some(on_host) = bed.nearest(*at, 3.0 * bed.thickness) else { continue };
            let is_sheet = ramp(3.0, 1.3, on_host.distance(*at) / bed.thickness);
            // What runs on to the next tile is thin, so that it dips under the sheet that is there.
            let is_own = ramp(bed.overlap.max(bed.cell), -0.1 * scale, bed.past_edge(*at));
            let is_free = ramp(0.0, 0.25 * scale, self.clearance(*at));

            let filling = (relaxed[vertex] - *at).dot(normal).max(0.0) * ramp(0.0, 2.0 * LIP_M, inland);
            let folds = ramp(0.35, 0.75, solid(self.seed ^ 4, *at / (0.3 * scale), 1));
            let plumpness = 0.075 * scale * folds * ramp(LIP_M, 0.3, inland) * is_own * is_own;
            let raised = *at + normal * (filling + plumpness) * is_sheet * is_free;

            let lip = (inland / LIP_M).min(1.0);
            let height = blend(0.14, 1.0, lip * (2.0 - lip) * blend(0.3, 1.0, is_own));
            *at = on_host.lerp(raised, blend(1.0, height, is_sheet));
        }
    }

    /// A dark rim and dark hollows, bruises, and fat on what stands proud.
    fn paint(&self, mesh: &Mesh, graph: &Graph, inland: &[f64], tints: &Tints) -> Vec<DVec3> {
        let scale = self.bed.terrain.scale;
        let normals = graph.blurred(&Vertices::smooth_normals(mesh), 2);
        let relaxed = graph.blurred(&mesh.positions, 14);
        let mut colors = Vec::with_capacity(inland.len());
        for (vertex, &at) in mesh.positions.iter().enumerate() {
            let (inland, normal) = (inland[vertex] / scale, normals[vertex]);
            let bulge = (at - relaxed[vertex]).dot(normal) / self.bed.cell;
            let probe = 0.16 * scale;
            // What lies under a bulge is in its shade.
            let above = at + (normal + DVec3::Y * 0.7).normalize_or(normal) * probe;
            let openness = ramp(0.1, 0.9, self.field(above) / (0.6 * probe).min(2.3 * self.bed.cell));
            let stands_out = ramp(0.025, 0.15, self.bed.distance(at, 0.2 * scale) / scale);

            let bruised = ramp(0.48, 0.72, solid(self.seed ^ 5, at / (0.55 * scale), 2));
            let fatty = solid(self.seed ^ 6, at / (0.36 * scale), 2)
                + 0.2 * (stands_out - 0.6)
                + 0.25 * bulge.clamp(-0.5, 0.4)
                + 0.1 * normal.y;
            let mut color = tints.film.lerp(tints.flesh, stands_out.sqrt()).lerp(tints.bruise, 0.65 * bruised);
            color = color.lerp(tints.fat, ramp(0.55, 0.8, fatty) * ramp(RIM_M, 0.25, inland));
            color = color.lerp(tints.hollow, (0.8 * ramp(-0.03, -0.4, bulge)).max(0.8 * (1.0 - openness)));
            color = color.lerp(tints.fat, 0.8 * self.on_sinew(at) * ramp(-0.1, 0.4, bulge));
            colors.push(tints.rim.lerp(color, ramp(0.2 * RIM_M, RIM_M, inland)));
        }
        colors
    }
}

/// Leaves out specks, and what was pressed flat against the limits.
fn without_scraps(flesh: &Vertices, bed: &Bed) -> Vertices {
    let is_pressed = |face: usize| {
        let bounds = triangle::bounds(&flesh.mesh.triangle(face));
        bounds.max.cmple(bed.limits.min).any() || bounds.min.cmpge(bed.limits.max).any()
    };
    let flesh = keep_faces(flesh, |face| !is_pressed(face));
    let mut is_kept = vec![true; flesh.mesh.triangles.len()];
    for patch in flesh.mesh.connected_triangles() {
        let area: f64 = patch.iter().map(|&face| triangle::area(&flesh.mesh.triangle(face as usize))).sum();
        if area < MIN_PATCH_CELLS * bed.cell * bed.cell {
            for face in patch {
                is_kept[face as usize] = false;
            }
        }
    }
    keep_faces(&flesh, |face| is_kept[face])
}
