//! Joins the pieces into one mesh, without the faces that no eye can reach, and with every piece held.

use std::sync::Arc;

use geometry::contact::Assembly;
use geometry::{DVec3, Mesh, Surface, Triangle, triangle};
use model::write::Vertices;

use super::loft::shade;
use super::pieces::Piece;
use super::plan::Kind;
use super::terrain::{Spot, Terrain};

/// Well inside any `floating.gap_m` that is in use.
pub(super) const TOUCH_M: f64 = 2e-4;

pub(super) fn carve(terrain: &Terrain, pieces: Vec<Piece>) -> Vertices {
    let is_bulky = |piece: &Piece| matches!(piece.kind, Kind::Heap | Kind::Mound | Kind::Clot);
    let bulks: Vec<Option<Surface>> =
        pieces.iter().map(|piece| is_bulky(piece).then(|| closed(&piece.vertices.mesh))).collect();
    let mut all = Vertices::default();
    for (index, Piece { kind, mut vertices }) in pieces.into_iter().enumerate() {
        vertices.normals = Vertices::smooth_normals(&vertices.mesh);
        vertices.soft = vec![f64::from(!kind.takes_room()); vertices.normals.len()];
        let others = || bulks.iter().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, bulk)| bulk);
        let is_hidden = |point: DVec3| {
            point.y <= terrain.ground || others().chain([&terrain.surface]).any(|solid| is_deep_in(solid, point))
        };
        all.append(&keep_faces(&vertices, |face| {
            let one = vertices.mesh.triangle(face);
            triangle::area(&one) > 1e-10 * terrain.scale * terrain.scale && !samples(&one).into_iter().all(is_hidden)
        }));
    }
    all
}

pub(super) fn finish(terrain: &Terrain, carved: Vertices) -> Vertices {
    let mut all = held(terrain, carved);
    darken_creases(terrain, &mut all);
    all.with_tangents()
}

/// An open host winds round points in the air too, but never fully.
fn is_deep_in(solid: &Surface, point: DVec3) -> bool {
    solid.bounds().contains(point) && solid.winding(point) > 0.85
}

fn samples(&[a, b, c]: &Triangle) -> [DVec3; 7] {
    [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0]
}

/// With a cap over its open rim.
fn closed(mesh: &Mesh) -> Surface {
    let edges = geometry::edges::Edges::of(mesh);
    let rim: Vec<[DVec3; 2]> = (edges.iter().filter(|sides| sides.len() == 1))
        .map(|sides| (sides[0].ends.map(|end| mesh.positions[end as usize]), sides[0].is_forward))
        .map(|([low, high], is_forward)| if is_forward { [high, low] } else { [low, high] })
        .collect();
    let middle = rim.iter().map(|edge| edge[0]).sum::<DVec3>() / rim.len().max(1) as f64;
    mesh.iter().chain(rim.iter().map(|&[from, to]| [from, to, middle])).collect()
}

/// Some faces, and the vertices that they use.
pub(super) fn keep_faces(vertices: &Vertices, keeps: impl Fn(usize) -> bool) -> Vertices {
    let triangles = &vertices.mesh.triangles;
    let faces: Vec<[u32; 3]> = (0..triangles.len()).filter(|&face| keeps(face)).map(|face| triangles[face]).collect();
    let mut used: Vec<u32> = faces.concat();
    used.sort_unstable();
    used.dedup();
    fn picked<T: Copy>(used: &[u32], values: &[T]) -> Vec<T> {
        used.iter().filter_map(|&vertex| values.get(vertex as usize)).copied().collect()
    }
    let renumbered = |corners: &[u32; 3]| corners.map(|corner| used.partition_point(|&old| old < corner) as u32);
    Vertices {
        mesh: Mesh {
            positions: picked(&used, &vertices.mesh.positions),
            triangles: faces.iter().map(renumbered).collect(),
        },
        normals: picked(&used, &vertices.normals),
        uvs: picked(&used, &vertices.uvs),
        colors: picked(&used, &vertices.colors),
        soft: picked(&used, &vertices.soft),
        ..Vertices::default()
    }
}

/// Sinks each piece that nothing holds into the host, or drops it if that would move it far.
fn held(terrain: &Terrain, mut all: Vertices) -> Vertices {
    let assembly = Assembly::new(geometry::Piece::split(&Arc::new(all.mesh.clone())).collect());
    let is_held = assembly.held(TOUCH_M, |piece| terrain.surface.is_within(piece.surface(), TOUCH_M));
    let mut is_kept = vec![true; all.mesh.triangles.len()];
    for (piece, _) in assembly.pieces().iter().zip(is_held).filter(|(_, is_held)| !is_held) {
        let gap = piece.surface().gap_to(&terrain.surface, 0.1 * terrain.scale);
        for (&face, corners) in piece.members().iter().zip(piece.triangles()) {
            is_kept[face as usize] = gap.is_some();
            for (vertex, at) in all.mesh.triangles[face as usize].into_iter().zip(corners) {
                all.mesh.positions[vertex as usize] = at + gap.map_or(DVec3::ZERO, |gap| gap.to - gap.from);
            }
        }
    }
    keep_faces(&all, |face| is_kept[face])
}

/// Bakes into the vertex colours how shut in each vertex is by the other pieces.
fn darken_creases(terrain: &Terrain, all: &mut Vertices) {
    const RAYS: u32 = 8;
    let own: Surface = all.mesh.iter().collect();
    for ((&at, &normal), color) in all.mesh.positions.iter().zip(&all.normals).zip(&mut all.colors) {
        let spot = Spot { at, normal };
        let is_shut = |ray: &u32| {
            let direction = normal + spot.towards(f64::from(*ray) * 2.399_963) * (0.3 + 0.2 * f64::from(*ray));
            own.cast(spot.lifted(0.012 * terrain.scale), direction.normalize(), 0.3 * terrain.scale).is_some()
        };
        *color *= shade(1.0 - 0.55 * (0..RAYS).filter(is_shut).count() as f64 / f64::from(RAYS));
    }
}
