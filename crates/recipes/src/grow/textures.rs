//! The colour, normal and roughness textures. They follow from the look alone, so all layers of one look share them.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use geometry::{DVec2, DVec3, dvec2, dvec3};
use model::RgbaImage;

use super::atlas::{BONE, FILM, FLESH, SIDE, SINEW};
use super::options::Style;
use super::sheet;
use crate::color::pixel;
use crate::noise::{InCell, blend, cells, layered, ramp, tiling};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Appearance {
    pub(super) name: String,
    pub(super) style: Style,
    pub(super) flesh: DVec3,
    pub(super) fat: DVec3,
    pub(super) vessel: DVec3,
    pub(super) film: DVec3,
    pub(super) bone: DVec3,
    pub(super) wetness: f64,
    pub(super) fuzz: f64,
    pub(super) opacity: f64,
    pub(super) is_cut: bool,
}

/// Each texture's file name and PNG.
type Set = [(String, Vec<u8>); 3];

pub(super) struct Texel {
    pub(super) color: DVec3,
    pub(super) alpha: f64,
    /// In pixels.
    pub(super) height: f64,
    /// From 0 where it is dull to 1 where it can shine.
    pub(super) gloss: f64,
}

/// Noise with bumps about `size` pixels apart.
fn noise(seed: u64, at: DVec2, size: DVec2, layers: u32) -> f64 {
    layered(seed * 16, at / size / 1024.0, [1024, 1024], layers)
}

fn bumps(seed: u64, at: DVec2, size: f64, layers: u32) -> f64 {
    noise(seed, at, DVec2::splat(size), layers)
}

fn warped(at: DVec2, size: f64, by: f64) -> DVec2 {
    at + (dvec2(bumps(1, at, size, 2), bumps(2, at, size, 2)) - 0.5) * by
}

/// 1 on a line where noise crosses its middle, and 0 from `width` away.
fn line(noise: f64, width: f64) -> f64 {
    1.0 - ramp(0.0, width, (noise - 0.5).abs())
}

impl Appearance {
    /// Lobules, with fat in some of the creases between them and vessels across.
    fn flesh(&self, at: DVec2) -> Texel {
        let bent = warped(at, 34.0, 34.0);
        let InCell { depth: edge, id: luck } = cells(3, bent / dvec2(44.0, 29.0));
        let grain = super::loft::heading(luck * 40.0);
        let fibre = noise(4, dvec2(bent.dot(grain), bent.perp_dot(grain)), dvec2(26.0, 3.0), 2);
        let (plump, mottle) = (ramp(0.0, 0.5, edge), bumps(5, at, 70.0, 4));
        let fatty = ramp(0.48, 0.7, bumps(6, at, 50.0, 3));
        let fat = (1.0 - ramp(0.03, 0.1 + 0.2 * fatty, edge + 0.25 * (fibre - 0.5))) * fatty;
        let vessel = line(bumps(7, bent, 75.0, 3), 0.016) * ramp(0.35, 0.6, bumps(8, at, 90.0, 1));
        let muscle = self.flesh.lerp(self.fat, 0.22 * ramp(0.5, 1.0, (luck + mottle) / 1.7))
            * (0.62 + 0.3 * fibre + 0.4 * mottle);
        let color = self.vessel.lerp(muscle, 0.3 + 0.7 * ramp(-0.02, 0.24, edge)).lerp(self.fat * 0.85, fat * 0.75);
        Texel {
            color: color.lerp(self.vessel, vessel * 0.8),
            alpha: 1.0,
            height: 3.6 * plump + 1.1 * fibre + 0.7 * bumps(21, at, 3.0, 1) + 1.5 * vessel + 2.0 * fat,
            gloss: 0.55 + 0.45 * mottle - 0.3 * fat,
        }
    }

    /// Rough and bumpy, since a glossy flat fan reads as glass. It dries to a crust at its rim.
    fn film(&self, at: DVec2) -> Texel {
        let out = (at - FILM.middle()).length() / FILM.reach().x;
        let (bent, mottle) = (warped(at, 24.0, 22.0), bumps(9, at, 26.0, 4));
        let net = 1.0 - ramp(0.0, 0.16, cells(10, bent / 30.0).depth);
        let blister = ramp(0.62, 0.8, bumps(11, at, 7.0, 2));
        let crust = ramp(0.62, 1.0, out + 0.5 * (mottle - 0.5));
        let raw = self.film.lerp(self.flesh, 0.7 * ramp(0.45, 0.75, mottle)) * (0.8 + 0.4 * bumps(12, at, 4.0, 2));
        let color = raw.lerp(self.vessel, 0.5 * net).lerp(self.fat * 0.7, 0.2 * blister);
        let ragged = out + 0.75 * (bumps(13, at, 30.0, 4) - 0.5);
        Texel {
            color: color.lerp(self.film.lerp(self.vessel, 0.5) * 0.8, crust * 0.8),
            alpha: self.opacity * if self.is_cut { 1.0 - ramp(0.7, 0.76, ragged.max(out - 0.2)) } else { 1.0 },
            height: 4.0 * mottle + 1.4 * net + 1.2 * blister,
            gloss: 0.6 * (1.0 - crust) * (0.4 + mottle),
        }
    }

    fn sinew(&self, at: DVec2) -> Texel {
        let bent = warped(at, 50.0, 20.0);
        let (bundle, fibre) = (noise(14, bent, dvec2(150.0, 11.0), 2), noise(15, bent, dvec2(50.0, 2.5), 2));
        let streak = ramp(0.58, 0.78, noise(16, bent, dvec2(110.0, 9.0), 3));
        let vessel = line(noise(17, bent, dvec2(60.0, 34.0), 3), 0.02);
        let muscle = self.flesh * (0.6 + 0.45 * bundle + 0.4 * fibre);
        Texel {
            color: muscle
                .lerp(self.fat, 0.1 + 0.5 * streak)
                .lerp(self.vessel, (0.6 * vessel).max(0.7 * ramp(0.4, 0.2, bundle))),
            alpha: 1.0,
            height: 5.0 * bundle + 1.2 * fibre + vessel,
            gloss: 0.6 + 0.4 * bundle,
        }
    }

    fn bone(&self, at: DVec2) -> Texel {
        let grain = noise(18, at, dvec2(40.0, 3.0), 3);
        let stain = ramp(0.52, 0.8, bumps(19, at, 22.0, 3));
        let color = (self.bone * (0.8 + 0.3 * grain)).lerp(self.film, 0.45 * stain);
        Texel { color, alpha: 1.0, height: 1.2 * grain + 0.4 * tiling(20, at / 512.0, [200, 200]), gloss: 0.3 }
    }

    fn texel(&self, at: DVec2) -> Texel {
        if self.style == Style::Sheet {
            return sheet::texel(self, at);
        }
        let bare = match at {
            _ if at.y < FLESH.size.y => self.flesh(at),
            _ if at.x < SINEW.corner.x => self.film(at),
            _ if at.y < BONE.corner.y => self.sinew(at),
            _ => return self.bone(at),
        };
        if self.fuzz == 0.0 {
            return bare;
        }
        let tuft = 0.55 * bumps(22, at, 2.0, 1) + 0.45 * bumps(23, at, 14.0, 3);
        let color = self.vessel.lerp(self.flesh, ramp(0.2, 0.5, tuft)).lerp(self.fat, ramp(0.52, 0.85, tuft));
        Texel { color: bare.color.lerp(color, self.fuzz), height: blend(bare.height, 4.0 * tuft, self.fuzz), ..bare }
    }

    fn paint(&self) -> Set {
        let texels: Vec<Texel> =
            (0..SIDE * SIDE).map(|n| self.texel(dvec2((n % SIDE).into(), (n / SIDE).into()) + 0.5)).collect();
        let within = |index: i64| match self.style {
            Style::Pieces => index.clamp(0, i64::from(SIDE) - 1) as u32,
            Style::Sheet => index.rem_euclid(SIDE.into()) as u32,
        };
        let at = |x: i64, y: i64| &texels[(within(y) * SIDE + within(x)) as usize];
        let png = |pixel: &dyn Fn(i64, i64) -> [u8; 4]| {
            model::write::png(&RgbaImage::from_fn(SIDE, SIDE, |x, y| pixel(x.into(), y.into()).into()))
        };
        let normal = |x: i64, y: i64| {
            let across = at(x - 1, y).height - at(x + 1, y).height;
            let up = at(x, y + 1).height - at(x, y - 1).height;
            pixel(dvec3(across, up, 2.0).normalize() * 0.5 + 0.5, 1.0)
        };
        let roughness = |x, y| pixel(dvec3(1.0, blend(0.95, 0.1, self.wetness * at(x, y).gloss), 0.0), 1.0);
        // A look that differs in its alpha alone can then share a folder with the plain one.
        let cut = if self.is_cut { "_cut" } else { "" };
        let clear = if self.opacity < 1.0 { format!("_{:.0}", self.opacity * 100.0) } else { String::new() };
        let name = if self.style == Style::Sheet { format!("{}_sheet", self.name) } else { self.name.clone() };
        [
            (format!("{name}{cut}{clear}_color.png"), png(&|x, y| pixel(at(x, y).color, at(x, y).alpha))),
            (format!("{name}_normal.png"), png(&normal)),
            (format!("{name}_roughness.png"), png(&roughness)),
        ]
    }
}

/// Painting takes longer than growing a layer, so each look is painted once.
pub(super) fn files(look: &Appearance) -> Set {
    static PAINTED: Mutex<Vec<(Appearance, Arc<OnceLock<Set>>)>> = Mutex::new(Vec::new());
    let mut painted = PAINTED.lock().unwrap_or_else(PoisonError::into_inner);
    let index = painted.iter().position(|(known, _)| known == look).unwrap_or_else(|| {
        painted.push((look.clone(), Arc::default()));
        painted.len() - 1
    });
    let set = Arc::clone(&painted[index].1);
    drop(painted);
    set.get_or_init(|| look.paint()).clone()
}
