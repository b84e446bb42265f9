//! Two textures at one size, cut into cells.

use std::borrow::Cow;

use geometry::DVec3;
use model::RgbaImage;

use super::brightness;
use super::resize::shrunk;

/// The side of a cell in pixels. JPEG keeps the mean of each such block almost exactly.
const CELL_SIDE: u32 = 8;
/// A smaller texture has smaller cells, so that it has this many to a side.
const FEWEST_CELLS: u32 = 8;
/// A pixel has changed if some channel has moved by more than this.
pub(super) const CHANGED_PIXEL: i32 = 40;
/// A close cell's brightness has moved by at most this, plus a share of its contrast. Resizing moves it more.
const CLOSE_BRIGHTNESS: f64 = 2.0;
const CONTRAST_SHARE: f64 = 0.05;
const CONTRAST_SHARE_RESIZED: f64 = 0.1;
/// And none of its channels has moved by more than this, plus a share of its bleed.
const CLOSE_SHIFT: f64 = 4.0;
const CLOSE_BLEED_SHARE: f64 = 0.15;

/// How one cell of the layer's texture compares with the host's.
pub(super) struct Cell {
    /// The host's mean colour.
    pub(super) color: DVec3,
    /// The largest change in the mean of a channel.
    pub(super) shift: f64,
    /// The host's contrast in and round it, which is what bleeds when colour is stored at half size.
    pub(super) bleed: f64,
    pub(super) changed_pixels: u32,
    pub(super) is_identical: bool,
    pub(super) is_close: bool,
}

/// One pixel of each texture.
#[derive(Clone, Copy)]
pub(super) struct Colors {
    pub(super) host: [u8; 3],
    pub(super) layer: [u8; 3],
}

/// The two textures at the size of the smaller.
pub(super) struct Pair<'a> {
    pub(super) host: Cow<'a, RgbaImage>,
    pub(super) layer: Cow<'a, RgbaImage>,
    pub(super) is_resized: bool,
    /// Of a cell, in pixels. It is a power of two.
    pub(super) side: u32,
    pub(super) columns: usize,
    pub(super) rows: usize,
}

impl<'a> Pair<'a> {
    pub(super) fn new(host: &'a RgbaImage, layer: &'a RgbaImage) -> Self {
        let (width, height) = (host.width().min(layer.width()), host.height().min(layer.height()));
        let side = 1 << (width.max(height) / FEWEST_CELLS).clamp(1, CELL_SIDE).ilog2();
        Self {
            host: shrunk(host, width, height),
            layer: shrunk(layer, width, height),
            is_resized: host.dimensions() != layer.dimensions(),
            side,
            columns: width.div_ceil(side) as usize,
            rows: height.div_ceil(side) as usize,
        }
    }

    /// Row by row. A cell that overhangs the texture repeats its edge.
    pub(super) fn pixels(&self, cell: usize) -> impl Iterator<Item = Colors> {
        let (left, top) = ((cell % self.columns) as u32 * self.side, (cell / self.columns) as u32 * self.side);
        let [host, layer] = [&self.host, &self.layer].map(|texture| texture.as_raw().as_chunks::<4>().0);
        let (width, height) = self.host.dimensions();
        let (last, bits) = (self.side - 1, self.side.ilog2());
        (0..self.side * self.side).map(move |n| {
            let (x, y) = ((left + (n & last)).min(width - 1), (top + (n >> bits)).min(height - 1));
            let at = y as usize * width as usize + x as usize;
            match (host[at], layer[at]) {
                // Encoders discard the colour under clear pixels.
                ([.., 0], [.., 0]) => Colors { host: [0; 3], layer: [0; 3] },
                ([host @ .., _], [layer @ .., _]) => Colors { host, layer },
            }
        })
    }

    /// The cell and its neighbours.
    pub(super) fn around(&self, cell: usize) -> impl Iterator<Item = usize> {
        let near = |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
        near(cell / self.columns, self.rows)
            .flat_map(move |row| near(cell % self.columns, self.columns).map(move |column| row * self.columns + column))
    }

    pub(super) fn cells(&self) -> Vec<Cell> {
        let mut cells: Vec<Cell> = (0..self.columns * self.rows).map(|index| self.cell(index)).collect();
        for index in 0..cells.len() {
            let steps = self.around(index).map(|other| (cells[other].color - cells[index].color).abs().max_element());
            let largest_step = steps.fold(0.0, f64::max);
            let cell = &mut cells[index];
            cell.bleed = cell.bleed.max(largest_step / 2.0);
            cell.is_close &= cell.shift <= CLOSE_SHIFT + CLOSE_BLEED_SHARE * cell.bleed;
        }
        cells
    }

    /// Before its neighbours are looked at.
    fn cell(&self, index: usize) -> Cell {
        let (mut sum, mut squares, mut change) = ([0_i32; 3], [0_i32; 3], [0_i32; 3]);
        let (mut is_identical, mut changed_pixels) = (true, 0);
        for Colors { host, layer } in self.pixels(index) {
            let mut most = 0;
            for channel in 0..3 {
                let (theirs, own) = (i32::from(host[channel]), i32::from(layer[channel]));
                sum[channel] += theirs;
                squares[channel] += theirs * theirs;
                change[channel] += own - theirs;
                most = most.max((own - theirs).abs());
            }
            is_identical &= most == 0;
            changed_pixels += u32::from(most > CHANGED_PIXEL);
        }
        let [color, squares, change] =
            [sum, squares, change].map(|sums| DVec3::from(sums.map(f64::from)) / f64::from(self.side * self.side));
        let contrast = (squares - color * color).max_element().max(0.0).sqrt();
        let share = if self.is_resized { CONTRAST_SHARE_RESIZED } else { CONTRAST_SHARE };
        let is_close = brightness(change).abs() <= CLOSE_BRIGHTNESS + share * contrast;
        Cell { color, shift: change.abs().max_element(), bleed: contrast, changed_pixels, is_identical, is_close }
    }
}
