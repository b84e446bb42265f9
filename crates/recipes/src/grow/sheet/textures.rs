//! The sheet's textures, which tile, and the vertex colours that go over them.
//!
//! A vertex colour can only darken. So the texture is as pale as the palest flesh, and the vertex colours bring most
//! of it down to red.

use geometry::{DVec2, DVec3, dvec2};

use crate::color::Color;
use crate::grow::atlas::SIDE;
use crate::grow::textures::{Appearance, Texel};
use crate::noise::{blend, layered, ramp, tiling_cells};

/// How many metres of a wall the texture spans.
pub(super) const TILE_M: f64 = 1.45;
/// A stretch of tendon, which bones and sinews use too.
const PALE_MIDDLE: DVec2 = dvec2(0.3, 0.7);
const PALE_REACH: DVec2 = dvec2(0.09, 0.012);

/// The UV of a place in the pale patch. Each coordinate runs from -1 to 1.
pub(super) fn in_pale_patch(place: DVec2) -> DVec2 {
    PALE_MIDDLE + place * PALE_REACH * 0.7
}

/// Vertex colours, each of which turns the texture into one kind of tissue.
pub(super) struct Tints {
    pub(super) flesh: DVec3,
    pub(super) fat: DVec3,
    pub(super) bruise: DVec3,
    pub(super) hollow: DVec3,
    pub(super) rim: DVec3,
    /// These two are for the pale patch.
    pub(super) sinew: DVec3,
    pub(super) bone: DVec3,
}

impl Tints {
    pub(super) fn of(look: &Appearance) -> Self {
        let tint = |wanted: DVec3, texture: DVec3| (Color(wanted).linear() / Color(texture).linear().max(DVec3::splat(1e-4))).min(DVec3::ONE);
        let (muscle, pale) = (muscle(look), pale(look));
        Self {
            flesh: tint(look.flesh * 0.92, muscle),
            fat: tint(look.fat.lerp(look.bone, 0.4) * 0.72, muscle),
            bruise: tint(look.vessel.lerp(look.flesh, 0.42), muscle),
            hollow: tint(look.vessel.lerp(look.film, 0.4), muscle),
            rim: tint(look.film.lerp(look.vessel, 0.4) * 0.62, muscle),
            sinew: tint(look.fat * 0.9, pale),
            bone: tint(look.bone, pale),
        }
    }
}

/// The commonest colour of the texture.
fn muscle(look: &Appearance) -> DVec3 {
    look.flesh.lerp(look.fat, 0.52)
}

fn pale(look: &Appearance) -> DVec3 {
    (look.fat.max(look.bone) * 1.1).min(DVec3::ONE)
}

/// Noise with this many bumps along each side.
fn noise(seed: u64, uv: DVec2, bumps: [i64; 2], layers: u32) -> f64 {
    layered(seed * 16, uv, bumps, layers)
}

/// 1 on a line where noise crosses its middle, and 0 from `width` away. It is round in section.
fn vessel(noise: f64, width: f64) -> f64 {
    let off = (noise - 0.5).abs() / width.max(1e-9);
    (1.0 - off * off).max(0.0)
}

/// Bundles of fibre, with beds of fat, wet pits, and vessels over them all. `at` is in pixels.
pub(in crate::grow) fn texel(look: &Appearance, at: DVec2) -> Texel {
    let uv = at / f64::from(SIDE);
    let warp = |seed, bumps| dvec2(noise(seed, uv, [bumps; 2], 2), noise(seed + 1, uv, [bumps; 2], 2)) - 0.5;
    let flowing = uv + warp(1, 3) * 0.3;
    let bent = uv + warp(3, 9) * 0.05;

    let bundle = (noise(5, flowing, [3, 22], 2) - 0.5).abs() * 4.0;
    let plump = ramp(0.0, 0.7, bundle).sqrt();
    let fibre = noise(6, flowing, [10, 110], 2);
    let mottle = noise(7, uv, [7, 7], 4);
    let is_fibrous = ramp(0.36, 0.56, noise(8, uv, [3, 3], 2));
    let mut color = muscle(look) * (0.72 + 0.42 * mottle + 0.3 * (fibre - 0.5) * is_fibrous);
    color = color.lerp(look.film, 0.6 * (1.0 - plump) * is_fibrous);
    let mut height = is_fibrous * (4.5 * plump + 1.0 * fibre) + 7.0 * mottle;
    let mut gloss = 0.55 + 0.5 * noise(9, uv, [6, 6], 2);

    let off_patch = ((uv - PALE_MIDDLE) / PALE_REACH).length() + 1.2 * (fibre - 0.5);
    let streak = ramp(0.66, 0.76, noise(10, flowing, [4, 36], 3)) * is_fibrous;
    let tendon = streak.max(ramp(1.7, 1.1, off_patch));
    let lobule = tiling_cells(11, bent, 34);
    let round = ramp(0.0, 0.55, lobule.depth).sqrt();
    let is_fat = (1.0 - is_fibrous) * ramp(0.44, 0.62, noise(12, uv, [6, 6], 2) + 0.25 * (lobule.id - 0.5));
    color = color.lerp(look.flesh.lerp(pale(look), 0.25 + 0.7 * round), is_fat).lerp(pale(look) * (0.85 + 0.2 * fibre), tendon);
    height += (1.0 - is_fibrous) * (0.8 + 2.4 * is_fat) * round + 1.5 * tendon;
    gloss -= 0.3 * is_fat;

    let is_free = ramp(1.2, 2.4, off_patch);
    let pit = tiling_cells(13, bent + warp(14, 20) * 0.02, 9);
    let is_pit = ramp(0.42, 0.7, pit.depth) * ramp(0.7, 0.75, pit.id) * is_free;
    color = color.lerp(look.vessel * 1.1, 0.85 * is_pit);
    height = blend(height, -3.0, is_pit);
    gloss = blend(gloss, 1.4, is_pit);

    let trunk = vessel(noise(16, bent, [4, 4], 2), 0.022 * ramp(0.3, 0.6, noise(17, uv, [3, 3], 1)));
    let twig = vessel(noise(18, bent, [9, 9], 3), 0.02 * ramp(0.42, 0.66, noise(19, uv, [5, 5], 1)));
    color = color.lerp(look.vessel.lerp(look.flesh, 0.35), is_free * (0.85 * trunk).max(0.6 * twig));
    height += is_free * (3.2 * trunk + 1.0 * twig) + 0.35 * noise(20, uv, [170, 170], 1);
    Texel { color, alpha: 1.0, height, gloss: gloss.min(1.0 / look.wetness.max(0.01)) }
}
