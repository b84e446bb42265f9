//! Where triangles lie on top of each other in one plane.

use glam::DVec3;

use crate::edges::Edges;
use crate::mesh::Mesh;
use crate::polygon;
use crate::sets::DisjointSets;
use crate::surface::Surface;
use crate::triangle::{self, Triangle};

/// Planes at a wider angle than this cross, however small the triangles are.
const LEAST_COSINE: f64 = 0.999;
/// A vertex with more triangles than this is the hub of a fan.
const MOST_SPOKES: u32 = 32;

/// The area that two triangles share.
#[derive(Clone, Debug)]
pub struct Coincidence {
    /// The lower first.
    pub triangles: [usize; 2],
    /// Convex, and in the plane of the first.
    pub polygon: Vec<DVec3>,
}

/// Every place where two triangles lie within `tolerance` of one plane, over an area wider than that, in the order of
/// the triangles. `None` if there are more than `most`.
pub fn coincidences(mesh: &Mesh, tolerance: f64, most: usize) -> Option<Vec<Coincidence>> {
    let surface: Surface = mesh.iter().collect();
    let triangles = surface.triangles();
    let normals: Vec<DVec3> = triangles.iter().map(|one| triangle::normal(one).normalize_or_zero()).collect();
    let mut found = Vec::new();
    surface.search_own_pairs(&fans(mesh), tolerance, |a, b| {
        if normals[a].dot(normals[b]).abs() > LEAST_COSINE
            && let Some(polygon) = shared_area(&triangles[a], normals[a], &triangles[b], normals[b], tolerance)
        {
            found.push(Coincidence { triangles: [a, b], polygon });
        }
        if found.len() > most { 0.0 } else { tolerance }
    });
    found.sort_unstable_by_key(|coincidence| coincidence.triangles);
    (found.len() <= most).then_some(found)
}

/// A group for each triangle. Those of a large fan share one: they all touch, and none covers another.
fn fans(mesh: &Mesh) -> Vec<u32> {
    let welded = mesh.weld();
    let mut spokes = vec![0_u32; welded.len()];
    for &vertex in mesh.triangles.as_flattened() {
        spokes[welded[vertex as usize] as usize] += 1;
    }
    let mut sets = DisjointSets::new(mesh.triangles.len());
    if spokes.iter().any(|&count| count > MOST_SPOKES) {
        let front = |index: u32| triangle::normal(&mesh.triangle(index as usize));
        for [a, b] in Edges::of(mesh).manifold() {
            let is_spoke = a.ends.iter().any(|&end| spokes[end as usize] > MOST_SPOKES);
            let is_unfolded = a.is_forward != b.is_forward && front(a.triangle).dot(front(b.triangle)) > 0.0;
            if is_spoke && is_unfolded {
                sets.join(a.triangle, b.triangle);
            }
        }
    }
    (0..mesh.triangles.len() as u32).map(|index| sets.root(index)).collect()
}

fn shared_area(a: &Triangle, normal_a: DVec3, b: &Triangle, normal_b: DVec3, tolerance: f64) -> Option<Vec<DVec3>> {
    // Most pairs are neighbours, and this spares them the clipping.
    if is_parted_by_an_edge(a, normal_a, b, tolerance) || is_parted_by_an_edge(b, normal_b, a, tolerance) {
        return None;
    }
    let mut shared = a.to_vec();
    for (from, to) in triangle::edges(b) {
        let inward = normal_b.cross(to - from);
        shared = polygon::clip(&shared, |point| (point - from).dot(inward));
    }
    // Faces that cross at a slight angle are near each other only in a strip, and show a steady line there.
    if shared.iter().any(|&corner| (corner - b[0]).dot(normal_b).abs() > tolerance) {
        return None;
    }
    let area: f64 = polygon::fan(&shared).map(|one| triangle::area(&one)).sum();
    let perimeter: f64 = polygon::edges(&shared).map(|(from, to)| from.distance(to)).sum();
    (2.0 * area > tolerance * perimeter).then_some(shared)
}

/// Whether `other` reaches no more than `tolerance` past some edge of `one`.
fn is_parted_by_an_edge(one: &Triangle, normal: DVec3, other: &Triangle, tolerance: f64) -> bool {
    triangle::edges(one).iter().any(|&(from, to)| {
        let inward = normal.cross(to - from);
        let reach = DVec3::from(other.map(|corner| (corner - from).dot(inward))).max_element();
        reach <= 0.0 || reach * reach <= tolerance * tolerance * inward.length_squared()
    })
}

#[cfg(test)]
mod tests {
    use glam::{DMat4, dvec3};

    use super::*;
    use crate::shapes;

    fn area(a: Mesh, b: &Mesh) -> f64 {
        let mut both = a;
        both.append(b);
        let found = coincidences(&both.transformed(&DMat4::from_rotation_x(0.7)), 1e-4, 100_000).unwrap();
        found.iter().flat_map(|one| polygon::fan(&one.polygon)).map(|one| triangle::area(&one)).sum()
    }

    #[test]
    fn faces_share_an_area_only_within_the_tolerance() {
        let cube = || shapes::cuboid(DVec3::ZERO, DVec3::ONE);
        let on_top = |gap: f64| shapes::cuboid(dvec3(0.5, 0.75 + gap, 0.0), DVec3::splat(0.5));
        assert!((area(cube(), &on_top(5e-5)) - 0.125).abs() < 1e-9);
        assert_eq!(area(cube(), &on_top(2e-4)), 0.0);
    }

    #[test]
    fn a_fan_covers_its_copy_and_not_itself() {
        let drum = || shapes::cylinder(1.0, 1.0, 100);
        let whole: f64 = drum().iter().map(|one| triangle::area(&one)).sum();
        assert_eq!(area(drum(), &Mesh::default()), 0.0);
        assert!((area(drum(), &drum()) - whole).abs() < 1e-6);
    }

    #[test]
    fn a_deep_stack_is_refused() {
        let stack = Mesh::from_triangles(&[DVec3::AXES; 100]);
        assert_eq!(coincidences(&stack, 1e-4, 4950).unwrap().len(), 4950);
        assert!(coincidences(&stack, 1e-4, 4949).is_none());
    }
}
