//! Changes to a texture's pixels. They are only noted until the document is written.

use std::borrow::Cow;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{DynamicImage, RgbaImage};
use model::{Alpha, Format, Model, Picture};

use super::Document;
use super::references::List;
use crate::{Error, Result};

const JPEG_QUALITY: u8 = 92;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TextureChange {
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) flips_green: bool,
}

/// What a texture's values mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Content {
    Color,
    /// A colour that its alpha hides does not count.
    SeeThroughColor,
    Normals,
    Data,
}

impl<'a> Document<'a> {
    fn origin_of_image(&self, image: usize) -> usize {
        self.items[&List::Images][image].origin.expect("no edit adds an image")
    }

    /// As it was read.
    pub(crate) fn picture(&self, image: usize) -> &'a Picture {
        &self.source.pictures()[self.origin_of_image(image)]
    }

    pub(crate) fn change_texture(&mut self, image: usize, change: TextureChange) -> Result<()> {
        let picture = self.picture(image);
        if !matches!(picture.format, Some(Format::Png | Format::Jpeg | Format::WebP)) {
            return Err(Error::new(format!(
                "{} is not PNG, JPEG or WebP, the formats that are written",
                picture.label
            )));
        }
        let item = self.item_mut(List::Images, image);
        (item.texture, item.is_edited) = (change, true);
        Ok(())
    }

    /// With its changes made, in the format that it had.
    pub(super) fn image_bytes(&self, image: usize) -> Result<Cow<'a, [u8]>> {
        let (picture, change) = (self.picture(image), self.items[&List::Images][image].texture);
        let failed = |cause: &dyn std::fmt::Display| Error::new(format!("{} cannot be used: {cause}", picture.label));
        if change == TextureChange::default() {
            return picture.bytes().map(Cow::Borrowed).ok_or_else(|| failed(&"its bytes are not there"));
        }
        let pixels = picture.pixels().map_err(|cause| failed(&cause))?;
        let mut pixels = match change.size {
            Some(size) => resize(pixels, size, content_of(self.source, self.origin_of_image(image))),
            None => pixels.clone(),
        };
        if change.flips_green {
            pixels.pixels_mut().for_each(|pixel| pixel[1] = 255 - pixel[1]);
        }
        encode(pixels, picture.format).map(Cow::Owned).map_err(|error| failed(&error))
    }
}

fn content_of(model: &Model, picture: usize) -> Content {
    const COLOR_SLOTS: [&str; 4] = ["ColorTexture", "diffuseTexture", "emissiveTexture", "GlossinessTexture"];
    for material in &model.materials {
        let Some(binding) = material.bindings.iter().find(|binding| binding.pictures.contains(&picture)) else {
            continue;
        };
        let is_base = material.base_color().is_some_and(|base| base.slot == binding.slot);
        return match &binding.slot {
            _ if is_base && material.alpha != Alpha::Opaque => Content::SeeThroughColor,
            slot if COLOR_SLOTS.iter().any(|end| slot.ends_with(end)) => Content::Color,
            slot if slot.ends_with("ormalTexture") => Content::Normals,
            _ => Content::Data,
        };
    }
    Content::Data
}

fn encode(pixels: RgbaImage, format: Option<Format>) -> image::ImageResult<Vec<u8>> {
    let is_opaque = pixels.pixels().all(|pixel| pixel[3] == 255);
    let mut image = DynamicImage::from(pixels);
    if is_opaque {
        image = image.into_rgb8().into();
    }
    let mut bytes = Vec::new();
    match format {
        Some(Format::Jpeg) => image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)),
        Some(Format::WebP) => image.write_with_encoder(WebPEncoder::new_lossless(&mut bytes)),
        _ => image.write_with_encoder(PngEncoder::new_with_quality(
            &mut bytes,
            CompressionType::Default,
            FilterType::Adaptive,
        )),
    }?;
    Ok(bytes)
}

/// For each new texel along an axis, the old ones that it is made of and their shares. A texel is a box as wide as
/// the larger of the two, which averages areas when shrinking and interpolates when growing.
fn taps(old: u32, new: u32) -> Vec<Vec<(usize, f32)>> {
    let ratio = f64::from(old) / f64::from(new);
    let reach = ratio.max(1.0) / 2.0;
    let of_texel = |texel: u32| {
        let center = (f64::from(texel) + 0.5) * ratio;
        let (from, to) = ((center - reach).max(0.0), (center + reach).min(old.into()));
        let share = |n: usize| (to.min(n as f64 + 1.0) - from.max(n as f64)) / (to - from);
        (from as usize..to.ceil() as usize).map(|n| (n, share(n) as f32)).collect()
    };
    (0..new).map(of_texel).collect()
}

/// Works a row at a time, and with `libm`, so that it takes little memory and gives the same bytes everywhere.
fn resize(old: &RgbaImage, [width, height]: [u32; 2], content: Content) -> RgbaImage {
    let is_color = matches!(content, Content::Color | Content::SeeThroughColor);
    let linear: [f32; 256] = std::array::from_fn(|byte| match byte as f32 / 255.0 {
        value if !is_color => value,
        value if value <= 0.04045 => value / 12.92,
        value => libm::powf((value + 0.055) / 1.055, 2.4),
    });
    let (columns, mut new) = (taps(old.width(), width), RgbaImage::new(width, height));
    let row_length = 4 * old.width() as usize;
    for (y, rows) in taps(old.height(), height).into_iter().enumerate() {
        // Red, green, blue, alpha, and the weight that the colour has been given.
        let mut sums = vec![[0.0_f32; 5]; old.width() as usize];
        for (row, share) in rows {
            for (sum, texel) in sums.iter_mut().zip(old.as_raw()[row * row_length..].as_chunks::<4>().0) {
                let alpha = f32::from(texel[3]) / 255.0;
                let weight = if content == Content::SeeThroughColor { share * alpha.max(1e-3) } else { share };
                for channel in 0..3 {
                    sum[channel] += linear[usize::from(texel[channel])] * weight;
                }
                (sum[3], sum[4]) = (sum[3] + alpha * share, sum[4] + weight);
            }
        }
        for (x, columns) in columns.iter().enumerate() {
            let sum: [f32; 5] = std::array::from_fn(|n| columns.iter().map(|&(at, share)| sums[at][n] * share).sum());
            let [red, green, blue] = finish([0, 1, 2].map(|channel| sum[channel] / sum[4]), content);
            let texel = [red, green, blue, sum[3]].map(|value| (value * 255.0).round() as u8);
            new.put_pixel(x as u32, y as u32, texel.into());
        }
    }
    new
}

fn finish(mean: [f32; 3], content: Content) -> [f32; 3] {
    match content {
        Content::Data => mean,
        Content::Normals => {
            let vector = mean.map(|value| 2.0 * value - 1.0);
            let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
            if length > 1e-3 { vector.map(|value| value / length / 2.0 + 0.5) } else { [0.5, 0.5, 1.0] }
        }
        Content::Color | Content::SeeThroughColor => {
            mean.map(
                |value| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 },
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn halved(left: [u8; 4], right: [u8; 4], content: Content) -> [u8; 4] {
        resize(&RgbaImage::from_raw(2, 1, [left, right].concat()).unwrap(), [1, 1], content).get_pixel(0, 0).0
    }

    #[test]
    fn each_kind_of_content_is_averaged_in_its_own_way() {
        let (black, white) = ([0, 0, 0, 255], [255; 4]);
        assert_eq!(halved(black, white, Content::Color), [188, 188, 188, 255]);
        assert_eq!(halved(black, white, Content::Data), [128, 128, 128, 255]);
        assert_eq!(halved([0; 4], [255, 0, 0, 255], Content::SeeThroughColor), [255, 0, 0, 128]);
        assert_eq!(halved([218, 128, 218, 255], [38, 128, 218, 255], Content::Normals), [128, 128, 255, 255]);
    }
}
