//! The base colour that a primitive shows at a point.

use std::sync::LazyLock;

use geometry::{DVec2, DVec3, DVec4, dvec2};
use model::{Alpha, Model, Primitive, RgbaImage, VertexColors, Wrap};

use super::textures;
use crate::core::Skipped;
use crate::subject::{Uvs, pixels};

/// The alpha under which nothing of a material shows. A blend must change an 8-bit colour by more than one step.
pub(super) fn least_shown_alpha(alpha: Alpha) -> f64 {
    match alpha {
        Alpha::Opaque => f64::NEG_INFINITY,
        Alpha::Mask { cutoff } => cutoff,
        Alpha::Blend => 1.5 / 255.0,
    }
}

pub(super) struct Paint<'a> {
    factor: DVec4,
    alpha: Alpha,
    texture: Option<Texture<'a>>,
    vertex_colors: Option<VertexColors<'a>>,
}

struct Texture<'a> {
    pixels: &'a RgbaImage,
    uvs: Uvs<'a>,
    wrap: [Wrap; 2],
}

impl<'a> Paint<'a> {
    pub(super) fn new(model: &'a Model, primitive: &'a Primitive) -> Result<Self, Skipped> {
        let vertex_colors = model.vertex_colors(primitive);
        let Some(material) = model.material(primitive) else {
            return Ok(Self { factor: DVec4::ONE, alpha: Alpha::Opaque, texture: None, vertex_colors });
        };
        let mut texture = None;
        if let Some(binding) = material.base_color()
            && let Some(index) = textures::readable(model, binding)
        {
            let uvs = Uvs::of(model, primitive, binding)?;
            texture = Some(Texture { pixels: pixels(&model.pictures()[index])?, uvs, wrap: binding.wrap });
        }
        Ok(Self { factor: material.color, alpha: material.alpha, texture, vertex_colors })
    }

    /// In sRGB, at the point with these weights on a triangle's vertices. `None` where the alpha lets nothing show.
    pub(super) fn color_at(&self, corners: [u32; 3], weights: DVec3) -> Option<DVec3> {
        let mut color = self.factor;
        if let Some(colors) = &self.vertex_colors {
            let [a, b, c] = corners.map(|vertex| colors.at(vertex));
            color *= a * weights.x + b * weights.y + c * weights.z;
        }
        if let Some(texture) = &self.texture {
            let [a, b, c] = textures::triangle_uvs(&texture.uvs, corners);
            color *= texture.sample(a * weights.x + b * weights.y + c * weights.z);
        }
        if color.w < least_shown_alpha(self.alpha) {
            return None;
        }
        Some(color.truncate().map(to_srgb))
    }
}

impl Texture<'_> {
    /// Filtered, so that two faces with the same UVs agree even on the line between two texels.
    fn sample(&self, uv: DVec2) -> DVec4 {
        let at = uv * dvec2(self.pixels.width().into(), self.pixels.height().into()) - 0.5;
        let (x, y, along) = (at.x.floor() as i64, at.y.floor() as i64, at - at.floor());
        let row = |y: i64| self.texel(x, y).lerp(self.texel(x + 1, y), along.x);
        row(y).lerp(row(y + 1), along.y)
    }

    /// In linear light.
    fn texel(&self, x: i64, y: i64) -> DVec4 {
        static LINEAR: LazyLock<[f64; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as f64 / 255.0)));
        let (x, y) = (self.wrap[0].texel(x, self.pixels.width()), self.wrap[1].texel(y, self.pixels.height()));
        let [red, green, blue, alpha] = self.pixels.get_pixel(x, y).0;
        DVec3::from([red, green, blue].map(|byte| LINEAR[usize::from(byte)])).extend(f64::from(alpha) / 255.0)
    }
}

fn to_linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::pow((srgb + 0.055) / 1.055, 2.4) }
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear.max(0.0) * 12.92 } else { 1.055 * libm::pow(linear.min(1.0), 1.0 / 2.4) - 0.055 }
}
