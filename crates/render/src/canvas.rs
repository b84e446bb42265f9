//! Lines and text over a picture.

use geometry::{DVec2, dvec2};
use model::RgbaImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub(crate) type Ink = [u8; 3];

pub(crate) const WHITE: Ink = [240, 240, 240];
pub(crate) const PINK: Ink = [255, 70, 200];
pub(crate) const YELLOW: Ink = [255, 220, 60];
pub(crate) const PAPER: Ink = [22, 23, 27];
pub(crate) const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

pub(crate) struct Canvas(pub(crate) RgbaImage);

impl Canvas {
    pub(crate) fn blank(width: u32, height: u32) -> Self {
        Self(RgbaImage::from_pixel(width, height, [PAPER[0], PAPER[1], PAPER[2], 255].into()))
    }

    pub(crate) fn size(&self) -> DVec2 {
        dvec2(self.0.width().into(), self.0.height().into())
    }

    pub(crate) fn dab(&mut self, at: DVec2, ink: Ink, strength: f64) {
        if let Some(pixel) = self.0.get_pixel_mut_checked(at.x as u32, at.y as u32).filter(|_| at.min_element() >= 0.0)
        {
            (0..3).for_each(|n| {
                pixel[n] =
                    (f64::from(pixel[n]) + (f64::from(ink[n]) - f64::from(pixel[n])) * strength.clamp(0.0, 1.0)) as u8
            });
        }
    }

    pub(crate) fn line(&mut self, from: DVec2, to: DVec2, width: f64, ink: Ink) {
        let (along, reach) = (to - from, width / 2.0 + 1.0);
        let (low, high) = ((from.min(to) - reach).max(DVec2::ZERO), (from.max(to) + reach).min(self.size()));
        for y in low.y as u32..high.y.ceil() as u32 {
            let Some((left, right)) =
                geometry::raster::span(&[from, to, to], f64::from(y) - reach, f64::from(y) + 1.0 + reach)
            else {
                continue;
            };
            for x in (left - reach).max(low.x) as u32..(right + reach).min(high.x).ceil() as u32 {
                let point = dvec2(x.into(), y.into()) + 0.5;
                let nearest =
                    from + along * ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
                self.dab(point, ink, width / 2.0 + 0.5 - point.distance(nearest));
            }
        }
    }

    /// With a tick across each end, and a label beside it.
    pub(crate) fn dimension(&mut self, from: DVec2, to: DVec2, label: &str, ink: Ink) {
        let tick = (to - from).normalize_or(DVec2::X).perp() * 7.0;
        for (width, ink) in [(4.0, PAPER), (2.0, ink)] {
            [(from, to), (from - tick, from + tick), (to - tick, to + tick)]
                .into_iter()
                .for_each(|(a, b)| self.line(a, b, width, ink));
        }
        let width = (label.len() * LETTER_WIDTH) as f64;
        let corner = from.midpoint(to)
            + if tick.x.abs() > tick.y.abs() { dvec2(14.0, -8.0) } else { dvec2(-width / 2.0, -28.0) };
        self.text(corner.min(self.size() - dvec2(width + 6.0, 22.0)).max(DVec2::splat(4.0)), label, ink);
    }

    /// One line, on a dark strip. A letter that the font lacks is a question mark.
    pub(crate) fn text(&mut self, corner: DVec2, text: &str, ink: Ink) {
        let corner = corner.floor();
        for (x, y) in (0..text.chars().count() * LETTER_WIDTH + 6).flat_map(|x| (0..18).map(move |y| (x, y))) {
            self.dab(corner + dvec2(x as f64 - 3.0, f64::from(y) - 1.0), PAPER, 0.75);
        }
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
        for (place, letter) in text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?'))).enumerate() {
            for (y, row) in letter.raster().iter().enumerate() {
                for (x, &strength) in row.iter().enumerate() {
                    self.dab(
                        corner + dvec2((place * LETTER_WIDTH + x) as f64, y as f64),
                        ink,
                        f64::from(strength) / 220.0,
                    );
                }
            }
        }
    }

    /// Up to `most` lines, broken between words.
    pub(crate) fn paragraph(&mut self, corner: DVec2, text: &str, most: usize, ink: Ink) {
        let room = (self.size().x - 2.0 * corner.x) as usize / LETTER_WIDTH;
        let mut lines = vec![String::new()];
        for word in text.split_whitespace() {
            match lines.last_mut().filter(|line| line.is_empty() || line.chars().count() + word.chars().count() < room)
            {
                Some(line) => *line += &format!("{}{word:.room$}", if line.is_empty() { "" } else { " " }),
                None => lines.push(format!("{word:.room$}")),
            }
        }
        lines
            .iter()
            .filter(|line| !line.is_empty())
            .zip(0..most)
            .for_each(|(line, number)| self.text(corner + dvec2(0.0, number as f64 * 18.0), line, ink));
    }
}
