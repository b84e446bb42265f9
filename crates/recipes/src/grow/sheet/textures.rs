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
    /// Where the sheet is thin.
    pub(super) film: DVec3,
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
        let tint = |wanted: DVec3, texture: DVec3| {
            (Color(wanted).linear() / Color(texture).linear().max(DVec3::splat(1e-4))).min(DVec3::ONE)
        };
        let (muscle, pale) = (muscle(look), pale(look));
        Self {
            flesh: tint(look.flesh * 0.92, muscle),
            film: tint(look.film.lerp(look.flesh, 0.3), muscle),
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

/// `at` is in pixels.
pub(in crate::grow) fn texel(look: &Appearance, at: DVec2) -> Texel {
    let uv = at / f64::from(SIDE);
    let warp = |seed, bumps| dvec2(noise(seed, uv, [bumps; 2], 2), noise(seed + 1, uv, [bumps; 2], 2)) - 0.5;
    let flowing = uv + warp(1, 3) * 0.3;
    let bent = uv + warp(3, 9) * 0.05;
    let fibre = noise(6, flowing, [10, 110], 2);
    let place = Place {
        uv,
        flowing,
        bent,
        fibre,
        is_fibrous: ramp(0.36, 0.56, noise(8, uv, [3, 3], 2)),
        off_patch: ((uv - PALE_MIDDLE) / PALE_REACH).length() + 1.2 * (fibre - 0.5),
    };
    let mut texel = place.muscle(look);
    place.add_fat_and_tendon(look, &mut texel);
    place.add_pits_and_vessels(look, &mut texel);
    place.add_fuzz(look, &mut texel);
    texel.gloss = texel.gloss.min(1.0 / look.wetness.max(0.01));
    texel
}

/// A place on the texture.
struct Place {
    uv: DVec2,
    /// The same, moved by long waves.
    flowing: DVec2,
    /// And by short ones.
    bent: DVec2,
    /// The fine grain there, from 0 to 1.
    fibre: f64,
    /// From 0 where the flesh is smooth or fatty to 1 where it is in bundles.
    is_fibrous: f64,
    /// Under 1 in the pale patch.
    off_patch: f64,
}

impl Place {
    fn muscle(&self, look: &Appearance) -> Texel {
        let bundle = (noise(5, self.flowing, [3, 22], 2) - 0.5).abs() * 4.0;
        let plump = ramp(0.0, 0.7, bundle).sqrt();
        let mottle = noise(7, self.uv, [7, 7], 4);
        let color = muscle(look) * (0.72 + 0.42 * mottle + 0.3 * (self.fibre - 0.5) * self.is_fibrous);
        let grain = noise(20, self.uv, [170, 170], 1);
        Texel {
            color: color.lerp(look.film, 0.5 * (1.0 - plump) * self.is_fibrous),
            alpha: 1.0,
            height: self.is_fibrous * (4.5 * plump + self.fibre) + 7.0 * mottle + 0.35 * grain,
            gloss: 0.55 + 0.5 * noise(9, self.uv, [6, 6], 2),
        }
    }

    fn add_fat_and_tendon(&self, look: &Appearance, texel: &mut Texel) {
        let streak = ramp(0.66, 0.76, noise(10, self.flowing, [4, 36], 3)) * self.is_fibrous;
        let tendon = streak.max(ramp(1.7, 1.1, self.off_patch));
        // Straight borders between the lobules would read as scales.
        let wobble = dvec2(noise(21, self.uv, [24, 24], 2), noise(22, self.uv, [24, 24], 2)) * 0.03;
        let round = ramp(-0.1, 0.7, tiling_cells(11, self.bent + wobble, 26).depth);
        let is_fat = (1.0 - self.is_fibrous) * ramp(0.4, 0.68, noise(12, self.uv, [6, 6], 3));
        texel.color = texel.color.lerp(look.flesh.lerp(pale(look), 0.6 + 0.3 * round), is_fat);
        texel.color = texel.color.lerp(pale(look) * (0.85 + 0.2 * self.fibre), tendon);
        texel.height += (1.0 - self.is_fibrous) * (0.3 + 2.6 * is_fat) * round + 1.5 * tendon;
        texel.gloss -= 0.3 * is_fat;
    }

    fn add_pits_and_vessels(&self, look: &Appearance, texel: &mut Texel) {
        let is_free = ramp(1.2, 2.4, self.off_patch);
        // Spread evenly, pits read as spots from afar.
        let is_pitted = ramp(0.58, 0.72, noise(15, self.uv, [4, 4], 1));
        let depth = 2.0 * tiling_cells(13, self.bent, 6).depth * noise(14, self.uv, [14, 14], 2);
        let is_pit = ramp(0.35, 0.95, depth * is_pitted) * is_free;
        texel.color = texel.color.lerp(look.vessel.lerp(look.film, 0.7), 0.6 * is_pit);
        texel.height = blend(texel.height, -4.0, is_pit);
        texel.gloss = blend(texel.gloss, 1.4, is_pit);

        let trunk = vessel(noise(16, self.bent, [4, 4], 2), 0.022 * ramp(0.3, 0.6, noise(17, self.uv, [3, 3], 1)));
        let twig = vessel(noise(18, self.bent, [9, 9], 3), 0.02 * ramp(0.42, 0.66, noise(19, self.uv, [5, 5], 1)));
        texel.color = texel.color.lerp(look.vessel.lerp(look.flesh, 0.35), is_free * (0.7 * trunk).max(0.55 * twig));
        texel.height += is_free * (2.2 * trunk + twig);
    }

    fn add_fuzz(&self, look: &Appearance, texel: &mut Texel) {
        let fuzz = look.fuzz * ramp(1.2, 2.4, self.off_patch);
        if fuzz > 0.0 {
            let tuft = 0.55 * noise(23, self.uv, [256, 256], 1) + 0.45 * noise(24, self.uv, [36, 36], 3);
            texel.color = texel.color.lerp(muscle(look) * (0.3 + 1.4 * tuft), fuzz);
            texel.height = blend(texel.height, 4.0 * tuft, fuzz);
        }
    }
}
