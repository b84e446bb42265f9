//! One host at one value, which is all that either style needs to make a layer.

use super::options::Grow;
use super::plan::Point;
use super::terrain::Terrain;
use crate::noise::{Rng, blend};

pub(super) struct Growing<'a> {
    pub(super) options: &'a Grow,
    pub(super) terrain: &'a Terrain,
    pub(super) value: f64,
}

impl Growing<'_> {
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
