//! Makes a reduced mesh fit to ship: held by the host, with normals that agree with its faces, and UVs.

use std::collections::BTreeMap;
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

/// Leaves out faces with no area, those that repeat another, and any that reach into a box that must stay clear.
pub(super) fn sound_faces(layer: &Vertices, bed: &Bed, keep_clear: &[Bounds]) -> Vertices {
    let mut first_with_corners = BTreeMap::new();
    let mut is_kept = Vec::new();
    for (face, one) in layer.mesh.iter().enumerate() {
        let mut corners = layer.mesh.triangles[face];
        corners.sort_unstable();
        let is_first = *first_with_corners.entry(corners).or_insert(face) == face;
        let has_area = triangle::area(&one) > 1e-3 * bed.cell * bed.cell;
        is_kept.push(is_first && has_area && !keep_clear.iter().any(|zone| reaches_into(&one, zone)));
    }
    keep_faces(layer, |face| is_kept[face])
}

fn reaches_into(one: &Triangle, zone: &Bounds) -> bool {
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
            sums[corners[index] as usize] += normal * libm::atan2(to_next.cross(to_last).length(), to_next.dot(to_last));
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
                split.normals[copy as usize] = (normal.reject_from_normalized(facing) + facing * 0.3).normalize_or(facing);
                split.mesh.triangles[face][index] = copy;
            }
        }
    }
    keep_faces(&split, |_| true)
}
