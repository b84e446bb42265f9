//! Random numbers and noise that are the same on every machine.

use geometry::{DVec2, DVec3, dvec2, dvec3};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;

/// A stream of random numbers. Each thing that draws has a stream of its own, so that adding one never moves another.
#[derive(Clone, Debug)]
pub(crate) struct Rng(Pcg32);

/// SplitMix64's finaliser.
fn scramble(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

fn mix(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, |sum, part| scramble(sum ^ part.wrapping_add(0x9e37_79b9_7f4a_7c15)))
}

impl Rng {
    pub(crate) fn new(seed: u64, purpose: &str, number: usize) -> Self {
        Self(Pcg32::new(mix([seed, number as u64]), mix(purpose.bytes().map(u64::from))))
    }

    /// From 0 up to 1.
    pub(crate) fn unit(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    pub(crate) fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * self.unit()
    }

    pub(crate) fn in_cube(&mut self) -> DVec3 {
        dvec3(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }
}

/// A number from 0 to 1 for a cell of a lattice.
fn at_cell(seed: u64, cell: [i64; 3]) -> f64 {
    let [x, y, z] = cell.map(|index| index as u64);
    let hash = scramble(
        seed.wrapping_mul(0x2545_f491_4f6c_dd1d)
            ^ x.wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ y.wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
            ^ z.wrapping_mul(0x1656_67b1_9e37_79f9),
    );
    (hash >> 11) as f64 / (1_u64 << 53) as f64
}

fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

pub(crate) fn blend(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// 0 up to `from`, 1 past `to`, and smooth between.
pub(crate) fn ramp(from: f64, to: f64, value: f64) -> f64 {
    ease(((value - from) / (to - from)).clamp(0.0, 1.0))
}

/// Smooth noise from 0 to 1 over a texture, with `cells` bumps along each side. It tiles, which noise crates do not.
pub(crate) fn tiling(seed: u64, uv: DVec2, cells: [i64; 2]) -> f64 {
    let point = uv * dvec2(cells[0] as f64, cells[1] as f64);
    let (corner, share) = (point.floor(), (point - point.floor()).map(ease));
    let at = |x: i64, y: i64| {
        at_cell(seed, [(corner.x as i64 + x).rem_euclid(cells[0]), (corner.y as i64 + y).rem_euclid(cells[1]), 0])
    };
    blend(blend(at(0, 0), at(1, 0), share.x), blend(at(0, 1), at(1, 1), share.x), share.y)
}

/// [`tiling`], with finer and fainter noise laid over it.
pub(crate) fn layered(seed: u64, uv: DVec2, cells: [i64; 2], layers: u32) -> f64 {
    let weight = |layer: u32| 1.0 / f64::from(1 << layer);
    let sum: f64 = (0..layers)
        .map(|layer| tiling(seed.wrapping_add(layer.into()), uv, cells.map(|count| count << layer)) * weight(layer))
        .sum();
    sum / (2.0 - 2.0 * weight(layers))
}

/// Smooth noise from 0 to 1 through space, with bumps a unit apart and finer, fainter ones over them.
pub(crate) fn solid(seed: u64, point: DVec3, layers: u32) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for layer in 0..layers {
        let fineness = f64::from(1 << layer);
        // The turn keeps the lattice from lining up with a host's faces.
        let turned = dvec3(point.dot(TURN[0]), point.dot(TURN[1]), point.dot(TURN[2])) * fineness;
        let (corner, share) = (turned.floor(), (turned - turned.floor()).map(ease));
        let seed = seed.wrapping_add(u64::from(layer) << 32);
        let at =
            |x: i64, y: i64, z: i64| at_cell(seed, [corner.x as i64 + x, corner.y as i64 + y, corner.z as i64 + z]);
        let row = |y, z| blend(at(0, y, z), at(1, y, z), share.x);
        let slab = |z| blend(row(0, z), row(1, z), share.y);
        sum += blend(slab(0), slab(1), share.z) / fineness;
        total += 1.0 / fineness;
    }
    sum / total
}

const TURN: [DVec3; 3] = [dvec3(0.0, 0.8, 0.6), dvec3(-0.8, 0.36, -0.48), dvec3(-0.6, -0.48, 0.64)];

/// Where a point lies in [`cells`].
pub(crate) struct InCell {
    /// How far it is from the cell's border.
    pub(crate) depth: f64,
    /// From 0 to 1, and the same all over the cell.
    pub(crate) id: f64,
}

/// Voronoi cells round scattered seeds, a unit apart.
pub(crate) fn cells(seed: u64, point: DVec2) -> InCell {
    voronoi(seed, point, |index| index)
}

/// [`cells`] over a texture, with `count` along each side. They tile.
pub(crate) fn tiling_cells(seed: u64, uv: DVec2, count: i64) -> InCell {
    voronoi(seed, uv * count as f64, |index| index.rem_euclid(count))
}

fn voronoi(seed: u64, point: DVec2, wrap: impl Fn(i64) -> i64) -> InCell {
    let (mut nearest, mut second, mut own) = (f64::MAX, f64::MAX, 0.0);
    for step in 0..9 {
        let corner = point.floor() + dvec2(f64::from(step % 3 - 1), f64::from(step / 3 - 1));
        let at = |layer: i64| at_cell(seed, [wrap(corner.x as i64), wrap(corner.y as i64), layer]);
        let distance = point.distance(corner + dvec2(at(0), at(1)));
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, own) = (distance, at(2));
        }
    }
    InCell { depth: second - nearest, id: own }
}
