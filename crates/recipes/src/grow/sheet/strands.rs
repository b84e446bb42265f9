//! What is too thin for the lattice: bones, polyps, ropes, threads and webs.

use geometry::{DVec3, triangle};
use model::write::Vertices;

use super::flesh::Flesh;
use super::swellings::Swelling;
use super::textures::{Tints, in_pale_patch};
use crate::grow::atlas::{BONE, Region, SINEW};
use crate::grow::carve::keep_faces;
use crate::grow::growing::Growing;
use crate::grow::pieces::{PieceSpec, bone, cords};
use crate::grow::plan::{Kind, Point};
use crate::grow::terrain::Spot;

/// The triangles that a piece may have, or `None` if it is no strand.
fn allowance(kind: Kind) -> Option<usize> {
    match kind {
        Kind::Bone => Some(36),
        Kind::Ribs => Some(96),
        Kind::Polyp => Some(32),
        Kind::Rope => Some(84),
        Kind::Thread => Some(24),
        Kind::Web => Some(16),
        _ => None,
    }
}

/// As many as fit in a budget, the earliest first.
pub(super) fn mesh(growing: &Growing, flesh: &Flesh, points: &[Point], tints: &Tints, budget: usize) -> Vertices {
    let mut all = Vertices::default();
    for point in points {
        for mut strand in strands(growing, flesh, point, tints) {
            strand.normals = Vertices::smooth_normals(&strand.mesh);
            strand.soft = vec![1.0; strand.normals.len()];
            let is_buried = |at: DVec3| flesh.field(at) < -1.5 * flesh.bed.cell || !flesh.bed.limits.contains(at);
            let shown = keep_faces(&strand, |face| {
                let one = strand.mesh.triangle(face);
                !(one.into_iter().all(is_buried) && is_buried(triangle::center(&one)))
            });
            if all.mesh.triangles.len() + shown.mesh.triangles.len() <= budget {
                all.append(&shown);
            }
        }
    }
    all
}

fn strands(growing: &Growing, flesh: &Flesh, point: &Point, tints: &Tints) -> Vec<Vertices> {
    let lump_at = |at: DVec3| flesh.swellings.iter().find(|one| one.is_lump() && one.point.root.at == at);
    let Some(triangles) = allowance(point.kind) else { return Vec::new() };
    let spec = PieceSpec::new(growing, point, triangles);
    let mut strand = match point.kind {
        Kind::Bone | Kind::Ribs => {
            let Some(lump) = lump_at(point.root.at) else { return Vec::new() };
            let spot = |down, angle| on_lump(flesh, lump, down, angle);
            let seat = bone::Seat { root: lump.point.root, radius: 0.55 * lump.size, spot: &spot };
            return bone::bones(spec, &seat).into_iter().map(|one| paled(one, &BONE, tints.bone)).collect();
        }
        Kind::Web => return vec![paled(cords::web(spec), &SINEW, tints.sinew * tints.film.map(f64::sqrt) * 0.7)],
        Kind::Polyp => cords::polyp(spec),
        Kind::Rope => cords::rope(spec),
        _ => cords::thread(spec),
    };
    for color in &mut strand.colors {
        *color *= tints.flesh.lerp(tints.fat, 0.3);
    }
    vec![strand]
}

/// Moves a strand from its region of the other style's atlas to the pale patch of this one's texture.
fn paled(mut strand: Vertices, region: &Region, tint: DVec3) -> Vertices {
    for uv in &mut strand.uvs {
        *uv = in_pale_patch(
            (*uv - region.uv(geometry::DVec2::ZERO)) / (region.uv(region.reach()) - region.uv(geometry::DVec2::ZERO)),
        );
    }
    for color in &mut strand.colors {
        *color *= tint;
    }
    strand
}

/// The flesh over a place on a lump's foot. `down` runs from 0 at its middle to 1 at its rim.
fn on_lump(flesh: &Flesh, lump: &Swelling, down: f64, angle: f64) -> Spot {
    let root = lump.point.root;
    let step = flesh.bed.cell / 2.0;
    let mut at = root.at + root.towards(angle) * (0.2 + 0.7 * down) * lump.size;
    for _ in 0..400 {
        if flesh.field(at + root.normal * step) > 0.0 {
            break;
        }
        at += root.normal * step;
    }
    Spot { at, normal: (root.normal + root.towards(angle) * down).normalize() }
}
