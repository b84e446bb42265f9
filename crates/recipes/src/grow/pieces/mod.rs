//! A mesh for each point, within the triangles that it was allotted.

mod bone;
mod cords;
mod film;
mod lump;
mod vein;

use model::write::Vertices;

use self::lump::Lump;
use super::Garden;
use super::allot::Level;
use super::plan::{Kind, Point};
use crate::noise::{Chance, blend};

pub(super) struct Piece {
    pub(super) kind: Kind,
    pub(super) vertices: Vertices,
}

/// A point at the value that is being built.
struct Sprout<'a> {
    garden: &'a Garden<'a>,
    point: &'a Point,
    /// In metres. What it measures depends on the kind.
    size: f64,
    triangles: usize,
    chance: Chance,
}

impl Garden<'_> {
    /// Pieces that came early are the largest. Of a kind that comes all at once, each has any size in the range.
    pub(super) fn size(&self, point: &Point) -> f64 {
        let habit = self.options.habit(point.kind);
        let luck = Chance::new(self.options.seed, "size", point.number * 16 + point.kind as usize).unit();
        let age = (self.value - point.score.max(habit.from)) / (1.0 - habit.from);
        let size = match habit.from < 1.0 {
            true => blend(habit.size[0], habit.size[1], age.clamp(0.0, 1.0)) * blend(0.85, 1.1, luck),
            false => blend(habit.size[0], habit.size[1], luck),
        };
        size * self.terrain.scale * (self.value / habit.from).clamp(0.3, 1.0)
    }
}

pub(super) fn mesh(garden: &Garden, allotted: &[(Point, usize)], level: Level) -> Vec<Piece> {
    let mut allotted = allotted.to_vec();
    // A bone needs its lump first.
    allotted.sort_by_key(|(point, _)| (point.kind, point.number));
    let (mut pieces, mut lumps) = (Vec::new(), Vec::<Lump>::new());
    for (point, triangles) in &allotted {
        let (size, chance) = (garden.size(point), point.chance(garden.options.seed));
        let sprout = Sprout { garden, point, size, triangles: *triangles, chance };
        let lump = lumps.iter().find(|lump| lump.root == point.root);
        let meshes = match point.kind {
            Kind::Film => vec![film::fan(sprout)],
            Kind::Vein => vein::veins(sprout),
            Kind::Heap | Kind::Mound => {
                let (lump, meshes) = lump::mound(sprout, level);
                lumps.push(lump);
                meshes
            }
            Kind::Clot => vec![lump::clot(sprout)],
            Kind::Bone => lump.map(|lump| bone::long_bone(sprout, lump)).into_iter().collect(),
            Kind::Ribs => lump.map_or(Vec::new(), |lump| bone::ribs(sprout, lump)),
            Kind::Polyp => vec![cords::polyp(sprout)],
            Kind::Rope => vec![cords::rope(sprout)],
            Kind::Thread => vec![cords::thread(sprout)],
            Kind::Trunk => vec![cords::trunk(sprout)],
            Kind::Web => vec![cords::web(sprout)],
        };
        debug_assert!(meshes.iter().map(|one| one.mesh.triangles.len()).sum::<usize>() <= *triangles, "{point:?}");
        pieces.extend(meshes.into_iter().map(|vertices| Piece { kind: point.kind, vertices }));
    }
    pieces
}
