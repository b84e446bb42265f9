//! Finds the triangles that no line of sight reaches.
//!
//! Most triangles are seen along their normal. The rest are tried in rounds, each from a new direction and a new point,
//! and a direction that shows one triangle is passed on to its neighbours. That explores what lies behind a small hole.

use glam::DVec3;

use super::direction;
use super::occluders::{Occluders, Tracer};
use crate::mesh::Mesh;
use crate::triangle;

const MOST_ROUNDS: usize = 1024;
/// Rounds stop early once the tracer has done this much work, and `WORK_PER_TRIANGLE` more for each triangle.
const BASE_WORK: u64 = 12_000_000;
const WORK_PER_TRIANGLE: u64 = 150;
/// These run whatever they cost.
const LEAST_ROUNDS: usize = 6;
/// In one round, a triangle gets a ray for each time that it holds the mean area, up to this many.
const MOST_RAYS: f64 = 64.0;
/// A ray starts this far off its triangle, so that a face in the same plane does not hide it.
const LIFT_M: f64 = 1e-4;
/// About half a degree off the face.
const LEAST_COSINE: f64 = 0.01;
/// How far in from a corner or an edge a ray starts, as a share of the way to the centre.
const INSET: f64 = 0.03;
/// How many directions one vertex passes on.
const MOST_PASSES: u8 = 8;

/// The triangles of which neither side can be seen, ascending. Those with no area are left out.
pub fn hidden_triangles(mesh: &Mesh, occluders: &Occluders) -> Vec<usize> {
    let bounds = mesh.bounds();
    // Far from the origin, rounding to `f32` parts faces by more than the usual lift.
    let rounding = bounds.min.abs().max(bounds.max.abs()).max_element() * 4e-7;
    let lift = LIFT_M.min(bounds.size().length() * 1e-3).max(rounding);
    let mut search = Search { mesh, tracer: Tracer::new(occluders), lift, seen_from: vec![None; mesh.triangles.len()] };

    let mut unseen = search.look_along_normals();
    if unseen.is_empty() {
        return unseen;
    }
    let mut neighbours = Neighbours::new(mesh, &unseen);
    let seen = (0..mesh.triangles.len()).filter(|&index| search.seen_from[index].is_some());
    search.pass_on(seen.collect(), &mut neighbours);

    let most_work = BASE_WORK + WORK_PER_TRIANGLE * mesh.triangles.len() as u64;
    for round in 0..=MOST_ROUNDS {
        unseen.retain(|&index| search.seen_from[index].is_none());
        if unseen.is_empty() || round == MOST_ROUNDS || (round >= LEAST_ROUNDS && search.tracer.work() > most_work) {
            break;
        }
        search.look_from_new_direction(round, &unseen, &mut neighbours);
    }
    unseen
}

struct Search<'a> {
    mesh: &'a Mesh,
    tracer: Tracer<'a>,
    lift: f64,
    /// For each triangle, a direction from which it shows.
    seen_from: Vec<Option<DVec3>>,
}

impl Search<'_> {
    /// Tries one point of a triangle, on the side that faces `direction`.
    fn look(&mut self, index: usize, weights: DVec3, direction: DVec3) -> bool {
        let one = self.mesh.triangle(index);
        let front = triangle::normal(&one).normalize();
        // A face that is seen edge on shows nothing, so the ray leans out in front of it.
        let is_edge_on = front.dot(direction).abs() < LEAST_COSINE;
        let direction = if is_edge_on { (direction + front * 2.0 * LEAST_COSINE).normalize() } else { direction };
        let start = triangle::point_at(&one, weights) + front * self.lift.copysign(front.dot(direction));
        let is_clear = self.tracer.is_clear(start, direction);
        if is_clear {
            self.seen_from[index] = Some(direction);
        }
        is_clear
    }

    /// Returns the triangles that do not show.
    fn look_along_normals(&mut self) -> Vec<usize> {
        let mut unseen = Vec::new();
        for (index, one) in self.mesh.iter().enumerate() {
            if !triangle::is_degenerate(&one)
                && !self.look(index, DVec3::splat(1.0 / 3.0), triangle::normal(&one).normalize())
            {
                unseen.push(index);
            }
        }
        unseen
    }

    fn look_from_new_direction(&mut self, round: usize, unseen: &[usize], neighbours: &mut Neighbours) {
        let area = |index: usize| triangle::area(&self.mesh.triangle(index));
        let areas: Vec<f64> = unseen.iter().map(|&index| area(index)).collect();
        let mean_area = areas.iter().sum::<f64>() / areas.len() as f64;
        let direction = direction(round);
        for (&index, area) in unseen.iter().zip(areas) {
            let rays = (area / mean_area).clamp(1.0, MOST_RAYS) as usize;
            for ray in 0..rays {
                if self.seen_from[index].is_none() && self.look(index, sample(round * rays + ray), direction) {
                    self.pass_on(vec![index], neighbours);
                }
            }
        }
    }

    /// Tries the direction of each seen triangle on its unseen neighbours, near the vertex that they share.
    fn pass_on(&mut self, mut seen: Vec<usize>, neighbours: &mut Neighbours) {
        while let Some(from) = seen.pop() {
            let Some(direction) = self.seen_from[from] else { continue };
            for vertex in self.mesh.triangles[from] {
                for corner in neighbours.take_pass(vertex) {
                    let index = corner.triangle as usize;
                    if self.seen_from[index].is_none() && self.look(index, near_corner(corner.corner.into()), direction)
                    {
                        seen.push(index);
                    }
                }
            }
        }
    }
}

fn inset(weights: DVec3) -> DVec3 {
    weights.lerp(DVec3::splat(1.0 / 3.0), INSET)
}

fn near_corner(corner: usize) -> DVec3 {
    inset(DVec3::AXES[corner])
}

/// The weights of a point to try. What shows of a buried triangle is often a corner or a strip along an edge.
fn sample(number: usize) -> DVec3 {
    let (turn, corner) = (number / 4, number / 4 % 3);
    match number % 4 {
        0 => near_corner(corner),
        1 => inset(DVec3::AXES[corner].lerp(DVec3::AXES[(corner + 1) % 3], triangle::spread_weights(turn).x)),
        _ => inset(triangle::spread_weights(number)),
    }
}

#[derive(Clone, Copy, Default)]
struct Corner {
    triangle: u32,
    corner: u8,
}

/// The corners of some triangles, by the position at which they stand.
struct Neighbours {
    welded: Vec<u32>,
    /// For each welded vertex, where its corners start.
    starts: Vec<u32>,
    corners: Vec<Corner>,
    passes: Vec<u8>,
}

impl Neighbours {
    fn new(mesh: &Mesh, triangles: &[usize]) -> Self {
        let welded = mesh.weld();
        let vertices_of = |index: usize| mesh.triangles[index].map(|vertex| welded[vertex as usize] as usize);
        // A counting sort. Each entry first marks the end of its vertex's run, and moves back as the run is filled.
        let mut starts = vec![0_u32; welded.len() + 1];
        for vertex in triangles.iter().flat_map(|&index| vertices_of(index)) {
            starts[vertex] += 1;
        }
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut corners = vec![Corner::default(); 3 * triangles.len()];
        for &index in triangles {
            for (corner, vertex) in (0..).zip(vertices_of(index)) {
                starts[vertex] -= 1;
                corners[starts[vertex] as usize] = Corner { triangle: index as u32, corner };
            }
        }
        Self { passes: vec![0; welded.len()], welded, starts, corners }
    }

    /// The corners at a vertex, or none once it has used its passes. That keeps a large fan from being quadratic.
    fn take_pass(&mut self, vertex: u32) -> &[Corner] {
        let vertex = self.welded[vertex as usize] as usize;
        if self.passes[vertex] == MOST_PASSES {
            return &[];
        }
        self.passes[vertex] += 1;
        &self.corners[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, dvec3};

    use super::*;
    use crate::shapes;
    use crate::sight::Occluder;

    fn hidden(meshes: &[Mesh]) -> usize {
        let mut all = Mesh::default();
        for mesh in meshes {
            all.append(mesh);
        }
        let all = all.transformed(&DMat4::from_rotation_z(0.3));
        let occluders: Vec<Occluder> =
            all.iter().map(|triangle| Occluder { triangle, is_double_sided: false }).collect();
        hidden_triangles(&all, &Occluders::new(&occluders)).len()
    }

    fn cube(y: f64, side: f64) -> Mesh {
        shapes::cuboid(DVec3::Y * y, DVec3::splat(side))
    }

    #[test]
    fn what_is_shut_in_or_pressed_together_is_hidden() {
        assert_eq!(hidden(&[cube(0.0, 1.0), cube(0.0, 0.5)]), 12);
        assert_eq!(hidden(&[cube(0.0, 1.0), cube(1.0, 1.0)]), 4);
        assert_eq!(hidden(&[cube(0.0, 1.0), cube(1.02, 1.0)]), 0);
    }

    #[test]
    fn a_face_shows_if_a_strip_of_it_does() {
        // It stands 1 cm proud, so only its bottom is hidden.
        assert_eq!(hidden(&[cube(0.0, 1.0), cube(0.41, 0.2)]), 2);
    }

    #[test]
    fn a_culled_face_hides_nothing() {
        assert_eq!(hidden(&[cube(0.0, 1.0).flipped(), shapes::sphere(0.3, 12)]), 0);
    }

    #[test]
    fn the_floor_of_a_deep_well_shows() {
        let rings =
            [(0.3, 0.0), (0.3, 2.0), (0.1, 2.0), (0.1, 0.1)].map(|(radius, height)| glam::dvec2(radius, height));
        let pebble = shapes::cuboid(dvec3(0.0, 0.1, 0.0), DVec3::splat(0.05));
        assert_eq!(hidden(&[shapes::lathe(0.0, &rings, 0.1, 16), pebble]), 2);
    }
}
