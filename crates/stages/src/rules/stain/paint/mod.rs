//! Tells a texture that was painted over from one that was encoded again, and from a stranger in like colours.
//!
//! Both are cut into cells. A cell is *close* if it has the host's mean colour. The texture is the host's if its close
//! cells show something that no stranger has by chance: the host's grain, or a long run of its changing tones. A cell
//! is then *painted* if its colour has moved by more than the encoding explains.
//!
//! Colours run from 0 to 255. The tests hold the textures that the thresholds must tell apart.

mod align;
mod grain;
mod kinship;
mod pair;
mod palette;
mod resize;
#[cfg(test)]
mod tests;

use geometry::DVec3;
use model::RgbaImage;

use self::align::Alignment;
use self::pair::{Cell, Pair};
use self::palette::Palette;

/// The least change in a cell's mean colour that counts as paint.
const PAINT: f64 = 8.0;
/// Cells that moved no more than this show how rough the encoding is.
const MOST_NOISE: f64 = 10.0;
/// The share of those cells that the noise level covers, and how many times that level paint must clear.
const NOISE_QUANTILE: f64 = 0.9;
const NOISE_MARGIN: f64 = 2.0;
/// The share of a cell's contrast that storing colour at half size can move its mean by.
const BLEED_SHARE: f64 = 0.3;
/// In a lossless copy, this many changed pixels in a cell are a speck of paint.
const SPECK_PIXELS: u32 = 3;

/// Which cells of the layer's texture are painted, row by row.
pub(super) struct Paint {
    pub(super) columns: u32,
    pub(super) cells: Vec<bool>,
}

impl Paint {
    pub(super) fn share(&self) -> f64 {
        self.cells.iter().filter(|&&is_painted| is_painted).count() as f64 / self.cells.len() as f64
    }
}

/// `None` if the layer's texture is not the host's.
pub(super) fn find_paint(host: &RgbaImage, layer: &RgbaImage, is_jpeg: bool) -> Option<Paint> {
    let as_it_is = compare(&Pair::new(host, layer), is_jpeg, false);
    if as_it_is.as_ref().is_some_and(|paint| paint.share() == 0.0) {
        return as_it_is;
    }
    let Some(alignment) = Alignment::find(host, layer) else { return as_it_is };
    let aligned = compare(&Pair::new(&alignment.apply_to(host), layer), is_jpeg, alignment.changes_tone());
    [as_it_is, aligned].into_iter().flatten().min_by(|a, b| a.share().total_cmp(&b.share()))
}

/// `is_toned` says that the host was made darker or brighter to fit.
fn compare(pair: &Pair, is_jpeg: bool, is_toned: bool) -> Option<Paint> {
    let cells = pair.cells();
    if !kinship::are_kin(pair, &cells, is_toned) {
        return None;
    }
    let identical = cells.iter().filter(|cell| cell.is_identical).count();
    let close = cells.iter().filter(|cell| cell.is_close).count();
    let is_lossless = !is_jpeg && !is_toned && !pair.is_resized && 2 * identical >= close;
    let mut small_shifts: Vec<f64> = cells.iter().map(|cell| cell.shift).filter(|&shift| shift <= MOST_NOISE).collect();
    let noise = quantile(&mut small_shifts, NOISE_QUANTILE);
    let has_changed = |cell: &Cell| {
        if is_lossless {
            cell.shift > PAINT || cell.changed_pixels >= SPECK_PIXELS
        } else {
            cell.shift > PAINT + NOISE_MARGIN * noise + BLEED_SHARE * cell.bleed
        }
    };
    let mut painted: Vec<bool> = cells.iter().map(has_changed).collect();
    if painted.contains(&true)
        && let Some(mut palette) = Palette::of_reduced(pair)
    {
        for (cell, is_painted) in painted.iter_mut().enumerate() {
            *is_painted = *is_painted && !palette.explains(pair, cell);
        }
    }
    Some(Paint { columns: pair.columns as u32, cells: painted })
}

fn brightness(color: DVec3) -> f64 {
    color.dot(DVec3::new(0.299, 0.587, 0.114))
}

fn to_vector(color: [u8; 3]) -> DVec3 {
    color.map(f64::from).into()
}

/// 0 if there are no values.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let place = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}
