//! Whether the product of a texture's alpha, a factor and the vertices' alpha falls under a cutoff in a triangle.

use geometry::{DVec2, dvec2, raster};
use model::{Binding, RgbaImage};

use crate::core::Skipped;
use crate::subject::TexelMask;

/// The most texels that are looked at one by one, for one material. That is four whole 8K textures.
const MOST_TEXELS: f64 = 4.0 * 8192.0 * 8192.0;

#[derive(Clone, Copy)]
pub(super) struct Texture<'a> {
    pub(super) pixels: &'a RgbaImage,
    pub(super) binding: &'a Binding,
}

pub(super) struct Cutter<'a> {
    texture: Option<Texture<'a>>,
    factor: f64,
    cutoff: f64,
    /// The texels that are cut whatever the vertices' alpha is.
    holes: Option<TexelMask>,
    /// The texels that are not wholly opaque, which the vertices' alpha may take under the cutoff.
    translucent: Option<TexelMask>,
    texels_left: f64,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(texture: Option<Texture<'a>>, factor: f64, cutoff: f64) -> Self {
        let is_hole = |alpha: u8| f64::from(alpha) / 255.0 * factor < cutoff;
        let holes = texture.map(|texture| TexelMask::new(texture.pixels, texture.binding, is_hole));
        Self { texture, factor, cutoff, holes, translucent: None, texels_left: MOST_TEXELS }
    }

    /// Whether anything is cut where the vertices are opaque.
    pub(super) fn can_cut_alone(&self) -> bool {
        self.factor < self.cutoff || self.holes.as_ref().is_some_and(|holes| !holes.is_empty())
    }

    /// `alphas` are those of the triangle's vertex colours.
    pub(super) fn cuts(&mut self, uvs: &[DVec2; 3], alphas: [f64; 3]) -> Result<bool, Skipped> {
        let least = alphas[0].min(alphas[1]).min(alphas[2]);
        if least * self.factor < self.cutoff || self.holes.as_ref().is_some_and(|holes| holes.covers(uvs)) {
            return Ok(true);
        }
        let Some(texture) = self.texture.filter(|_| least < 1.0) else { return Ok(false) };
        let translucent = self
            .translucent
            .get_or_insert_with(|| TexelMask::new(texture.pixels, texture.binding, |alpha| alpha < u8::MAX));
        if !translucent.covers(uvs) {
            return Ok(false);
        }
        let margin = translucent.margin();
        self.cuts_a_texel(texture, uvs, alphas, margin)
    }

    /// Both alphas vary across the triangle, so their product is taken texel by texel.
    fn cuts_a_texel(
        &mut self,
        Texture { pixels, binding }: Texture,
        uvs: &[DVec2; 3],
        alphas: [f64; 3],
        margin: f64,
    ) -> Result<bool, Skipped> {
        let corners = uvs.map(|uv| uv * dvec2(pixels.width().into(), pixels.height().into()));
        let [a, b, c] = corners;
        // Its area, and a texel more along its outline.
        let extent = a.max(b).max(c) - a.min(b).min(c);
        self.texels_left -= raster::doubled_area(&corners).abs() / 2.0 + 2.0 * extent.element_sum() + 1.0;
        if self.texels_left.is_nan() || self.texels_left < 0.0 {
            return Err(Skipped::because("triangles with vertex alpha cover over 268 million translucent texels"));
        }
        let ramp = Ramp::through(&corners, alphas);
        let is_cut = |x: i64, y: i64| {
            let texel = pixels[(binding.wrap[0].texel(x, pixels.width()), binding.wrap[1].texel(y, pixels.height()))];
            f64::from(texel[3]) / 255.0 * self.factor * ramp.least_in_texel(x, y) < self.cutoff
        };
        let middle = ((a + b + c) / 3.0).floor();
        if is_cut(middle.x as i64, middle.y as i64) {
            return Ok(true);
        }
        Ok(raster::rows(&corners, margin)
            .any(|y| raster::columns(&corners, y, margin).is_some_and(|mut columns| columns.any(|x| is_cut(x, y)))))
    }
}

/// The vertices' alpha, as a plane over the texture.
struct Ramp {
    origin: DVec2,
    at_origin: f64,
    slope: DVec2,
    least: f64,
}

impl Ramp {
    fn through([a, b, c]: &[DVec2; 3], alphas: [f64; 3]) -> Self {
        let least = alphas[0].min(alphas[1]).min(alphas[2]);
        let (ab, ac) = (*b - *a, *c - *a);
        let slope = (ab.perp() * (alphas[2] - alphas[0]) - ac.perp() * (alphas[1] - alphas[0])) / ab.perp_dot(ac);
        if slope.is_finite() {
            Self { origin: *a, at_origin: alphas[0], slope, least }
        } else {
            // UVs with no area put the whole range on the same texels.
            Self { origin: *a, at_origin: least, slope: DVec2::ZERO, least }
        }
    }

    fn least_in_texel(&self, x: i64, y: i64) -> f64 {
        let middle = dvec2(x as f64, y as f64) + 0.5;
        let at_middle = self.at_origin + self.slope.dot(middle - self.origin);
        (at_middle - self.slope.abs().element_sum() / 2.0).max(self.least)
    }
}

#[cfg(test)]
mod tests {
    use geometry::DAffine2;
    use model::Wrap;

    use super::*;

    /// The left half of the texture has an alpha of 0.6, and the right half is opaque.
    fn cuts(factor: f64, alphas: [f64; 3]) -> bool {
        let pixels = RgbaImage::from_fn(64, 64, |x, _| [0, 0, 0, if x < 32 { 153 } else { 255 }].into());
        let binding = Binding {
            slot: String::new(),
            pointer: String::new(),
            pictures: Vec::new(),
            uv_set: 0,
            transform: DAffine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
        };
        let uvs = [dvec2(0.0, 0.0), dvec2(1.0, 0.0), dvec2(0.0, 1.0)];
        Cutter::new(Some(Texture { pixels: &pixels, binding: &binding }), factor, 0.5).cuts(&uvs, alphas).unwrap()
    }

    #[test]
    fn the_factor_multiplies_the_texture() {
        assert!(!cuts(0.9, [1.0; 3]));
        assert!(cuts(0.8, [1.0; 3]));
    }

    #[test]
    fn vertex_alpha_cuts_only_where_it_meets_a_translucent_texel() {
        assert!(cuts(1.0, [0.7, 1.0, 1.0]), "0.7 × 0.6 at the left corner");
        assert!(!cuts(1.0, [1.0, 0.7, 1.0]), "0.85 × 0.6 in the middle, and 0.7 × 1 at the right corner");
        assert!(cuts(1.0, [1.0, 0.6, 1.0]), "0.8 × 0.6 in the middle");
    }
}
