//! Samples a texture as a graphics card would.

use std::sync::{LazyLock, OnceLock};

use geometry::{DVec2, DVec4, dvec2};
use model::{RgbaImage, Wrap};

/// No preview is sharp enough to show more.
const LONGEST_SIDE: u32 = 2048;

static SRGB_TO_LINEAR: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|value| (value as f64 / 255.0).powf(2.2)));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Encoding {
    Srgb,
    Linear,
}

pub(crate) struct Texture {
    full: RgbaImage,
    /// Each is half the size of the last, and is made on first use.
    mipmaps: Vec<OnceLock<RgbaImage>>,
    encoding: Encoding,
}

impl Texture {
    pub(crate) fn new(pixels: &RgbaImage, encoding: Encoding) -> Self {
        let mut full = if longest_side(pixels) > LONGEST_SIDE { halved(pixels) } else { pixels.clone() };
        while longest_side(&full) > LONGEST_SIDE {
            full = halved(&full);
        }
        let mipmaps = vec![OnceLock::new(); longest_side(&full).max(1).ilog2() as usize];
        Self { full, mipmaps, encoding }
    }

    fn level(&self, level: usize) -> &RgbaImage {
        if level == 0 { &self.full } else { self.mipmaps[level - 1].get_or_init(|| halved(self.level(level - 1))) }
    }

    /// In linear light. `footprint` is the width of a sample in UV.
    pub(crate) fn sample(&self, uv: DVec2, footprint: f64, wrap: [Wrap; 2]) -> DVec4 {
        let texels_across = (footprint * f64::from(longest_side(&self.full))) as u32;
        let image = self.level((texels_across.max(1).ilog2() as usize).min(self.mipmaps.len()));
        let linear = &*SRGB_TO_LINEAR;
        let mut sum = DVec4::ZERO;
        for (texel, weight) in nearest_four(image, uv, wrap) {
            let mut value = DVec4::from(texel.map(f64::from)) / 255.0;
            if self.encoding == Encoding::Srgb {
                for channel in 0..3 {
                    value[channel] = linear[usize::from(texel[channel])];
                }
            }
            sum += value * weight;
        }
        sum
    }

    /// At full size. It is cheaper than [`Self::sample`].
    pub(crate) fn alpha(&self, uv: DVec2, wrap: [Wrap; 2]) -> f64 {
        let texels = nearest_four(&self.full, uv, wrap);
        texels.iter().map(|(texel, weight)| f64::from(texel[3]) * weight).sum::<f64>() / 255.0
    }
}

fn longest_side(image: &RgbaImage) -> u32 {
    image.width().max(image.height())
}

/// The texels round a point, with their bilinear weights.
#[inline]
fn nearest_four(image: &RgbaImage, uv: DVec2, wrap: [Wrap; 2]) -> [([u8; 4], f64); 4] {
    let point = uv * dvec2(image.width().into(), image.height().into()) - 0.5;
    let (left, right, across) = neighbours(point.x, image.width(), wrap[0]);
    let (top, bottom, down) = neighbours(point.y, image.height(), wrap[1]);
    [
        (image.get_pixel(left, top).0, (1.0 - across) * (1.0 - down)),
        (image.get_pixel(right, top).0, across * (1.0 - down)),
        (image.get_pixel(left, bottom).0, (1.0 - across) * down),
        (image.get_pixel(right, bottom).0, across * down),
    ]
}

/// Along one axis: the texel on each side of a place, and how far the place is from the first to the second.
#[inline]
fn neighbours(place: f64, size: u32, wrap: Wrap) -> (u32, u32, f64) {
    if place >= 0.0 && place < f64::from(size - 1) {
        let first = place as u32;
        return (first, first + 1, place - f64::from(first));
    }
    let place = place.clamp(-1e9, 1e9);
    let first = place.floor();
    (wrap.texel(first as i64, size), wrap.texel(first as i64 + 1, size), place - first)
}

fn halved(image: &RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    RgbaImage::from_fn(width.div_ceil(2), height.div_ceil(2), |x, y| {
        let (right, bottom) = ((2 * x + 1).min(width - 1), (2 * y + 1).min(height - 1));
        let mut sum = [0_u16; 4];
        for (column, row) in [(2 * x, 2 * y), (right, 2 * y), (2 * x, bottom), (right, bottom)] {
            let texel = image.get_pixel(column, row);
            for channel in 0..4 {
                sum[channel] += u16::from(texel[channel]);
            }
        }
        sum.map(|total| ((total + 2) / 4) as u8).into()
    })
}
