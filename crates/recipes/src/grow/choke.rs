//! The plan of what narrows a doorway, and at last shuts it.

use std::f64::consts::PI;

use geometry::{Bounds, DVec3, dvec3};

use super::options::Grow;
use super::plan::{Kind, Point};
use super::terrain::{Spot, Terrain};
use crate::noise::{Rng, blend};

/// The way through, as a flat box in the middle of the host's depth.
pub(super) fn opening(terrain: &Terrain) -> Option<Bounds> {
    let bounds = terrain.bounds;
    let (left, right) = terrain.own_band().gap(bounds.min.x, bounds.max.x)?;
    let middle = dvec3(left.midpoint(right), terrain.step.midpoint(terrain.tallest), bounds.center().z);
    let meets = |direction| terrain.land(middle, direction, f64::INFINITY).map(|spot| spot.at);
    let has_jambs = meets(DVec3::X).is_some() && meets(DVec3::NEG_X).is_some();
    if !has_jambs {
        return None;
    }
    let sill = meets(DVec3::NEG_Y).map_or(0.0, |at| at.y);
    let lintel = meets(DVec3::Y)?.y;
    Some(Bounds { min: dvec3(left, sill, middle.z), max: dvec3(right, lintel, middle.z) })
}

/// A place on a trunk's axis, from 0 at its root to 1. It is bowed, and snakes.
pub(super) fn along_trunk(trunk: &Point, seed: u64, share: f64) -> DVec3 {
    let (mut rng, way) = (trunk.rng(seed), trunk.end - trunk.root.at);
    let aside = way.cross(DVec3::Z);
    let wave = |halves: f64| libm::sin(PI * share * halves);
    let (bow, snake, depth) = (rng.between(-0.06, 0.06), rng.between(0.02, 0.035), rng.between(0.02, 0.07));
    let side = if trunk.number % 4 < 2 { 1.0 } else { -1.0 };
    trunk.root.at
        + way * share
        + aside * (bow * wave(1.0) + side * snake * wave(if rng.unit() < 0.5 { 3.0 } else { 4.0 }))
        + DVec3::Z * way.length() * (side * depth * wave(1.0) + 0.012 * wave(3.0))
}

struct Frame<'a> {
    options: &'a Grow,
    terrain: &'a Terrain,
    opening: Bounds,
}

impl Frame<'_> {
    /// A place in the opening, by shares of its width and height.
    fn within(&self, across: f64, up: f64) -> DVec3 {
        self.opening.min + self.opening.size() * dvec3(across, up, 0.0)
    }

    /// Where a ray meets the frame. A doorway with no sill has the ground in its place.
    fn rim(&self, from: DVec3, direction: DVec3) -> Spot {
        let run = self.terrain.free_run(from, direction, self.opening.size().length());
        Spot { at: from + direction * run, normal: -direction }
    }

    fn rng(&self, purpose: &str, number: usize) -> Rng {
        Rng::new(self.options.seed, purpose, number)
    }

    /// Two thirds are on the jambs. The rest are on the sill, and come with the trunks.
    fn heaps(&self) -> impl Iterator<Item = Point> {
        let params = self.options.params(Kind::Heap);
        let on_jambs = (params.count * 2).div_ceil(3);
        (0..params.count).map(move |number| {
            let (jitter, is_left) = (self.rng("heap", number).between(-0.04, 0.04), number % 2 == 0);
            let (root, score) = if number < on_jambs {
                let up = [0.2, 0.44, 0.62, 0.1][number % 4] + jitter;
                (self.rim(self.within(0.5, up), if is_left { DVec3::NEG_X } else { DVec3::X }), params.from)
            } else {
                let root = self.rim(self.within(if is_left { 0.32 } else { 0.64 } + jitter, 0.5), DVec3::NEG_Y);
                (root, self.options.params(Kind::Trunk).from.max(params.from))
            };
            Point::new(Kind::Heap, number, root, score)
        })
    }

    /// The even ones run from sill to lintel, and the odd ones from jamb to jamb.
    fn trunks(&self) -> Vec<Point> {
        let params = self.options.params(Kind::Trunk);
        let trunk = |number: usize| {
            let (mut rng, is_upright) = (self.rng("trunk", number), number.is_multiple_of(2));
            let lanes = (params.count + usize::from(is_upright)) / 2;
            let lane = blend(0.12, 0.92, ((number / 2) as f64 + 0.5) / lanes as f64);
            let slant = rng.between(0.03, 0.13) * if number % 4 < 2 { 1.0 } else { -1.0 };
            let [root, end] = [-1.0, 1.0].map(|side: f64| match is_upright {
                true => self.rim(self.within(lane - 0.02 + side * slant, 0.5), DVec3::Y * side),
                false => self.rim(self.within(0.5, lane + side * slant), DVec3::X * side),
            });
            Point { end: end.at, ..Point::new(Kind::Trunk, number, root, params.from) }
        };
        (0..params.count).map(trunk).collect()
    }

    /// Each leaves the middle third of a trunk, and they fan out to all of the rim.
    fn webs(&self, trunks: &[Point]) -> Vec<Point> {
        let params = self.options.params(Kind::Web);
        let web = |number: usize| {
            let mut rng = self.rng("web", number);
            let (sin, cos) = libm::sincos(PI * (-0.15 + 1.3 * (number as f64 + rng.unit()) / params.count as f64));
            let edge = self.rim(self.opening.center(), dvec3(cos, sin, 0.0)).at;
            let share = rng.between(1.0 / 3.0, 2.0 / 3.0);
            let starts = trunks.iter().map(|trunk| (along_trunk(trunk, self.options.seed, share), trunk.score));
            let misfit = |at: DVec3| (at.distance(edge) - self.opening.size().x * 0.36).abs();
            let (at, score) = starts.min_by(|a, b| misfit(a.0).total_cmp(&misfit(b.0)))?;
            let root = Spot { at, normal: DVec3::Z };
            Some(Point { end: edge, ..Point::new(Kind::Web, number, root, params.from.max(score)) })
        };
        (0..params.count).filter_map(web).collect()
    }

    fn clots(&self, trunks: &[Point]) -> Vec<Point> {
        let params = self.options.params(Kind::Clot);
        let (upright, lod): (Vec<&Point>, Vec<&Point>) = trunks.iter().partition(|trunk| trunk.number % 2 == 0);
        let samples = |trunk: &Point| {
            (2..39).map(|step| along_trunk(trunk, self.options.seed, f64::from(step) / 40.0)).collect::<Vec<_>>()
        };
        let clot = |number: usize| {
            let one = upright.get(number.checked_rem(upright.len())?)?;
            let other = lod.get((number / upright.len() + [2, 0, 3, 1][number % 4]).checked_rem(lod.len())?)?;
            let others = samples(other);
            let pairs = samples(one).into_iter().flat_map(|a| others.iter().map(move |&b| (a, b)));
            let apart = |(a, b): &(DVec3, DVec3)| (a - b).truncate().length();
            let (a, b) = pairs.min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
            let root = Spot { at: a.midpoint(b), normal: DVec3::Z };
            Some(Point::new(Kind::Clot, number, root, params.from.max(one.score)))
        };
        (0..params.count).filter_map(clot).collect()
    }
}

pub(super) fn plan(options: &Grow, terrain: &Terrain) -> Result<Vec<Point>, String> {
    let opening =
        opening(terrain).ok_or("seen along Z it has no opening with two jambs and a lintel, as a doorway does")?;
    let frame = Frame { options, terrain, opening };
    let trunks = frame.trunks();
    Ok(frame.heaps().chain(frame.webs(&trunks)).chain(frame.clots(&trunks)).chain(trunks).collect())
}
