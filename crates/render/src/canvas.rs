//! Lines and text over a picture.

use geometry::{DVec2, dvec2, raster};
use model::RgbaImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

/// In sRGB.
pub(crate) type Color = [u8; 3];

pub(crate) const WHITE: Color = [240, 240, 240];
pub(crate) const GREY: Color = [150, 155, 165];
pub(crate) const DARK: Color = [22, 23, 27];
/// A fault.
pub(crate) const PINK: Color = [255, 70, 200];
/// A distance that was measured.
pub(crate) const YELLOW: Color = [255, 220, 60];
/// What the model is compared with.
pub(crate) const BLUE: Color = [70, 200, 255];
pub(crate) const GREEN: Color = [90, 235, 110];

const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const LINE_HEIGHT: usize = 18;
const CAPTION_CORNER: DVec2 = dvec2(8.0, 6.0);

pub(crate) struct Canvas {
    pub(crate) pixels: RgbaImage,
}

impl Canvas {
    pub(crate) fn blank(size: DVec2) -> Self {
        Self { pixels: RgbaImage::from_pixel(size.x as u32, size.y as u32, [DARK[0], DARK[1], DARK[2], 255].into()) }
    }

    pub(crate) fn size(&self) -> DVec2 {
        dvec2(self.pixels.width().into(), self.pixels.height().into())
    }

    /// Mixes a colour into one pixel. A place outside the picture is ignored.
    pub(crate) fn blend(&mut self, at: DVec2, color: Color, opacity: f64) {
        if at.min_element() < 0.0 || opacity <= 0.0 {
            return;
        }
        let Some(pixel) = self.pixels.get_pixel_mut_checked(at.x as u32, at.y as u32) else { return };
        for channel in 0..3 {
            let old = f64::from(pixel[channel]);
            pixel[channel] = (old + (f64::from(color[channel]) - old) * opacity.min(1.0)) as u8;
        }
    }

    pub(crate) fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Color) {
        let along = to - from;
        let reach = width / 2.0 + 1.0;
        let low = (from.min(to) - reach).max(DVec2::ZERO);
        let high = (from.max(to) + reach).min(self.size());
        for row in low.y as u32..high.y.ceil() as u32 {
            let y = f64::from(row);
            let Some((left, right)) = raster::span(&[from, to, to], y - reach, y + 1.0 + reach) else { continue };
            for column in (left - reach).max(low.x) as u32..(right + reach).min(high.x).ceil() as u32 {
                let point = dvec2(column.into(), y) + 0.5;
                let share = (point - from).dot(along) / along.length_squared().max(1e-12);
                let nearest = from + along * share.clamp(0.0, 1.0);
                self.blend(point, color, width / 2.0 + 0.5 - point.distance(nearest));
            }
        }
    }

    /// With a dark edge, so that they show on any colour.
    pub(crate) fn edged_lines(&mut self, lines: &[[DVec2; 2]], width: f64, color: Color) {
        for &[from, to] in lines {
            self.line(from, to, width + 2.0, DARK);
        }
        for &[from, to] in lines {
            self.line(from, to, width, color);
        }
    }

    pub(crate) fn ring(&mut self, middle: DVec2, radius: f64, color: Color) {
        const SIDES: u32 = 24;
        let rim =
            |step: u32| middle + DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(SIDES)) * radius;
        let sides: Vec<[DVec2; 2]> = (0..SIDES).map(|step| [rim(step), rim(step + 1)]).collect();
        self.edged_lines(&sides, 2.5, color);
    }

    /// A line with a tick across each end, and a label beside it.
    pub(crate) fn dimension(&mut self, from: DVec2, to: DVec2, label: &str, color: Color) {
        let tick = (to - from).normalize_or(DVec2::X).perp() * 7.0;
        self.edged_lines(&[[from, to], [from - tick, from + tick], [to - tick, to + tick]], 2.0, color);
        let width = (label.len() * LETTER_WIDTH) as f64;
        let is_upright = tick.x.abs() > tick.y.abs();
        let corner = from.midpoint(to) + if is_upright { dvec2(14.0, -8.0) } else { dvec2(-width / 2.0, -28.0) };
        let furthest = self.size() - dvec2(width + 6.0, 22.0);
        self.text(corner.min(furthest).max(DVec2::splat(4.0)), label, color);
    }

    /// One line, on a dark strip. A letter that the font lacks is a question mark.
    pub(crate) fn text(&mut self, corner: DVec2, text: &str, color: Color) {
        let corner = corner.floor();
        for y in 0..LINE_HEIGHT {
            for x in 0..text.chars().count() * LETTER_WIDTH + 6 {
                self.blend(corner + dvec2(x as f64 - 3.0, y as f64 - 1.0), DARK, 0.75);
            }
        }
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
        for (index, letter) in text.chars().enumerate() {
            // The font has only Basic Latin.
            let letter = match letter {
                '²' => '2',
                '→' => '>',
                other => other,
            };
            let Some(glyph) = glyph(letter).or_else(|| glyph('?')) else { continue };
            for (y, row) in glyph.raster().iter().enumerate() {
                for (x, &coverage) in row.iter().enumerate() {
                    let offset = dvec2((index * LETTER_WIDTH + x) as f64, y as f64);
                    self.blend(corner + offset, color, f64::from(coverage) / 220.0);
                }
            }
        }
    }

    /// At the top left, in up to `max_lines` lines.
    pub(crate) fn caption(&mut self, text: &str, max_lines: usize) {
        let columns = (self.size().x - 2.0 * CAPTION_CORNER.x) as usize / LETTER_WIDTH;
        for (number, line) in wrap(text, columns).iter().take(max_lines).enumerate() {
            self.text(CAPTION_CORNER + dvec2(0.0, (number * LINE_HEIGHT) as f64), line, WHITE);
        }
    }

    /// Words in the colours that they explain, from the bottom right upwards.
    pub(crate) fn legend(&mut self, entries: &[(&str, Color)]) {
        for (number, (text, color)) in entries.iter().rev().enumerate() {
            let extent = dvec2((text.chars().count() * LETTER_WIDTH) as f64, ((number + 1) * LINE_HEIGHT) as f64);
            self.text(self.size() - extent - CAPTION_CORNER, text, *color);
        }
    }
}

/// Breaks between words. A word longer than a line is cut short.
fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < columns => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.chars().take(columns).collect()),
        }
    }
    lines
}
