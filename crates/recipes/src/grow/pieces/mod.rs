//! A mesh for each point, within the triangles that it was allotted.

pub(super) mod bone;
pub(super) mod cords;
mod film;
mod lump;
mod vein;

use model::write::Vertices;

use self::lump::Lump;
use super::allot::{Allotment, Lod};
use super::growing::Growing;
use super::plan::{Kind, Point};
use crate::noise::Rng;

pub(super) struct Piece {
    pub(super) kind: Kind,
    pub(super) vertices: Vertices,
}

/// A point at the value that is being built.
pub(super) struct PieceSpec<'a> {
    growing: &'a Growing<'a>,
    point: &'a Point,
    /// In metres. What it measures depends on the kind.
    size: f64,
    triangles: usize,
    rng: Rng,
}

impl<'a> PieceSpec<'a> {
    pub(super) fn new(growing: &'a Growing, point: &'a Point, triangles: usize) -> Self {
        Self { growing, point, size: growing.size(point), triangles, rng: point.rng(growing.options.seed) }
    }
}

pub(super) fn mesh(growing: &Growing, allotted: &[Allotment], lod: Lod) -> Vec<Piece> {
    let mut allotted = allotted.to_vec();
    // A bone needs its lump first.
    allotted.sort_by_key(|one| (one.point.kind, one.point.number));
    let (mut pieces, mut lumps) = (Vec::new(), Vec::<Lump>::new());
    for Allotment { point, triangles } in &allotted {
        let spec = PieceSpec::new(growing, point, *triangles);
        let lump = lumps.iter().find(|lump| lump.root == point.root);
        let meshes = match point.kind {
            Kind::Film => vec![film::fan(spec)],
            Kind::Vein => vein::veins(spec),
            Kind::Heap | Kind::Mound => {
                let (lump, meshes) = lump::mound(spec, lod);
                lumps.push(lump);
                meshes
            }
            Kind::Clot => vec![lump::clot(spec)],
            Kind::Bone | Kind::Ribs => lump.map_or(Vec::new(), |lump| {
                let spot = |down, angle| lump.spot(down, angle);
                bone::bones(spec, &bone::Seat { root: lump.root, radius: lump.radius, spot: &spot })
            }),
            Kind::Polyp => vec![cords::polyp(spec)],
            Kind::Rope => vec![cords::rope(spec)],
            Kind::Thread => vec![cords::thread(spec)],
            Kind::Trunk => vec![cords::trunk(spec)],
            Kind::Web => vec![cords::web(spec)],
        };
        debug_assert!(meshes.iter().map(|one| one.mesh.triangles.len()).sum::<usize>() <= *triangles, "{point:?}");
        pieces.extend(meshes.into_iter().map(|vertices| Piece { kind: point.kind, vertices }));
    }
    pieces
}
