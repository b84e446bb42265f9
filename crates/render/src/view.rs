//! One picture of a scene, and the lines and tints that can be drawn over it.

use std::sync::LazyLock;

use geometry::{Bounds, DVec2, DVec3, Triangle, band, dvec2, dvec3};
use rayon::prelude::*;

use crate::camera::{Camera, LONG_LENS};
use crate::canvas::{Canvas, Color, DARK, GREY, WHITE, YELLOW};
use crate::lighting::{Light, LitScene};
use crate::quality::Quality;
use crate::raster::DepthMap;

/// The four samples of a pixel, in a depth map of twice the size.
const SAMPLES: [DVec2; 4] = [dvec2(0.5, 0.5), dvec2(1.5, 0.5), dvec2(0.5, 1.5), dvec2(1.5, 1.5)];
/// A surface hides what is behind it by more than this share of its depth.
const DEPTH_SLACK: f64 = 0.0005;

/// Directions for [`overview_camera`].
pub(crate) const FRONT: DVec3 = dvec3(0.55, 1.0, 1.0);
pub(crate) const BACK: DVec3 = dvec3(-0.7, 1.0, -1.0);

/// How strongly triangles are coloured. Their outline is always solid.
#[derive(Clone, Copy)]
pub(crate) struct Tint {
    pub(crate) color: Color,
    pub(crate) in_sight: f64,
    pub(crate) hidden: f64,
}

pub(crate) struct View {
    pub(crate) canvas: Canvas,
    seen: DepthMap,
}

/// Shows all of a box. The height of `from` is scaled to suit the box: steeper for a flat one, and from below for one
/// that hangs overhead.
pub(crate) fn overview_camera(bounds: &Bounds, from: DVec3, quality: Quality) -> Camera {
    let bounds = if bounds.is_empty() { Bounds::point(DVec3::ZERO).grown(0.5) } else { *bounds };
    let size = bounds.size();
    let is_flat = size.y < 0.6 * size.x.min(size.z);
    let is_overhead = bounds.min.y > 1.5;
    let rise = match (is_flat, is_overhead) {
        (true, true) => -0.8,
        (true, false) => 0.8,
        (false, _) => 0.4,
    };
    // The origin belongs in the picture, unless it would leave the model a speck.
    let with_origin = bounds.union(&Bounds::point(DVec3::ZERO));
    let framed = if with_origin.size().length() < 1.2 * size.length() { with_origin } else { bounds };
    Camera::framing(&framed, from * dvec3(1.0, rise, 1.0), LONG_LENS, quality.aspect())
}

pub(crate) fn length_label(metres: f64) -> String {
    let (value, unit) = if metres > 0.0 && metres < 0.1 { (metres * 1e3, "mm") } else { (metres, "m") };
    format!("{} {unit}", trimmed(value))
}

/// To two decimals, less the zeros at the end.
pub(crate) fn trimmed(value: f64) -> String {
    format!("{value:.2}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
fn round_length(limit: f64) -> f64 {
    let decade = 10.0_f64.powf(limit.log10().floor());
    [5.0 * decade, 2.0 * decade].into_iter().find(|&length| length <= limit).unwrap_or(decade)
}

/// Highlights roll off, and mid tones stay as they are.
fn tone_mapped(radiance: DVec3) -> DVec3 {
    radiance / (1.0 + radiance * radiance).map(f64::sqrt)
}

fn to_srgb(color: DVec3) -> Color {
    const STEPS: usize = 1 << 14;
    static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        (0..=STEPS).map(|step| ((step as f64 / STEPS as f64).powf(1.0 / 2.2) * 255.0).round() as u8).collect()
    });
    color.to_array().map(|value| TABLE[((value * STEPS as f64) as usize).min(STEPS)])
}

/// `height` runs from 0 at the top of the picture to 1 at the bottom.
fn backdrop(light: Light, height: f64) -> DVec3 {
    if light == Light::Day { dvec3(0.1, 0.11, 0.135) * (1.3 - 0.7 * height) } else { DVec3::splat(0.004) }
}

impl View {
    pub(crate) fn new(lit: &LitScene, camera: Camera, light: Light) -> Self {
        let size = lit.quality.size;
        let (seen, key) = rayon::join(|| lit.seen_from(camera, size * 2.0), || lit.key_light(&camera, light));
        let mut canvas = Canvas::blank(size);
        canvas.pixels.par_chunks_mut(4 * size.x as usize).enumerate().for_each(|(y, row)| {
            let backdrop = backdrop(light, y as f64 / size.y);
            for (x, pixel) in row.chunks_exact_mut(4).enumerate() {
                let mut sum = DVec3::ZERO;
                let (mut last_face, mut last_color) = (None, DVec3::ZERO);
                for offset in SAMPLES {
                    let sample = dvec2(x as f64, y as f64) * 2.0 + offset;
                    let Some(hit) = seen.at(sample) else {
                        sum += backdrop;
                        continue;
                    };
                    if lit.quality.shades_each_sample || last_face != Some(hit.triangle) {
                        last_face = Some(hit.triangle);
                        last_color = tone_mapped(lit.radiance(&seen, sample, hit, light, key.as_ref()));
                    }
                    sum += last_color;
                }
                pixel[..3].copy_from_slice(&to_srgb(sum * 0.25));
            }
        });
        Self { canvas, seen }
    }

    /// The part of a segment that is in front of the camera, in pixels.
    pub(crate) fn project(&self, ends: [DVec3; 2]) -> Option<[DVec2; 2]> {
        let camera = &self.seen.camera;
        let kept = band::clip(&ends, |point| camera.depth(point) - camera.near);
        Some([*kept.first()?, *kept.get(1)?].map(|end| camera.project(end, self.canvas.size())))
    }

    /// Over everything, with a dark edge.
    pub(crate) fn lines(&mut self, segments: &[[DVec3; 2]], width: f64, color: Color) {
        let projected: Vec<[DVec2; 2]> = segments.iter().filter_map(|&ends| self.project(ends)).collect();
        self.canvas.edged_lines(&projected, width, color);
    }

    pub(crate) fn dimension(&mut self, from: DVec3, to: DVec3) {
        if let Some([start, end]) = self.project([from, to]) {
            self.canvas.dimension(start, end, &length_label(from.distance(to)), YELLOW);
        }
    }

    pub(crate) fn captioned(mut self, text: &str) -> Canvas {
        self.canvas.caption(text, 4);
        self.canvas
    }

    /// The origin's axes, and a bar whose length holds at the middle of the view.
    pub(crate) fn draw_scale(&mut self) {
        const AXIS_PIXELS: f64 = 34.0;
        let size = self.canvas.size();
        let scale = self.seen.camera.pixels_per_metre(self.seen.camera.distance, size);
        for (axis, color) in [(DVec3::X, [255, 90, 90]), (DVec3::Y, [110, 230, 110]), (DVec3::Z, [100, 160, 255])] {
            self.lines(&[[DVec3::ZERO, axis * AXIS_PIXELS / scale]], 2.0, color);
        }
        let length = round_length(size.x / 4.0 / scale);
        let start = dvec2(30.0, size.y - 14.0);
        self.canvas.dimension(start, start + DVec2::X * length * scale, &length_label(length), WHITE);
    }

    /// A grid on y = 0, under and round a box. It veils what has sunk through it.
    pub(crate) fn draw_ground(&mut self, under: &Bounds) {
        let spacing = round_length(under.size().length() / 6.0);
        let extent = under.grown(spacing * 1.5);
        let (camera, size) = (self.seen.camera, self.canvas.size());
        let on_ground = |pixel: DVec2| {
            let ray = camera.ray(pixel, size);
            let depth = -camera.eye.y / ray.y;
            let point = camera.eye + ray * depth;
            (dvec2(point.x, point.z), depth)
        };
        for y in 0..size.y as u32 {
            for x in 0..size.x as u32 {
                let pixel = dvec2(x.into(), y.into()) + 0.5;
                let (place, depth) = on_ground(pixel);
                let is_on_grid = extent.contains(dvec3(place.x, extent.min.y, place.y));
                if !is_on_grid || depth < camera.near || self.is_hidden(pixel * 2.0, depth) {
                    continue;
                }
                let across = (on_ground(pixel + DVec2::X).0 - place).abs();
                let down = (on_ground(pixel + DVec2::Y).0 - place).abs();
                let to_line = (place - (place / spacing).round() * spacing).abs();
                let pixels_to_line = (to_line / (across + down)).min_element();
                self.canvas.blend(pixel, GREY, 0.22 + 0.5 * (1.0 - pixels_to_line).max(0.0));
            }
        }
    }

    fn is_hidden(&self, sample: DVec2, depth: f64) -> bool {
        self.seen.at(sample).is_some_and(|hit| hit.depth < depth * (1.0 - DEPTH_SLACK))
    }

    /// Colours triangles from either side, and outlines them.
    pub(crate) fn tint(&mut self, triangles: impl IntoIterator<Item = Triangle>, tint: Tint) {
        let mut triangles = triangles.into_iter().peekable();
        if triangles.peek().is_none() {
            return;
        }
        let mut covered = DepthMap::new(self.seen.camera, self.seen.size);
        for corners in triangles {
            covered.draw(0, &corners);
        }
        let is_near_edge = |sample: DVec2, distance: f64| {
            let steps = [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y];
            steps.iter().any(|step| covered.at(sample + step * distance).is_none())
        };
        let size = self.canvas.size();
        for y in 0..size.y as u32 {
            for x in 0..size.x as u32 {
                let pixel = dvec2(x.into(), y.into());
                let (mut opacity, mut shade) = (0.0, 0.0);
                for offset in SAMPLES {
                    let sample = pixel * 2.0 + offset;
                    let Some(hit) = covered.at(sample) else { continue };
                    if !is_near_edge(sample, 5.0) {
                        opacity += if self.is_hidden(sample, hit.depth) { tint.hidden } else { tint.in_sight };
                    } else if is_near_edge(sample, 3.0) {
                        opacity += 1.0;
                    } else {
                        // A dark line inside the outline parts it from a surface of its own colour.
                        shade += 0.6;
                        opacity += tint.hidden;
                    }
                }
                self.canvas.blend(pixel, DARK, shade / 4.0);
                self.canvas.blend(pixel, tint.color, opacity / 4.0);
            }
        }
    }
}
