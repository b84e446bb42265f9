//! Finds how a copy of the host's texture was flipped, turned or toned, so that it can be compared like any other.

use image::DynamicImage;
use image::metadata::Orientation;
use model::RgbaImage;

use super::resize::shrunk;
use super::{brightness, quantile, to_vector};

/// The side of the thumbnails that are compared, in pixels.
const THUMBNAIL_SIDE: u32 = 32;
/// A darker thumbnail pixel says little of how the tone has changed.
const LEAST_BRIGHTNESS: f64 = 16.0;
/// The changes of tone that still leave a copy.
const GAINS: std::ops::RangeInclusive<f64> = 0.5..=1.5;
/// A smaller change of tone is the encoding's.
const LEAST_GAIN: f64 = 0.015;
/// No thumbnail pixel adds more than this to a misfit, so paint weighs little.
const MOST_MISFIT: f64 = 4.0;
/// An alignment is worth trying if it leaves this share of the misfit that there is without it.
const BETTER: f64 = 0.8;

const ORIENTATIONS: [Orientation; 8] = [
    Orientation::NoTransforms,
    Orientation::FlipVertical,
    Orientation::FlipHorizontal,
    Orientation::Rotate180,
    Orientation::Rotate90,
    Orientation::Rotate270,
    Orientation::Rotate90FlipH,
    Orientation::Rotate270FlipH,
];

/// What was done to the host's texture to give the layer's.
pub(super) struct Alignment {
    orientation: Orientation,
    /// What its colours were multiplied by.
    gain: f64,
}

impl Alignment {
    /// `None` if the two fit no better for any.
    pub(super) fn find(host: &RgbaImage, layer: &RgbaImage) -> Option<Self> {
        let side = THUMBNAIL_SIDE.min(host.width()).min(host.height()).min(layer.width()).min(layer.height());
        let (host, layer) = (shrunk(host, side, side), tones(&shrunk(layer, side, side)));
        let mut least = BETTER * misfit(&tones(&host), &layer, 1.0);
        let mut best = None;
        for orientation in ORIENTATIONS {
            let host = tones(&oriented(&host, orientation));
            // Paint over most of a texture would pass for a change of tone, so none is tried too.
            for gain in [1.0, usual_gain(&host, &layer)] {
                let misfit = misfit(&host, &layer, gain);
                if misfit < least {
                    (least, best) = (misfit, Some(Self { orientation, gain }));
                }
            }
        }
        best
    }

    pub(super) fn changes_tone(&self) -> bool {
        self.gain != 1.0
    }

    pub(super) fn apply_to(&self, host: &RgbaImage) -> RgbaImage {
        let toned: [u8; 256] = std::array::from_fn(|value| (value as f64 * self.gain).round() as u8);
        let mut aligned = oriented(host, self.orientation);
        for pixel in aligned.pixels_mut() {
            for channel in &mut pixel.0[..3] {
                *channel = toned[usize::from(*channel)];
            }
        }
        aligned
    }
}

fn oriented(texture: &RgbaImage, orientation: Orientation) -> RgbaImage {
    let mut texture = DynamicImage::from(texture.clone());
    texture.apply_orientation(orientation);
    texture.into_rgba8()
}

fn tones(thumbnail: &RgbaImage) -> Vec<f64> {
    thumbnail.pixels().map(|pixel| brightness(to_vector([pixel[0], pixel[1], pixel[2]]))).collect()
}

fn usual_gain(host: &[f64], layer: &[f64]) -> f64 {
    let bright = host.iter().zip(layer).filter(|(host, _)| **host >= LEAST_BRIGHTNESS);
    let mut gains: Vec<f64> = bright.map(|(host, layer)| layer / host).collect();
    let gain = quantile(&mut gains, 0.5);
    if GAINS.contains(&gain) && (gain - 1.0).abs() >= LEAST_GAIN { gain } else { 1.0 }
}

fn misfit(host: &[f64], layer: &[f64], gain: f64) -> f64 {
    host.iter().zip(layer).map(|(host, layer)| (host * gain - layer).abs().min(MOST_MISFIT)).sum()
}
