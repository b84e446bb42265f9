//! Convex hulls by Quickhull (Barber, Dobkin and Huhdanpaa, 1996), stopped early to keep a collider cheap.

use std::collections::BTreeSet;

use geometry::{Bounds, DVec3, Mesh, triangle};

/// Physics engines take no more than 255 vertices or faces in a convex shape.
pub(super) const MOST_VERTICES: usize = 64;
/// What a flat thing is given, as a share of its size.
const LEAST_THICKNESS: f64 = 1e-3;

struct Face {
    corners: [u32; 3],
    normal: DVec3,
    /// The points that lie in front of it, and are not yet in the hull.
    outside: Vec<u32>,
    /// The furthest of them, and how far it is.
    furthest: (f64, u32),
}

struct Builder<'a> {
    points: &'a [DVec3],
    faces: Vec<Face>,
    /// Points this near to the hull count as on it.
    noise: f64,
}

/// It has the bounds of the points. Past those, it takes the furthest first, until it has `most` or is within
/// `tolerance` of them all. `None` if there is no size to wrap.
pub(super) fn hull(points: &[DVec3], most: usize, tolerance: f64) -> Option<Mesh> {
    let size = Bounds::of(points.iter().copied()).size().length();
    if points.is_empty() || size <= 0.0 {
        return None;
    }
    let thickness = size * LEAST_THICKNESS;
    if let Some(start) = simplex(points, thickness / 4.0) {
        return Some(Builder::new(points, start, size).finish(most, tolerance));
    }
    let offsets = DVec3::AXES.into_iter().flat_map(|axis| [axis * thickness, axis * -thickness]);
    let thick: Vec<DVec3> = offsets.flat_map(|offset| points.iter().map(move |point| point + offset)).collect();
    Some(Builder::new(&thick, simplex(&thick, thickness / 4.0)?, size).finish(most, tolerance))
}

pub(super) fn volume(hull: &Mesh) -> f64 {
    hull.iter().map(|one| (one[0] - hull.positions[0]).dot(triangle::normal(&one)) / 6.0).sum()
}

fn furthest(points: &[DVec3], distance: impl Fn(DVec3) -> f64) -> u32 {
    let distances = points.iter().map(|&point| distance(point)).zip(0..);
    distances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, index)| index)
}

/// Four points, with the last behind the first three. `None` if all lie within `flat` of one plane.
fn simplex(points: &[DVec3], flat: f64) -> Option<[u32; 4]> {
    let a = furthest(points, |point| point.distance_squared(points[0]));
    let from = points[a as usize];
    let b = furthest(points, |point| point.distance_squared(from));
    let along = points[b as usize] - from;
    let c = furthest(points, |point| along.cross(point - from).length_squared());
    let across = along.normalize().cross(points[c as usize] - from);
    let height = |point: DVec3| across.normalize().dot(point - from);
    let d = furthest(points, |point| height(point).abs());
    let is_solid = across.length() > flat && height(points[d as usize]).abs() > flat;
    is_solid.then(|| if height(points[d as usize]) < 0.0 { [a, b, c, d] } else { [a, c, b, d] })
}

impl<'a> Builder<'a> {
    fn new(points: &'a [DVec3], [a, b, c, d]: [u32; 4], size: f64) -> Self {
        let mut builder = Self { points, faces: Vec::new(), noise: size * 1e-9 };
        builder.add_faces([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], 0..points.len() as u32);
        builder
    }

    fn height(&self, face: &Face, point: u32) -> f64 {
        face.normal.dot(self.points[point as usize] - self.points[face.corners[0] as usize])
    }

    /// Gives each of the `loose` points to the new face that it is furthest in front of.
    fn add_faces(&mut self, new: impl IntoIterator<Item = [u32; 3]>, loose: impl IntoIterator<Item = u32>) {
        let first = self.faces.len();
        for corners in new {
            let normal = triangle::normal(&corners.map(|corner| self.points[corner as usize])).normalize_or_zero();
            self.faces.push(Face { corners, normal, outside: Vec::new(), furthest: (0.0, 0) });
        }
        for point in loose {
            let heights = (first..self.faces.len()).map(|face| (self.height(&self.faces[face], point), face));
            if let Some((height, face)) = heights.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > self.noise)
            {
                let face = &mut self.faces[face];
                face.outside.push(point);
                if height > face.furthest.0 {
                    face.furthest = (height, point);
                }
            }
        }
    }

    fn add_point(&mut self, point: u32) {
        let (seen, kept): (Vec<Face>, Vec<Face>) =
            std::mem::take(&mut self.faces).into_iter().partition(|face| self.height(face, point) > self.noise);
        self.faces = kept;
        let edges: BTreeSet<(u32, u32)> = seen.iter().flat_map(|face| triangle::edges(&face.corners)).collect();
        let horizon = edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from)));
        self.add_faces(horizon.map(|&(from, to)| [from, to, point]), seen.into_iter().flat_map(|face| face.outside));
    }

    fn finish(mut self, most: usize, tolerance: f64) -> Mesh {
        // Of the points that tie along an axis, the slant takes a corner.
        let slant = DVec3::new(1.0, 2.0, 4.0) * 1e-9;
        for direction in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            self.add_point(furthest(self.points, |point| point.dot(direction + slant)));
        }
        // A closed hull of n vertices has 2n - 4 faces.
        while self.faces.len() < 2 * most - 4 {
            let best = self.faces.iter().map(|face| face.furthest).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, point)) = best.filter(|best| best.0 > tolerance.max(self.noise)) else { break };
            self.add_point(point);
        }
        let used = Vec::from_iter(self.faces.iter().flat_map(|face| face.corners).collect::<BTreeSet<u32>>());
        let number = |corner: u32| used.partition_point(|&other| other < corner) as u32;
        Mesh {
            positions: used.iter().map(|&point| self.points[point as usize]).collect(),
            triangles: self.faces.iter().map(|face| face.corners.map(number)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use geometry::shapes;

    use super::*;

    #[test]
    fn a_grid_of_points_gives_its_box() {
        let point = |n: i32| DVec3::new((n % 5).into(), (n / 5 % 5).into(), (n / 25).into());
        let hull = hull(&(0..125).map(|n| point(n * 37 % 125)).collect::<Vec<_>>(), MOST_VERTICES, 0.0).unwrap();
        assert!((volume(&hull) - 64.0).abs() < 1e-9);
    }

    #[test]
    fn a_ball_gives_a_cheap_hull_with_its_bounds() {
        let ball = shapes::sphere(1.0, 48);
        let hull = hull(&ball.positions, MOST_VERTICES, 0.0).unwrap();
        assert_eq!((hull.positions.len(), hull.bounds()), (MOST_VERTICES, ball.bounds()));
        assert!((3.6..4.19).contains(&volume(&hull)));
    }

    #[test]
    fn a_flat_thing_is_given_a_thickness() {
        let square = [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::X + DVec3::Z];
        let thickness = hull(&square, MOST_VERTICES, 0.0).unwrap().bounds().size().y;
        assert!((0.001..0.005).contains(&thickness));
    }
}
