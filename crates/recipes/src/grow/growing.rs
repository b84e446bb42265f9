//! One host at one value, which is all that either style needs to make a layer.

use model::write::Vertices;

use super::choke;
use super::options::{Form, Grow, Style};
use super::plan::{Kind, Point};
use super::terrain::Terrain;
use crate::noise::{Rng, blend};
use crate::recipe::Targets;

/// For an output whose class sets no limit.
const NEAR_TRIANGLES: usize = 2000;
const CHOKE_TRIANGLES: usize = 2600;
const FAR_TRIANGLES: usize = 800;
/// The default `stand_out` is given for a corridor and a doorway of these widths.
const CORRIDOR_M: f64 = 3.0;
const DOORWAY_M: f64 = 2.5;

/// The most triangles at each LOD.
pub(super) struct Budget {
    pub(super) near: usize,
    pub(super) far: usize,
}

impl Budget {
    pub(super) fn new(targets: &Targets, points: &[Point]) -> Self {
        let is_choke = points.iter().any(|point| point.kind == Kind::Trunk);
        let near = targets.triangles.unwrap_or(if is_choke { CHOKE_TRIANGLES } else { NEAR_TRIANGLES });
        Self { near, far: targets.triangles_far.unwrap_or(FAR_TRIANGLES).min(near) }
    }
}

pub(super) struct Lods {
    pub(super) near: Vertices,
    pub(super) far: Vertices,
}

pub(super) struct Growing<'a> {
    pub(super) options: &'a Grow,
    pub(super) terrain: &'a Terrain,
    pub(super) value: f64,
}

impl Growing<'_> {
    /// A sheet's default takes the same share of any corridor or doorway.
    pub(super) fn stand_out(&self) -> f64 {
        let metres = self.options.stand_out(self.value);
        if self.options.style == Style::Pieces || self.options.stand_out.is_some() {
            return metres;
        }
        match self.terrain.form {
            Form::Wall => metres * self.terrain.square / CORRIDOR_M,
            Form::Doorway => metres * choke::opening(self.terrain).map_or(1.0, |opening| opening.size().x / DOORWAY_M),
            Form::Thing | Form::Floor | Form::Ceiling => metres,
        }
    }

    /// Pieces that came early are the largest. Of a kind that comes all at once, each has any size in the range.
    pub(super) fn size(&self, point: &Point) -> f64 {
        let params = self.options.params(point.kind);
        let luck = Rng::new(self.options.seed, "size", point.number * 16 + point.kind as usize).unit();
        let age = (self.value - point.score.max(params.from)) / (1.0 - params.from);
        let size = if params.from < 1.0 {
            blend(params.size[0], params.size[1], age.clamp(0.0, 1.0)) * blend(0.85, 1.1, luck)
        } else {
            blend(params.size[0], params.size[1], luck)
        };
        size * self.terrain.scale * (self.value / params.from).clamp(0.3, 1.0)
    }
}
