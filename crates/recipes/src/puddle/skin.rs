//! Merges the points' blobs into one closed mesh, and simplifies it.

use std::collections::BTreeMap;

use geometry::cubes::{self, Node};
use geometry::{DVec3, Mesh, dvec3, triangle};
use meshoptimizer_rs::{Positions, SimplifyOptions, SimplifySettings, Workspace, simplify};

use super::spread::{Column, Point, SIDES, Spread};

/// Simplifying may always move the surface by this much.
const UNSEEN_M: f32 = 0.001;
/// To meet a budget, it may change the wet area by this share.
const MAX_CHANGE: f64 = 0.1;
/// A move up or down counts this many times over, or the thin top would sink into the ground.
const UPRIGHT: DVec3 = dvec3(1.0, 10.0, 1.0);

/// Each point is a stack of lattice nodes, from under the ground to the surface.
struct Blobs<'a> {
    spread: &'a Spread,
    /// The lattice's step along Y.
    step: f64,
}

fn beside(column: Column, side: usize) -> Column {
    (column.0 + SIDES[side].0, column.1 + SIDES[side].1)
}

impl Blobs<'_> {
    /// The wet point on one side, unless a wall or an edge comes first.
    fn neighbour(&self, point: &Point, side: usize) -> Option<&Point> {
        if point.stops[side].is_some() {
            return None;
        }
        self.spread.wet(beside(point.column, side), point.level)
    }

    fn top(&self, point: &Point) -> f64 {
        point.level + self.spread.spill.depth
    }

    /// The topmost node is pulled down onto the surface, so that level ground gives a level top.
    fn height(&self, point: &Point, layer: i32) -> f64 {
        (f64::from(layer) * self.step).min(self.top(point))
    }

    /// How far the rim leans in at a height.
    fn inset(&self, point: &Point, height: f64) -> f64 {
        let spill = &self.spread.spill;
        (height - point.level).max(0.0) * (0.6 * spill.spacing / spill.depth).min(1.5)
    }

    /// It has no limit unless the point is at the front.
    fn radius(&self, point: &Point) -> f64 {
        let is_at_front = (0..4).any(|side| point.stops[side].is_none() && self.neighbour(point, side).is_none());
        if is_at_front { self.spread.radius(point.landing, point.column) } else { f64::INFINITY }
    }

    /// They reach down to the bed of each neighbour, so that a step does not part them.
    fn layers(&self, point: &Point) -> impl Iterator<Item = i32> {
        let bed = (0..4).filter_map(|side| self.neighbour(point, side)).map(|next| next.bed).fold(point.bed, f64::min);
        let (radius, top) = (self.radius(point), (self.top(point) / self.step - 0.01).ceil() as i32);
        ((bed / self.step + 0.01).floor() as i32..=top)
            .filter(move |&layer| self.inset(point, self.height(point, layer)) < radius)
    }

    fn crossing(&self, point: &Point, inner: Node, outer: Node) -> DVec3 {
        let (height, spread) = (self.height(point, inner[1]), self.spread);
        let (at, spare) = (spread.place(point.column, height), self.radius(point) - self.inset(point, height));
        let Some(side) = SIDES.iter().position(|&side| side == (outer[0] - inner[0], outer[2] - inner[2])) else {
            if outer[1] < inner[1] {
                return at.with_y(height - 0.1 * self.step);
            }
            let above = self.height(point, outer[1]);
            let leaning = self.inset(point, above) - self.inset(point, height);
            return at.with_y(height + (above - height) * (spare / leaning.max(1e-9)).min(1.0));
        };
        let column = beside(point.column, side);
        let next = self.neighbour(point, side);
        let share = match next {
            Some(next) if self.top(next) < height - 0.02 * self.step => {
                (self.top(point) - height) / (self.top(point) - self.top(next))
            }
            // Out of sight, under the ground.
            Some(next) if height < next.bed => 0.5,
            _ => {
                let blob = next.unwrap_or(point);
                let [here, there] =
                    [point.column, column].map(|column| spread.radius(blob.landing, column) - self.inset(blob, height));
                let front = if there < 0.0 && here > there { here / (here - there) } else { 1.0 };
                match point.stops[side] {
                    Some(stop) if spare.is_finite() => front.min(stop / spread.spill.spacing),
                    Some(stop) => stop / spread.spill.spacing,
                    None => front,
                }
            }
        };
        at.lerp(spread.place(column, height), share.clamp(0.01, 0.99))
    }
}

pub(super) fn of(spread: &Spread) -> Mesh {
    let blobs = Blobs { spread, step: spread.spill.depth };
    let mut owners: BTreeMap<Node, &Point> = BTreeMap::new();
    for point in &spread.points {
        owners.extend(blobs.layers(point).map(|layer| ([point.column.0, layer, point.column.1], point)));
    }
    cubes::march(&owners.keys().copied().collect(), |inner, outer| blobs.crossing(owners[&inner], inner, outer))
}

/// No vertex moves, so none comes to hang past an edge.
pub(super) fn simplified(mesh: &Mesh, most: Option<usize>) -> Result<Mesh, String> {
    let middle = mesh.bounds().center();
    let positions: Vec<[f32; 3]> =
        mesh.positions.iter().map(|at| ((at - middle) * UPRIGHT).to_array().map(|x| x as f32)).collect();
    let reduced = |triangles: usize, target_error: f32| {
        let settings = SimplifySettings {
            target_index_count: triangles * 3,
            target_error,
            options: SimplifyOptions::ERROR_ABSOLUTE,
        };
        simplify(mesh.triangles.as_flattened(), Positions::from_packed(&positions), settings, &mut Workspace::default())
            .map(|simple| Mesh { positions: mesh.positions.clone(), triangles: simple.indices.as_chunks().0.to_vec() })
            .map_err(|error| format!("the puddle cannot be simplified: {error}"))
    };
    let unharmed = reduced(mesh.triangles.len().min(8), UNSEEN_M)?;
    let Some(most) = most.filter(|most| unharmed.triangles.len() > *most) else { return Ok(unharmed) };
    let within = reduced(most, f32::MAX)?;
    if within.triangles.len() > most || (wet_area(&within) / wet_area(mesh) - 1.0).abs() > MAX_CHANGE {
        return Err(format!("the puddle loses its shape within its budget of {most} triangles"));
    }
    Ok(within)
}

/// Seen from above.
pub(super) fn wet_area(mesh: &Mesh) -> f64 {
    mesh.iter().map(|one| triangle::normal(&one).y.max(0.0) / 2.0).sum()
}
