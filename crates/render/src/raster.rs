//! Which triangle is nearest at each sample.

use geometry::{DVec2, Triangle, band, dvec2, raster, triangle};

use crate::camera::Camera;

pub(crate) struct Depths {
    pub(crate) camera: Camera,
    pub(crate) size: DVec2,
    /// The reciprocal of the depth, which is 0 where nothing is drawn, and the triangle.
    samples: Vec<(f32, u32)>,
}

impl Depths {
    /// `keeps` is asked about a triangle at a sample, for those that come with `true`.
    pub(crate) fn draw(
        camera: Camera,
        size: DVec2,
        triangles: impl Iterator<Item = (usize, Triangle, bool)>,
        keeps: impl Fn(usize, DVec2) -> bool,
    ) -> Self {
        let (width, height) = (size.x as i64, size.y as i64);
        let mut samples = vec![(0.0, 0); (width * height) as usize];
        for (index, whole, has_holes) in triangles {
            let normal = triangle::normal(&whole);
            // Over a plane, the reciprocal of the depth is linear across the picture.
            let nearness = |pixel: DVec2| camera.ray(pixel, size).dot(normal) / (whole[0] - camera.eye).dot(normal);
            let (start, slope) =
                (nearness(DVec2::ZERO), dvec2(nearness(DVec2::X), nearness(DVec2::Y)) - nearness(DVec2::ZERO));
            let outline: Vec<DVec2> = band::clip(&whole, |point| camera.depth(point) - camera.near())
                .iter()
                .map(|&point| camera.project(point, size))
                .collect();
            for flat in (2..outline.len()).map(|n| [outline[0], outline[n - 1], outline[n]]) {
                let rows = raster::rows(&flat, 0.5);
                for y in (*rows.start()).max(0)..=(*rows.end()).min(height - 1) {
                    let Some(columns) = raster::columns(&flat, y, 0.5) else { continue };
                    for x in (*columns.start()).max(0)..=(*columns.end()).min(width - 1) {
                        let (pixel, sample) = (dvec2(x as f64, y as f64) + 0.5, &mut samples[(y * width + x) as usize]);
                        let nearness = (start + slope.dot(pixel)) as f32;
                        if nearness > sample.0 && nearness.is_finite() && (!has_holes || keeps(index, pixel)) {
                            *sample = (nearness, index as u32);
                        }
                    }
                }
            }
        }
        Self { camera, size, samples }
    }

    /// The triangle at a pixel, and its depth.
    #[inline]
    pub(crate) fn at(&self, pixel: DVec2) -> Option<(usize, f64)> {
        let is_inside = pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(self.size).all();
        let (nearness, index) =
            *self.samples.get(pixel.y as usize * self.size.x as usize + pixel.x as usize).filter(|_| is_inside)?;
        (nearness > 0.0).then(|| (index as usize, f64::from(nearness).recip()))
    }
}
