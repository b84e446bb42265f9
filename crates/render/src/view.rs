//! One picture of a stage, and what is drawn over it.

use geometry::{DVec2, DVec3, Mark, Triangle, band, dvec2};
use model::RgbaImage;
use rayon::prelude::*;

use crate::camera::Camera;
use crate::canvas::{Canvas, Ink, PINK, WHITE, YELLOW};
use crate::raster::Depths;
use crate::shade::{Light, Stage};

pub(crate) const SIZE: DVec2 = dvec2(520.0, 420.0);
pub(crate) const ASPECT: f64 = SIZE.x / SIZE.y;
/// A long lens, for looking at a model.
pub(crate) const NARROW: f64 = 0.22;
/// About what a player sees.
pub(crate) const WIDE: f64 = 0.68;
/// The four samples of a pixel, at twice the size.
const SAMPLES: [DVec2; 4] = [dvec2(0.5, 0.5), dvec2(1.5, 0.5), dvec2(0.5, 1.5), dvec2(1.5, 1.5)];

pub(crate) struct View {
    pub(crate) canvas: Canvas,
    seen: Depths,
}

pub(crate) fn length_label(metres: f64) -> String {
    let trimmed = |text: String| text.trim_end_matches('0').trim_end_matches('.').to_owned();
    if metres > 0.0 && metres < 0.1 {
        trimmed(format!("{:.2}", metres * 1e3)) + " mm"
    } else {
        trimmed(format!("{metres:.2}")) + " m"
    }
}

impl View {
    pub(crate) fn new(stage: &Stage, camera: Camera, light: Light) -> Self {
        let (seen, key) = rayon::join(|| stage.depths(camera, SIZE * 2.0, true), || stage.key_light(&camera, light));
        let pixel = |index: u32| {
            let corner = dvec2((index % SIZE.x as u32).into(), (index / SIZE.x as u32).into());
            let backdrop = if light != Light::Bright {
                DVec3::splat(0.004)
            } else {
                DVec3::new(0.1, 0.11, 0.135) * (1.3 - 0.7 * corner.y / SIZE.y)
            };
            let sample = |offset: &DVec2| {
                let radiance = stage.radiance(&seen, &key, light, corner * 2.0 + offset).unwrap_or(backdrop);
                // Highlights roll off, and mid tones stay as they are.
                radiance / (1.0 + radiance * radiance).map(f64::sqrt)
            };
            let [red, green, blue] = (SAMPLES.iter().map(sample).sum::<DVec3>() / 4.0)
                .powf(1.0 / 2.2)
                .to_array()
                .map(|value| (value * 255.0).round() as u8);
            [red, green, blue, 255]
        };
        let pixels = (0..SIZE.element_product() as u32).into_par_iter().flat_map_iter(pixel).collect();
        Self { canvas: Canvas(RgbaImage::from_raw(SIZE.x as u32, SIZE.y as u32, pixels).unwrap_or_default()), seen }
    }

    /// The part of a segment that is in front of the camera, in pixels.
    fn project(&self, from: DVec3, to: DVec3) -> Option<(DVec2, DVec2)> {
        let camera = &self.seen.camera;
        let kept = band::clip(&[from, to], |point| camera.depth(point) - camera.near());
        Some((camera.project(*kept.first()?, SIZE), camera.project(*kept.get(1)?, SIZE)))
    }

    pub(crate) fn line(&mut self, from: DVec3, to: DVec3, width: f64, ink: Ink) {
        self.project(from, to).into_iter().for_each(|(from, to)| self.canvas.line(from, to, width, ink));
    }

    pub(crate) fn dimension(&mut self, from: DVec3, to: DVec3) {
        self.project(from, to)
            .into_iter()
            .for_each(|(a, b)| self.canvas.dimension(a, b, &length_label(from.distance(to)), YELLOW));
    }

    pub(crate) fn caption(mut self, text: &str) -> Canvas {
        self.canvas.paragraph(dvec2(8.0, 6.0), text, 3, WHITE);
        self.canvas
    }

    /// The origin's axes, and a bar whose length holds at the middle of the view.
    pub(crate) fn with_scale(mut self) -> Self {
        let scale = self.seen.camera.scale(self.seen.camera.reach, SIZE);
        let decade = 10.0_f64.powf((130.0 / scale).log10().floor());
        let length = [5.0, 2.0, 1.0]
            .map(|step| step * decade)
            .into_iter()
            .find(|length| length * scale <= 130.0)
            .unwrap_or(decade);
        for (axis, ink) in [(DVec3::X, [255, 90, 90]), (DVec3::Y, [110, 230, 110]), (DVec3::Z, [100, 160, 255])] {
            self.line(DVec3::ZERO, axis * 34.0 / scale, 2.0, ink);
        }
        self.canvas.dimension(
            dvec2(30.0, SIZE.y - 14.0),
            dvec2(30.0 + length * scale, SIZE.y - 14.0),
            &length_label(length),
            WHITE,
        );
        self
    }

    /// Strong where they are in sight, and faint where something hides them.
    fn tint(&mut self, triangles: &[Triangle]) {
        let marked =
            Depths::draw(self.seen.camera, self.seen.size, triangles.iter().map(|one| (0, *one, false)), |_, _| true);
        for corner in (0..SIZE.y as u32).flat_map(|y| (0..SIZE.x as u32).map(move |x| dvec2(x.into(), y.into()))) {
            let strength = |offset: &DVec2| {
                let sample = corner * 2.0 + offset;
                let (_, depth) = marked.at(sample)?;
                let is_rim = [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y]
                    .iter()
                    .any(|step| marked.at(sample + step * 3.0).is_none());
                let is_in_sight = self.seen.at(sample).is_none_or(|(_, nearest)| nearest > depth * 0.9995);
                Some(if is_rim {
                    1.0
                } else if is_in_sight {
                    0.55
                } else {
                    0.18
                })
            };
            self.canvas.dab(corner, PINK, SAMPLES.iter().filter_map(strength).sum::<f64>() / 4.0);
        }
    }

    /// `with_lengths` is for a close view, where labels have room.
    pub(crate) fn marked<'a>(mut self, marks: impl Iterator<Item = &'a Mark> + Clone, with_lengths: bool) -> Self {
        let triangles: Vec<Triangle> = marks
            .clone()
            .flat_map(|mark| if let Mark::Triangles(all) = mark { all.as_slice() } else { &[] })
            .copied()
            .collect();
        if !triangles.is_empty() {
            self.tint(&triangles);
        }
        for mark in marks {
            match mark {
                Mark::Span(from, to) if with_lengths => self.dimension(*from, *to),
                Mark::Span(from, to) => self.line(*from, *to, 2.5, YELLOW),
                Mark::Edges(edges) => edges.iter().take(20_000).for_each(|&[from, to]| self.line(from, to, 1.6, PINK)),
                // What has no area, or is too small to see, still shows as a dot.
                Mark::Triangles(all) => {
                    let is_tiny = |one: &&Triangle| geometry::triangle::area(one) < 1e-9;
                    all.iter().filter(is_tiny).take(2000).for_each(|&[a, b, c]| {
                        [(a, b), (b, c)].into_iter().for_each(|(from, to)| self.line(from, to, 4.0, PINK))
                    });
                }
                Mark::Texels { .. } | Mark::Expected(_) => {}
            }
        }
        self
    }
}
