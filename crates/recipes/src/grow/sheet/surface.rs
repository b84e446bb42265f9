//! Makes a reduced mesh fit to ship: held by the host, with normals that agree with its faces, and UVs.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;
use std::sync::Arc;

use geometry::contact::Assembly;
use geometry::{Bounds, DVec2, DVec3, Mesh, Piece, Triangle, band, dvec2, triangle};
use model::write::Vertices;

use super::bed::Bed;
use super::textures::TILE_M;
use crate::grow::carve::{TOUCH_M, keep_faces};
use crate::grow::loft::heading;
use crate::noise::Rng;

const AXES: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

/// Leaves out faces with no area, any that reach into a box that must stay clear, and the fins and folds that
/// simplifying leaves: no edge is then run twice in one direction.
pub(super) fn sound_faces(layer: &Vertices, bed: &Bed, keep_clear: &[Bounds]) -> Vertices {
    let welded = layer.mesh.weld();
    let corners = |face: usize| layer.mesh.triangles[face].map(|corner| welded[corner as usize]);
    let area = |face: usize| triangle::area(&layer.mesh.triangle(face));
    let mut by_corners: BTreeMap<[u32; 3], Vec<usize>> = BTreeMap::new();
    for face in 0..layer.mesh.triangles.len() {
        let mut sorted = corners(face);
        sorted.sort_unstable();
        by_corners.entry(sorted).or_default().push(face);
    }
    // Two faces on the same corners are a fin, and both go.
    let mut faces: Vec<usize> = by_corners.values().filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect();
    faces.sort_by(|&a, &b| area(b).total_cmp(&area(a)));

    let mut taken = BTreeSet::new();
    let mut is_kept = vec![false; layer.mesh.triangles.len()];
    for face in faces {
        let edges = triangle::edges(&corners(face));
        let is_in_the_way = keep_clear.iter().any(|zone| reaches_into(&layer.mesh.triangle(face), zone));
        if area(face) > 1e-3 * bed.cell * bed.cell && !is_in_the_way && !edges.iter().any(|edge| taken.contains(edge)) {
            taken.extend(edges);
            is_kept[face] = true;
        }
    }
    keep_faces(layer, |face| is_kept[face])
}

/// Leaves out closed pieces that face inward: bubbles in the flesh, and specks that simplifying turned over.
pub(super) fn without_bubbles(layer: &Vertices) -> Vertices {
    let welded = layer.mesh.weld();
    let mut is_kept = vec![true; layer.mesh.triangles.len()];
    for patch in layer.mesh.connected_triangles() {
        let corners = |&face: &u32| layer.mesh.triangles[face as usize].map(|corner| welded[corner as usize]);
        let edges: BTreeSet<(u32, u32)> = patch.iter().flat_map(|face| triangle::edges(&corners(face))).collect();
        let is_closed = edges.iter().all(|&(from, to)| edges.contains(&(to, from)));
        if is_closed && signed_volume(&layer.mesh, &patch) < 0.0 {
            for face in patch {
                is_kept[face as usize] = false;
            }
        }
    }
    keep_faces(layer, |face| is_kept[face])
}

fn signed_volume(mesh: &Mesh, faces: &[u32]) -> f64 {
    faces.iter().map(|&face| mesh.triangle(face as usize)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

pub(super) fn reaches_into(one: &Triangle, zone: &Bounds) -> bool {
    let mut polygon = one.to_vec();
    for axis in 0..3 {
        polygon = band::clip(&polygon, |at| at[axis] - zone.min[axis]);
        polygon = band::clip(&polygon, |at| zone.max[axis] - at[axis]);
    }
    !polygon.is_empty()
}

/// Sets the lowest vertex of each loose piece down on the host. A piece that is not near it is left out.
pub(super) fn pinned(mut layer: Vertices, bed: &Bed) -> Vertices {
    let host = &bed.terrain.surface;
    let assembly = Assembly::new(Piece::split(&Arc::new(layer.mesh.clone())).collect());
    let is_held = assembly.held(TOUCH_M, |piece| host.is_within(piece.surface(), TOUCH_M));
    let mut is_kept = vec![true; layer.mesh.triangles.len()];
    for (piece, _) in assembly.pieces().iter().zip(is_held).filter(|(_, is_held)| !is_held) {
        let mut gap = 3.0 * bed.cell;
        let mut pin = None;
        for vertex in piece.members().iter().flat_map(|&face| layer.mesh.triangles[face as usize]) {
            let at = layer.mesh.positions[vertex as usize];
            if let Some((_, on_host)) = host.closest_point(at, gap) {
                gap = at.distance(on_host);
                pin = Some((vertex, on_host));
            }
        }
        if let Some((vertex, on_host)) = pin {
            layer.mesh.positions[vertex as usize] = on_host;
        }
        for &face in piece.members() {
            is_kept[face as usize] = pin.is_some();
        }
    }
    keep_faces(&layer, |face| is_kept[face])
}

/// Each face counts by its angle at the vertex, so that a long thin one does not streak the shading.
pub(super) fn normals(mesh: &Mesh) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
    for (corners, one) in mesh.triangles.iter().zip(mesh.iter()) {
        let normal = triangle::normal(&one).normalize_or_zero();
        for index in 0..3 {
            let (to_next, to_last) = (one[(index + 1) % 3] - one[index], one[(index + 2) % 3] - one[index]);
            sums[corners[index] as usize] +=
                normal * libm::atan2(to_next.cross(to_last).length(), to_next.dot(to_last));
        }
    }
    sums.iter().map(|sum| sum.normalize_or(DVec3::Y)).collect()
}

/// For each face, the one of [`AXES`] along which the texture is cast on to it. A face follows its neighbours while
/// that does not stretch the texture much, so that there are few seams.
fn charts(mesh: &Mesh, normals: &[DVec3]) -> Vec<usize> {
    let facings: Vec<DVec3> = mesh.iter().map(|one| triangle::normal(&one).normalize_or_zero()).collect();
    let mut leanings = normals.to_vec();
    let mut charts = vec![0; facings.len()];
    for _ in 0..4 {
        let mut next = vec![DVec3::ZERO; leanings.len()];
        for (face, corners) in mesh.triangles.iter().enumerate() {
            let leaning: DVec3 = corners.iter().map(|&corner| leanings[corner as usize].normalize_or_zero()).sum();
            let fit = |axis: usize| {
                let own = facings[face].dot(AXES[axis]);
                if own < 0.4 { -10.0 } else { own + 0.5 * leaning.dot(AXES[axis]) }
            };
            charts[face] = (0..6).max_by(|&a, &b| fit(a).total_cmp(&fit(b))).unwrap_or(0);
            for &corner in corners {
                next[corner as usize] += AXES[charts[face]] * triangle::area(&mesh.triangle(face));
            }
        }
        leanings = next;
    }
    charts
}

/// Casts the texture, which tiles, on to the sheet. Each seed turns and shifts it, so that tiles do not look alike.
pub(super) fn unwrapped(sheet: &Vertices, scale: f64, seed: u64) -> Vertices {
    let mut rng = Rng::new(seed, "texture", 0);
    let (turn, shift) = (heading(rng.unit() * TAU), dvec2(rng.unit(), rng.unit()));
    let tile = TILE_M * scale.clamp(0.05, 4.0).sqrt();
    let uv = |at: DVec3, axis: DVec3| -> DVec2 {
        let down = if axis.y == 0.0 { DVec3::NEG_Y } else { DVec3::Z };
        turn.rotate(dvec2(at.dot(axis.cross(down)), at.dot(down))) / tile + shift
    };
    let mut unwrapped = Vertices::default();
    let mut made = BTreeMap::new();
    for (corners, chart) in sheet.mesh.triangles.iter().zip(charts(&sheet.mesh, &sheet.normals)) {
        let corners = corners.map(|corner| {
            *made.entry((corner, chart)).or_insert_with(|| {
                let copy = copy_vertex(sheet, corner, &mut unwrapped);
                unwrapped.uvs.push(uv(sheet.mesh.positions[corner as usize], AXES[chart]));
                copy
            })
        });
        unwrapped.mesh.triangles.push(corners);
    }
    unwrapped
}

/// All but its UV.
fn copy_vertex(from: &Vertices, vertex: u32, to: &mut Vertices) -> u32 {
    let vertex = vertex as usize;
    to.mesh.positions.push(from.mesh.positions[vertex]);
    to.normals.push(from.normals[vertex]);
    to.colors.push(from.colors[vertex]);
    to.soft.push(from.soft[vertex]);
    to.mesh.positions.len() as u32 - 1
}

/// Gives a face in a tight fold a corner of its own wherever the smooth normal points behind it.
pub(super) fn split_folds(layer: &Vertices) -> Vertices {
    let mut split = layer.clone();
    for (face, one) in layer.mesh.iter().enumerate() {
        let facing = triangle::normal(&one).normalize_or_zero();
        for (index, corner) in layer.mesh.triangles[face].into_iter().enumerate() {
            let normal = layer.normals[corner as usize];
            if normal.dot(facing) < 0.0 {
                let copy = copy_vertex(layer, corner, &mut split);
                split.uvs.push(layer.uvs[corner as usize]);
                split.normals[copy as usize] =
                    (normal.reject_from_normalized(facing) + facing * 0.3).normalize_or(facing);
                split.mesh.triangles[face][index] = copy;
            }
        }
    }
    keep_faces(&split, |_| true)
}
