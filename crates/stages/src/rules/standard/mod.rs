//! House rules that are not numbers.

pub(crate) mod alpha_mode;
mod choice;
mod extension;
mod forbid;
mod grid;
mod named;
mod names;
mod overlap;
mod picture_format;
mod power_of_two;
mod require;
mod scenery;
mod tile;

use schemars::JsonSchema;
use serde::Deserialize;

use self::choice::Choice;
pub use self::overlap::OVERLAP;
use super::check::Check;
use crate::core::{Comparison, Mistake};

pub(crate) const CHECKS: &[Check<Standard>] = &[
    names::FILE_CHECK,
    names::CHECK,
    forbid::CHECK,
    require::CHECK,
    grid::CHECK,
    overlap::CHECK,
    tile::CHECK,
    extension::CHECK,
    picture_format::CHECK,
    alpha_mode::CHECK,
    scenery::CHECK,
    power_of_two::CHECK,
];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Standard {
    /// A regex that each name of a kind must match.
    names: names::Names,
    /// A regex that no name of a kind may match.
    forbid: forbid::Forbid,
    /// What the model must have.
    require: require::Require,
    /// The extensions that the model may use. A name may end in `*`.
    extensions: Choice<String>,
    /// The formats that its textures may have.
    picture_formats: Choice<picture_format::PictureFormat>,
    /// The alpha modes that its drawn materials may have.
    alpha_modes: Choice<alpha_mode::AlphaMode>,
    /// Each side of each texture must be a power of two.
    power_of_two: bool,
    /// The file may hold no camera.
    no_cameras: bool,
    /// The file may hold no light.
    no_lights: bool,
    /// Sizes must be multiples of a step.
    grid: Option<grid::Grid>,
    /// Placed objects may not pass through each other, or through the host.
    no_overlaps: Option<overlap::NoOverlaps>,
    /// The model must fit beside the tiles of its kit.
    tile: Option<tile::Tile>,
}

impl Standard {
    pub(super) fn required_attributes(&self) -> &[String] {
        &self.require.attributes
    }

    pub(super) fn mistakes(&self) -> Vec<Mistake> {
        let of_grid = self.grid.as_ref().and_then(grid::Grid::mistake);
        of_grid.into_iter().chain(self.tile.as_ref().and_then(tile::Tile::mistake)).collect()
    }

    pub(super) fn tile_globs(&self) -> &[String] {
        self.tile.as_ref().map_or(&[], |tile| &tile.like)
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self {
            names,
            forbid,
            require,
            extensions,
            picture_formats,
            alpha_modes,
            power_of_two,
            no_cameras,
            no_lights,
            grid,
            no_overlaps,
            tile,
        } = self;
        comparison.within("names", |comparison| names.compare(&new.names, comparison));
        comparison.within("forbid", |comparison| forbid.compare(&new.forbid, comparison));
        comparison.within("require", |comparison| require.compare(&new.require, comparison));
        comparison.within("extensions", |comparison| extensions.compare(&new.extensions, comparison));
        comparison.within("picture_formats", |comparison| picture_formats.compare(&new.picture_formats, comparison));
        comparison.within("alpha_modes", |comparison| alpha_modes.compare(&new.alpha_modes, comparison));
        comparison.switch("power_of_two", *power_of_two, new.power_of_two);
        comparison.switch("no_cameras", *no_cameras, new.no_cameras);
        comparison.switch("no_lights", *no_lights, new.no_lights);
        comparison.table("grid", grid.as_ref(), new.grid.as_ref(), grid::Grid::compare);
        comparison.table("no_overlaps", no_overlaps.as_ref(), new.no_overlaps.as_ref(), overlap::NoOverlaps::compare);
        comparison.table("tile", tile.as_ref(), new.tile.as_ref(), tile::Tile::compare);
    }
}
