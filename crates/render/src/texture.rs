use std::sync::LazyLock;

use geometry::{DVec2, DVec4, dvec2};
use image::imageops;
use model::{RgbaImage, Wrap};

/// No preview is sharp enough to show more.
const LARGEST_SIDE: u32 = 2048;

/// A picture with its mipmaps.
pub(crate) struct Texture {
    levels: Vec<RgbaImage>,
    is_color: bool,
}

impl Texture {
    pub(crate) fn new(pixels: &RgbaImage, is_color: bool) -> Self {
        let shrunk = |from: &RgbaImage, by: u32| {
            imageops::thumbnail(from, from.width().div_ceil(by), from.height().div_ceil(by))
        };
        let first = match pixels.width().max(pixels.height()).div_ceil(LARGEST_SIDE) {
            1 => pixels.clone(),
            by => shrunk(pixels, by),
        };
        Self {
            levels: std::iter::successors(Some(first), |last| {
                (last.width().max(last.height()) > 1).then(|| shrunk(last, 2))
            })
            .collect(),
            is_color,
        }
    }

    /// In linear light. `footprint` is the width of a sample in UV.
    pub(crate) fn sample(&self, uv: DVec2, footprint: f64, wrap: [Wrap; 2]) -> DVec4 {
        static LINEAR: LazyLock<[f64; 256]> =
            LazyLock::new(|| std::array::from_fn(|value| (value as f64 / 255.0).powf(2.2)));
        let level = (footprint * f64::from(self.levels[0].width().max(self.levels[0].height()))).log2() as usize;
        let picture = &self.levels[level.min(self.levels.len() - 1)];
        let point = (uv * dvec2(picture.width().into(), picture.height().into()) - 0.5)
            .clamp(DVec2::splat(-1e9), DVec2::splat(1e9));
        let (corner, share) = (point.floor(), point - point.floor());
        let texel = |x: i64, y: i64| {
            let pixel = picture.get_pixel(
                wrap[0].texel(corner.x as i64 + x, picture.width()),
                wrap[1].texel(corner.y as i64 + y, picture.height()),
            );
            DVec4::from([0, 1, 2, 3].map(|n| {
                if self.is_color && n < 3 { LINEAR[usize::from(pixel[n])] } else { f64::from(pixel[n]) / 255.0 }
            }))
        };
        texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
    }
}
