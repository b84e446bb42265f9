//! Tells a picture that was painted over from one that was encoded again, and from a stranger in like colours.
//!
//! Both are cut into cells. A cell is *close* if it has the host's mean colour. The picture is the host's if its close
//! cells show something that no stranger has by chance: the host's grain, or a long run of its changing tones. A cell
//! is then *painted* if its colour has moved by more than the encoding explains.
//!
//! Colours run from 0 to 255. The tests below hold the pictures that the thresholds must tell apart.

use std::borrow::Cow;

use geometry::DVec3;
use image::imageops;
use model::RgbaImage;

/// The side of a cell in pixels. JPEG keeps the mean of each such block almost exactly.
const CELL: u32 = 8;
/// The least change in a cell's mean colour that counts as paint.
const PAINT: f64 = 8.0;
/// The most cells whose grain is compared.
const MOST_SAMPLED: usize = 2048;

/// The cells in a row, and whether each is painted. `None` if the layer's picture is not the host's.
pub(super) fn painted_cells(host: &RgbaImage, layer: &RgbaImage, is_jpeg: bool) -> Option<(u32, Vec<bool>)> {
    let pair = Pair::new(host, layer);
    let cells = pair.cells();
    if !pair.are_kin(&cells) && !pair.shares_a_line() {
        return None;
    }
    let count = |is: fn(&Cell) -> bool| cells.iter().filter(|cell| is(cell)).count();
    let is_exact = !is_jpeg && !pair.is_resized && 2 * count(|cell| cell.is_identical) >= count(|cell| cell.is_close);
    // The cells that moved little show how rough the encoding is.
    let mut small: Vec<f64> = cells.iter().map(|cell| cell.shift).filter(|&shift| shift <= PAINT + 2.0).collect();
    let noise = quantile(&mut small, 0.9);
    let is_painted = |cell: &Cell| match is_exact {
        true => cell.shift > PAINT || cell.changed_pixels >= 3,
        false => cell.shift > PAINT + 2.0 * noise + 0.3 * cell.bleed,
    };
    Some((pair.columns as u32, cells.iter().map(is_painted).collect()))
}

fn brightness(color: DVec3) -> f64 {
    color.dot(DVec3::new(0.299, 0.587, 0.114))
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    let place = (values.len() as f64 * share) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f64::total_cmp).1 }
}

/// Whether the places of a grid agree across three quarters of some row or column, through many changes of tone.
fn has_long_run(columns: usize, rows: usize, agrees: impl Fn(usize) -> bool, tone: impl Fn(usize) -> f64) -> bool {
    let holds_run = |(first, stride, length): (usize, usize, usize)| {
        // So long a run takes in the middle.
        if !agrees(first + length / 2 * stride) {
            return false;
        }
        let line: Vec<usize> = (first..).step_by(stride).take(length).collect();
        let is_step = |pair: &&[usize]| (tone(pair[0]) - tone(pair[1])).abs() > 4.0;
        let fewest_steps = (length / 2).clamp(3, 7) + 1;
        let mut long = line.split(|&place| !agrees(place)).filter(|run| 4 * run.len() >= 3 * length);
        long.any(|run| run.windows(2).filter(is_step).count() >= fewest_steps)
    };
    let across = (0..rows).map(|row| (row * columns, 1, columns));
    across.chain((0..columns).map(|column| (column, columns, rows))).any(holds_run)
}

/// Each pixel is the mean of a whole box of the picture's.
fn boxed_down(picture: &RgbaImage, width: u32, height: u32) -> RgbaImage {
    let (across, down) = ((picture.width() / width) as usize, (picture.height() / height) as usize);
    let (pixels, count) = (picture.as_raw().as_chunks::<4>().0, (across * down) as u64);
    let mean = |sum: u64| if count.is_power_of_two() { sum >> count.ilog2() } else { sum / count } as u8;
    let mut means = Vec::with_capacity(width as usize * height as usize);
    for band in pixels.chunks(picture.width() as usize * down) {
        // Down the columns first, which is one flat loop.
        let mut columns = vec![[0_u32; 4]; picture.width() as usize];
        for row in band.chunks(columns.len()) {
            columns
                .as_flattened_mut()
                .iter_mut()
                .zip(row.as_flattened())
                .for_each(|(sum, &value)| *sum += u32::from(value));
        }
        let add =
            |sum: [u64; 4], column: &[u32; 4]| std::array::from_fn(|channel| sum[channel] + u64::from(column[channel]));
        means.extend(columns.chunks(across).map(|run| run.iter().fold([count / 2; 4], add).map(mean)));
    }
    RgbaImage::from_raw(width, height, means.into_flattened()).unwrap_or_default()
}

/// How one cell of the layer's picture compares with the host's.
#[derive(Default)]
struct Cell {
    /// The host's mean colour.
    color: DVec3,
    /// The largest change in the mean of a channel.
    shift: f64,
    /// The host's contrast in and round it, which is what bleeds when colour is stored at half size.
    bleed: f64,
    /// By more than 40 in some channel.
    changed_pixels: u32,
    is_identical: bool,
    is_close: bool,
}

/// How the faint steps in brightness between neighbours compare. Strong ones are left out, since two pictures of
/// bricks may share every line of mortar.
struct Grain {
    steps: usize,
    correlation: f64,
    /// The root mean square of the host's steps, and of the layer's.
    strength: (f64, f64),
}

impl Grain {
    fn of(steps: &[(f64, f64)]) -> Option<Self> {
        let faint = 2.0 * quantile(&mut steps.iter().map(|step| step.0.abs()).collect::<Vec<_>>(), 0.5) + 1.0;
        let steps = steps.iter().filter(|step| step.0.abs() <= faint);
        let steps: Vec<(f64, f64)> =
            steps.map(|&(host, layer)| (host, layer.clamp(-2.0 * faint, 2.0 * faint))).collect();
        let mean = |term: fn(&(f64, f64)) -> f64| steps.iter().map(term).sum::<f64>() / steps.len() as f64;
        (steps.len() >= 16).then(|| {
            let strength = (mean(|step| step.0 * step.0).sqrt(), mean(|step| step.1 * step.1).sqrt());
            let correlation = mean(|step| step.0 * step.1) / (strength.0 * strength.1).max(1e-9);
            Self { steps: steps.len(), correlation, strength }
        })
    }

    /// By two standard errors.
    fn agrees_above(&self, least: f64) -> bool {
        self.strength.0 >= 0.3 && self.correlation >= least + 2.0 / (self.steps as f64).sqrt()
    }
}

/// The two pictures at the size of the smaller.
struct Pair<'a> {
    host: Cow<'a, RgbaImage>,
    layer: Cow<'a, RgbaImage>,
    is_resized: bool,
    /// Less than `CELL` where the picture would have under eight cells to a side.
    side: u32,
    columns: usize,
    rows: usize,
}

impl<'a> Pair<'a> {
    fn new(host: &'a RgbaImage, layer: &'a RgbaImage) -> Self {
        let (width, height) = (host.width().min(layer.width()), host.height().min(layer.height()));
        let fitted = |picture: &'a RgbaImage| match picture.dimensions() {
            size if size == (width, height) => Cow::Borrowed(picture),
            // Whole boxes of pixels keep each cell's mean, where a filter would blur its neighbours into it.
            (across, down) if across % width == 0 && down % height == 0 => {
                Cow::Owned(boxed_down(picture, width, height))
            }
            _ => Cow::Owned(imageops::resize(picture, width, height, imageops::Triangle)),
        };
        let side = 1 << (width.max(height) / 8).clamp(1, CELL).ilog2();
        Self {
            host: fitted(host),
            layer: fitted(layer),
            is_resized: host.dimensions() != layer.dimensions(),
            side,
            columns: width.div_ceil(side) as usize,
            rows: height.div_ceil(side) as usize,
        }
    }

    /// The host's colour and the layer's, row by row. A cell that overhangs the picture repeats its edge.
    fn pixels(&self, cell: usize) -> impl Iterator<Item = [[u8; 3]; 2]> {
        let (left, top) = ((cell % self.columns) as u32 * self.side, (cell / self.columns) as u32 * self.side);
        let [host, layer] = [&self.host, &self.layer].map(|picture| picture.as_raw().as_chunks::<4>().0);
        let ((width, height), bits) = (self.host.dimensions(), self.side.ilog2());
        (0..self.side * self.side).map(move |n| {
            let (x, y) = ((left + (n & ((1 << bits) - 1))).min(width - 1), (top + (n >> bits)).min(height - 1));
            let at = y as usize * width as usize + x as usize;
            match [host[at], layer[at]] {
                // Encoders discard the colour under clear pixels.
                [[.., 0], [.., 0]] => [[0; 3]; 2],
                both => both.map(|[red, green, blue, _]| [red, green, blue]),
            }
        })
    }

    /// The cell itself too.
    fn around(&self, cell: usize) -> impl Iterator<Item = usize> {
        let near = |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
        near(cell / self.columns, self.rows)
            .flat_map(move |row| near(cell % self.columns, self.columns).map(move |column| row * self.columns + column))
    }

    fn cell(&self, index: usize) -> Cell {
        let mut cell = Cell { is_identical: true, ..Cell::default() };
        let (mut sum, mut squares, mut change) = ([0_i32; 3], [0_i32; 3], [0_i32; 3]);
        for [host, layer] in self.pixels(index) {
            let mut most = 0;
            for channel in 0..3 {
                let (theirs, own) = (i32::from(host[channel]), i32::from(layer[channel]));
                sum[channel] += theirs;
                squares[channel] += theirs * theirs;
                change[channel] += own - theirs;
                most = most.max((own - theirs).abs());
            }
            cell.is_identical &= most == 0;
            cell.changed_pixels += u32::from(most > 40);
        }
        let [color, squares, change] =
            [sum, squares, change].map(|sums| DVec3::from(sums.map(f64::from)) / f64::from(self.side * self.side));
        let contrast = (squares - color * color).max_element().max(0.0).sqrt();
        let is_close = brightness(change).abs() <= 2.0 + contrast * if self.is_resized { 0.1 } else { 0.05 };
        Cell { color, shift: change.abs().max_element(), bleed: contrast, is_close, ..cell }
    }

    fn cells(&self) -> Vec<Cell> {
        let mut cells: Vec<Cell> = (0..self.columns * self.rows).map(|index| self.cell(index)).collect();
        for index in 0..cells.len() {
            let steps = self.around(index).map(|other| (cells[other].color - cells[index].color).abs().max_element());
            cells[index].bleed = cells[index].bleed.max(steps.fold(0.0, f64::max) / 2.0);
            cells[index].is_close &= cells[index].shift <= 4.0 + 0.15 * cells[index].bleed;
        }
        cells
    }

    /// Within some cells, between neighbouring squares of `scale` pixels.
    fn grain(&self, cells: &[usize], scale: usize) -> Option<Grain> {
        let (side, mut steps) = (self.side as usize, Vec::new());
        let across = Some(side / scale).filter(|&across| across > 1)?;
        for &cell in cells.iter().step_by(cells.len().div_ceil(MOST_SAMPLED).max(1)) {
            let mut squares = vec![(0.0, 0.0); across * across];
            for (n, both) in self.pixels(cell).enumerate() {
                let [host, layer] = both.map(|color| brightness(color.map(f64::from).into()) / (scale * scale) as f64);
                let square = &mut squares[n / side / scale * across + n % side / scale];
                *square = (square.0 + host, square.1 + layer);
            }
            let beside = squares.chunks(across).flat_map(|row| row.iter().zip(&row[1..]));
            steps.extend(beside.chain(squares.iter().zip(&squares[across..])).map(|(a, b)| (b.0 - a.0, b.1 - a.1)));
        }
        Grain::of(&steps)
    }

    /// In a lossless copy one line of pixels will do, so paint may cover nearly all of it.
    fn shares_a_line(&self) -> bool {
        let width = self.host.width() as usize;
        let [host, layer] = [&self.host, &self.layer].map(|picture| picture.as_raw().as_chunks::<4>().0);
        let tone = |n: usize| brightness([0, 1, 2].map(|channel| f64::from(host[n][channel])).into());
        !self.is_resized && has_long_run(width, host.len() / width, |n| host[n] == layer[n] && host[n][3] > 0, tone)
    }

    fn are_kin(&self, cells: &[Cell]) -> bool {
        // Any two atlases share a black or clear background.
        let used: Vec<usize> =
            (0..cells.len()).filter(|&n| cells[n].color.max_element() > 2.0 || !cells[n].is_close).collect();
        let close: Vec<usize> = used.iter().copied().filter(|&n| cells[n].is_close).collect();
        let amid_close = close.iter().filter(|&&n| self.around(n).all(|other| cells[other].is_close)).count();
        let share = |count: usize| count as f64 / used.len().max(1) as f64;

        let follows_tones =
            || has_long_run(self.columns, self.rows, |n| cells[n].is_close, |n| brightness(cells[n].color));
        let grains: Vec<Grain> = [1, 2, 4].into_iter().map_while(|scale| self.grain(&close, scale)).collect();
        let agrees_finely =
            |least| share(close.len()) >= 0.05 && grains.first().is_some_and(|it| it.agrees_above(least));
        if !grains.first().is_some_and(|finest| finest.strength.0 >= 1.0) {
            // A picture with no grain may have only its colours to be known by.
            return share(close.len()) >= 0.5 || agrees_finely(0.9) || follows_tones();
        }
        // Encoding takes grain away. Only a stranger has as much, and none of it the host's.
        let has_own_grain = grains.iter().take(2).all(|grain| grain.correlation < 0.25)
            && grains.iter().take(2).any(|grain| grain.strength.1 > 0.7 * grain.strength.0);
        // Resizing smears strong lines into faint steps, and JPEG leaves only the coarser grain.
        !has_own_grain
            && (agrees_finely(if self.is_resized { 0.6 } else { 0.4 })
                || (share(amid_close) >= 0.1 && grains.iter().any(|grain| grain.agrees_above(0.3)))
                || follows_tones())
    }
}

#[cfg(test)]
mod tests {
    use image::DynamicImage;
    use image::codecs::jpeg::JpegEncoder;

    use super::*;

    /// From -1 to 1.
    fn chance(seed: u8, x: u32, y: u32) -> f64 {
        f64::from(blake3::hash(&[seed, x as u8, y as u8]).as_bytes()[0]) / 127.5 - 1.0
    }

    fn picture(side: u32, tone: impl Fn(u32, u32) -> f64) -> RgbaImage {
        RgbaImage::from_fn(side, side, |x, y| [130.0, 115.0, 100.0, 999.0].map(|base| (base + tone(x, y)) as u8).into())
    }

    /// Every seed has the same mortar.
    fn bricks(seed: u8, tones: f64, grain: f64) -> RgbaImage {
        picture(128, |x, y| {
            let x = (x + y / 16 % 2 * 16) % 128;
            let is_mortar = x % 32 < 2 || y % 16 < 2;
            if is_mortar { 70.0 } else { tones * chance(seed, 200 + x / 32, y / 16) + grain * chance(seed, x, y) }
        })
    }

    fn kinds(seed: u8) -> [(&'static str, RgbaImage); 6] {
        [
            ("grain", picture(128, |x, y| 20.0 * chance(seed, x, y))),
            ("blocks", picture(128, |x, y| 30.0 * chance(seed, x / 4, y / 4))),
            ("swatches", picture(128, |x, y| 90.0 * chance(seed, x / 8, y / 8))),
            ("bricks", bricks(seed, 25.0, 10.0)),
            ("even bricks", bricks(seed, 0.0, 10.0)),
            ("flat bricks", bricks(seed, 25.0, 0.0)),
        ]
    }

    /// With a red square in its middle.
    fn stained(picture: &RgbaImage, side: u32) -> RgbaImage {
        let (mut stained, corner) = (picture.clone(), i64::from(picture.width() - side) / 2);
        imageops::replace(&mut stained, &RgbaImage::from_pixel(side, side, [130, 15, 20, 255].into()), corner, corner);
        stained
    }

    /// Each with whether it is a JPEG.
    fn encodings(picture: &RgbaImage) -> [(&'static str, RgbaImage, bool); 5] {
        let jpeg = |quality| {
            let mut bytes = Vec::new();
            let colors = DynamicImage::from(picture.clone()).into_rgb8();
            colors.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality)).unwrap();
            image::load_from_memory(&bytes).unwrap().into_rgba8()
        };
        let resized = |side| imageops::resize(picture, side, side, imageops::Lanczos3);
        [
            ("as it is", picture.clone(), false),
            ("JPEG 90", jpeg(90), true),
            ("JPEG 50", jpeg(50), true),
            ("halved", resized(picture.width() / 2), false),
            ("doubled", resized(picture.width() * 2), false),
        ]
    }

    fn is_repainted(host: &RgbaImage, layer: &RgbaImage, is_jpeg: bool) -> bool {
        painted_cells(host, layer, is_jpeg).is_some_and(|(_, cells)| cells.contains(&true))
    }

    #[test]
    fn only_the_hosts_own_picture_with_paint_is_a_repaint_in_any_encoding() {
        let mut wrong = Vec::new();
        for ((kind, host), (_, other)) in kinds(0).into_iter().zip(kinds(1)) {
            for (what, layer, expected) in [
                ("the same", host.clone(), false),
                ("a stranger", other.clone(), false),
                ("a stained stranger", stained(&other, 40), false),
                ("2% paint", stained(&host, 18), true),
                ("40% paint", stained(&host, 80), true),
            ] {
                for (encoding, layer, is_jpeg) in encodings(&layer) {
                    if is_repainted(&host, &layer, is_jpeg) != expected {
                        wrong.push(format!("{kind}, {what}, {encoding}"));
                    }
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn a_lossless_copy_shows_a_speck_and_a_flood() {
        for (kind, host) in kinds(0) {
            assert!(is_repainted(&host, &stained(&host, 4), false), "a speck on {kind}");
            assert!(is_repainted(&host, &stained(&host, 116), false), "a flood on {kind}");
        }
    }

    #[test]
    fn one_texel_of_a_small_palette_is_paint() {
        let palette = |seed| picture(8, |x, y| 90.0 * chance(seed, x, y));
        assert!(is_repainted(&palette(0), &stained(&palette(0), 1), false));
        assert!(!is_repainted(&palette(0), &palette(1), false));
    }

    #[test]
    fn a_black_background_makes_no_kin() {
        let atlas = |seed| picture(128, |x, y| if x < 32 { 60.0 * chance(seed, x / 8, y / 8) } else { -200.0 });
        assert!(!is_repainted(&atlas(0), &atlas(1), false));
        assert!(is_repainted(&atlas(0), &stained(&atlas(0), 8), false));
    }
}
