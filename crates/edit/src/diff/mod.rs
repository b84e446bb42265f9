//! What a game could tell apart in two models: their names, surfaces, looks and poses.
//!
//! Encoding, unused data and how a transform is split between a node and its mesh do not count.

mod change;
mod clips;
mod corners;
mod faces;
mod materials;
mod nodes;
mod pairs;
mod textures;

use geometry::Surface;
use model::Model;

pub use self::change::{Change, Kind, What};

/// Surfaces that are nearer than this are the same.
const SAME_M: f64 = 1e-5;

#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// The furthest that either near surface is from the other. 0 where one has none.
    pub surface_m: f64,
    pub changes: Vec<Change>,
    has_moved: bool,
}

impl Diff {
    pub fn is_same(&self) -> bool {
        self.changes.is_empty() && !self.has_moved
    }

    /// One for each change, and one for the surface if it moved.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.changes.iter().map(Change::to_string).collect();
        if self.has_moved {
            lines.push(format!("the surface moved by up to {}", length(self.surface_m)));
        }
        lines
    }
}

pub fn compare(old: &Model, new: &Model) -> Diff {
    let models = [old, new];
    // Far from the origin, a 32-bit float is coarser than `SAME_M`.
    let parts = old.parts.iter().chain(&new.parts).map(|part| part.mesh.bounds());
    let reach = parts.map(|bounds| bounds.min.abs().max(bounds.max.abs()).max_element()).fold(0.0, f64::max);
    let tolerance = SAME_M.max(2.0 * f64::from(f32::EPSILON) * reach);

    let textures = textures::compare(models);
    let materials = materials::compare(models, &textures);
    let nodes = nodes::Matching::new(models, tolerance);
    let surfaces = faces::compare(&nodes, &materials, tolerance);

    let mut changes = nodes.changes(&surfaces.changed);
    changes.extend(materials.changes(!surfaces.changed.is_empty()));
    changes.extend(clips::compare(&nodes, &surfaces.carriers, tolerance));
    changes.extend(textures.changes);
    changes.sort_by_key(|change| change.kind);
    let surface_m = if surfaces.changed.is_empty() && nodes.is_whole() { 0.0 } else { distance(old, new, 1e-6) };
    Diff { surface_m, changes, has_moved: surface_m > tolerance }
}

/// The furthest that either near surface is from the other, to within `tolerance`.
pub(crate) fn distance(old: &Model, new: &Model, tolerance: f64) -> f64 {
    let [old, new]: [Surface; 2] =
        [old, new].map(|model| model.near().flat_map(|part| part.mesh.iter()).filter(faces::is_drawn).collect());
    old.deviation(&new, tolerance).map_or(0.0, |gap| gap.length())
}

pub(crate) fn length(metres: f64) -> String {
    match metres * 1000.0 {
        1000.0.. => format!("{metres:.2} m"),
        millimetres @ 10.0.. => format!("{millimetres:.0} mm"),
        millimetres => format!("{millimetres:.2} mm"),
    }
}
