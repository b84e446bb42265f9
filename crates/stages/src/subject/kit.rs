//! What the tiles of a modular kit have in common.

use std::sync::OnceLock;

use geometry::DVec3;
use geometry::outline::{Outline, Side};
use model::Model;

use super::profile::Profile;
use super::{Dependency, Subject};
use crate::core::units::{exceeds, metres};

/// An outline with more sides is round, and no tile.
const MOST_SIDES: usize = 64;

/// A class's kit. It is worked out once for all of the class's models.
#[derive(Default)]
pub struct SharedKit(OnceLock<Result<Kit, String>>);

/// The outline that the tiles share, and every kind of side that they have.
pub(crate) struct Kit {
    pub(crate) sides: Vec<Side>,
    pub(crate) templates: Vec<Template>,
    pub(crate) tolerance: f64,
}

pub(crate) struct Template {
    pub(crate) path: String,
    pub(crate) length: f64,
    pub(crate) profile: Profile,
}

const NO_TILES: &str = "`standard.tile.like` matches no model";

impl<'a> Subject<'a> {
    /// The error says why its tiles make no kit.
    pub(crate) fn kit(&self, tolerance: f64) -> Result<&'a Kit, &'a str> {
        let shared = self.kit.ok_or(NO_TILES)?;
        shared.0.get_or_init(|| Kit::of(self.tiles, tolerance)).as_ref().map_err(String::as_str)
    }
}

pub(crate) fn points(model: &Model) -> impl Iterator<Item = DVec3> {
    model.near().flat_map(|part| part.mesh.positions.iter().copied())
}

/// How far the furthest point lies outside some sides, and that point.
pub(crate) fn furthest_outside(sides: &[Side], points: impl Iterator<Item = DVec3>) -> Option<(f64, DVec3, Side)> {
    let mut furthest: Option<(f64, DVec3, Side)> = None;
    for point in points {
        for side in sides {
            if side.beyond(point) > furthest.map_or(0.0, |(distance, ..)| distance) {
                furthest = Some((side.beyond(point), point, *side));
            }
        }
    }
    furthest
}

impl Kit {
    fn of(tiles: &[Dependency], tolerance: f64) -> Result<Self, String> {
        let mut models = Vec::new();
        for tile in tiles {
            let file = tile.model.map_err(|cause| format!("the tile {} cannot be read: {cause}", tile.path))?;
            let outline = Outline::of(points(&file.model), tolerance / 2.0);
            match outline.filter(|outline| outline.corners.len() <= MOST_SIDES) {
                Some(outline) => models.push((tile.path, &file.model, outline.sides())),
                None => return Err(format!("from above, {} has no outline of 3 to {MOST_SIDES} sides", tile.path)),
            }
        }
        let Some((first_path, first, sides)) = models.first() else {
            return Err(NO_TILES.into());
        };
        let mut templates = Vec::new();
        for (path, model, own_sides) in &models {
            let outside = [furthest_outside(sides, points(model)), furthest_outside(own_sides, points(first))];
            if let Some((distance, ..)) = outside.into_iter().flatten().find(|one| exceeds(one.0, 2.0 * tolerance)) {
                return Err(format!("the outlines of {first_path} and {path} differ by {}", metres(distance)));
            }
            for side in sides {
                let profile = Profile::of(model, side, tolerance);
                templates.push(Template { path: path.to_string(), length: side.length, profile: profile.mirrored() });
                templates.push(Template { path: path.to_string(), length: side.length, profile });
            }
        }
        Ok(Self { sides: sides.clone(), templates, tolerance })
    }
}
