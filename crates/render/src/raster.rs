//! Which triangle is nearest at each sample.

use geometry::{DVec2, DVec3, Triangle, band, dvec2, raster, triangle};

use crate::camera::Camera;

#[derive(Clone, Copy, Default)]
struct Sample {
    /// The reciprocal of the depth, or 0 where nothing is drawn.
    nearness: f32,
    triangle: u32,
}

/// What a sample shows.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub(crate) triangle: usize,
    pub(crate) depth: f64,
}

pub(crate) struct DepthMap {
    pub(crate) camera: Camera,
    pub(crate) size: DVec2,
    samples: Vec<Sample>,
    /// For each sample, how many cut-outs it has looked through. Empty until one is drawn.
    holes_passed: Vec<u8>,
    /// For each run of samples, the nearness that a cut-out must pass to change any of them.
    run_floors: Vec<f32>,
}

/// How many samples in a row are passed over at once.
const RUN: usize = 16;

/// The samples of one row that a triangle covers.
struct Span {
    /// Of its first sample.
    at: usize,
    place: DVec2,
    nearness: f64,
    length: usize,
    /// How the nearness grows from one sample to the next.
    slope: f64,
}

impl Span {
    fn nearness_at(&self, at: usize) -> f32 {
        (self.nearness + self.slope * (at - self.at) as f64) as f32
    }
}

impl DepthMap {
    pub(crate) fn new(camera: Camera, size: DVec2) -> Self {
        Self {
            camera,
            size,
            samples: vec![Sample::default(); size.element_product() as usize],
            holes_passed: Vec::new(),
            run_floors: Vec::new(),
        }
    }

    pub(crate) fn draw(&mut self, index: usize, corners: &Triangle) {
        let samples = &mut self.samples;
        scan(&self.camera, self.size, corners, |span| {
            for (at, sample) in (span.at..).zip(&mut samples[span.at..][..span.length]) {
                let nearness = span.nearness_at(at);
                if nearness > sample.nearness {
                    *sample = Sample { nearness, triangle: index as u32 };
                }
            }
        });
    }

    /// Draws a triangle that has holes. `is_solid` is given the corners' weights at a sample, and the sample's place.
    ///
    /// A sample that has looked through `max_holes` takes no more such triangles, which bounds the work on dense
    /// foliage. So draw the nearest first.
    pub(crate) fn draw_cut_out(
        &mut self,
        index: usize,
        corners: &Triangle,
        max_holes: u8,
        is_solid: impl Fn(DVec3, DVec2) -> bool,
    ) {
        self.holes_passed.resize(self.samples.len(), 0);
        self.run_floors.resize(self.samples.len().div_ceil(RUN), 0.0);
        let (camera, size) = (self.camera, self.size);
        // A corner's weight is in proportion to the volume that the ray spans with the other two corners.
        let [a, b, c] = corners.map(|corner| corner - camera.eye);
        let opposite = [b.cross(c), c.cross(a), a.cross(b)];
        let volumes = |place: DVec2| DVec3::from(opposite.map(|normal| normal.dot(camera.ray(place, size))));
        let start = volumes(DVec2::ZERO);
        let (per_column, per_row) = (volumes(DVec2::X) - start, volumes(DVec2::Y) - start);

        let Self { samples, holes_passed, run_floors, .. } = self;
        scan(&camera, size, corners, |span| {
            let end = span.at + span.length;
            for (run, run_floor) in (span.at / RUN..).zip(&mut run_floors[span.at / RUN..end.div_ceil(RUN)]) {
                let covered = (run * RUN).max(span.at)..(run * RUN + RUN).min(end);
                if span.nearness_at(covered.start).max(span.nearness_at(covered.end - 1)) <= *run_floor {
                    continue;
                }
                for at in covered {
                    let nearness = span.nearness_at(at);
                    if holes_passed[at] >= max_holes || nearness <= samples[at].nearness {
                        continue;
                    }
                    let place = span.place + DVec2::X * (at - span.at) as f64;
                    let weights = start + per_column * place.x + per_row * place.y;
                    if is_solid(weights * weights.element_sum().recip(), place) {
                        samples[at] = Sample { nearness, triangle: index as u32 };
                    } else {
                        holes_passed[at] += 1;
                    }
                }
                let floor =
                    |at: usize| if holes_passed[at] >= max_holes { f32::INFINITY } else { samples[at].nearness };
                *run_floor = (run * RUN..(run * RUN + RUN).min(samples.len())).map(floor).fold(f32::INFINITY, f32::min);
            }
        });
    }

    #[inline]
    pub(crate) fn at(&self, place: DVec2) -> Option<Hit> {
        if !(place.x >= 0.0 && place.y >= 0.0 && place.x < self.size.x && place.y < self.size.y) {
            return None;
        }
        let sample = self.samples[(place.y as u32 * self.size.x as u32 + place.x as u32) as usize];
        if sample.nearness == 0.0 {
            return None;
        }
        Some(Hit { triangle: sample.triangle as usize, depth: f64::from(sample.nearness).recip() })
    }
}

/// Calls `visit` for each row of samples that a triangle covers.
#[inline]
fn scan(camera: &Camera, size: DVec2, corners: &Triangle, mut visit: impl FnMut(Span)) {
    // Over a plane, the reciprocal of the depth is linear across the picture.
    let normal = triangle::normal(corners);
    let height = (corners[0] - camera.eye).dot(normal);
    let nearness = |place: DVec2| camera.ray(place, size).dot(normal) / height;
    let start = nearness(DVec2::ZERO);
    let slope = dvec2(nearness(DVec2::X), nearness(DVec2::Y)) - start;
    if !slope.is_finite() {
        return;
    }

    let (columns, rows) = (size.x as i64, size.y as i64);
    let mut fill = |flat: [DVec2; 3]| {
        let covered = raster::rows(&flat, 0.5);
        for y in (*covered.start()).max(0)..(*covered.end()).min(rows - 1) + 1 {
            let Some(covered) = raster::columns(&flat, y, 0.5) else { continue };
            let (first, last) = ((*covered.start()).max(0), (*covered.end()).min(columns - 1));
            if first <= last {
                let place = dvec2(first as f64, y as f64) + 0.5;
                let (at, length) = ((y * columns + first) as usize, (last - first + 1) as usize);
                visit(Span { at, place, nearness: start + slope.dot(place), length, slope: slope.x });
            }
        }
    };
    if corners.iter().all(|&corner| camera.depth(corner) >= camera.near) {
        fill(corners.map(|corner| camera.project(corner, size)));
        return;
    }
    let kept = band::clip(corners, |point| camera.depth(point) - camera.near);
    for last in 2..kept.len() {
        fill([kept[0], kept[last - 1], kept[last]].map(|corner| camera.project(corner, size)));
    }
}
