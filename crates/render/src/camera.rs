//! From the world to pixels, and back.

use geometry::{Bounds, DVec2, DVec3, dvec2};

/// A long lens, for looking at a model. A lens is the tangent of half the vertical angle of view.
pub(crate) const LONG_LENS: f64 = 0.22;
/// About what a player sees.
pub(crate) const WIDE_LENS: f64 = 0.68;
/// How much larger the picture is than the box that it frames.
const MARGIN: f64 = 1.16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub(crate) eye: DVec3,
    pub(crate) right: DVec3,
    pub(crate) up: DVec3,
    pub(crate) forward: DVec3,
    /// To what it looks at.
    pub(crate) distance: f64,
    /// Nothing nearer is drawn.
    pub(crate) near: f64,
    lens: f64,
}

impl Camera {
    pub(crate) fn looking(eye: DVec3, target: DVec3, lens: f64) -> Self {
        let forward = (target - eye).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let distance = eye.distance(target).max(1e-6);
        Self { eye, right, up: right.cross(forward), forward, distance, near: distance * 0.01, lens }
    }

    /// From a direction, as near as still shows all of the box. `aspect` is the picture's width over its height.
    pub(crate) fn framing(bounds: &Bounds, from: DVec3, lens: f64, aspect: f64) -> Self {
        let middle = bounds.center();
        let half = bounds.size().max(DVec3::splat(1e-4)) / 2.0;
        let axes = Self::looking(middle + from, middle, lens);
        let mut distance = 0.0_f64;
        for x in [-half.x, half.x] {
            for y in [-half.y, half.y] {
                for z in [-half.z, half.z] {
                    let corner = DVec3::new(x, y, z);
                    let off_axis = corner.dot(axes.up).abs().max(corner.dot(axes.right).abs() / aspect);
                    distance = distance.max(off_axis * MARGIN / lens - corner.dot(axes.forward));
                }
            }
        }
        Self::looking(middle - axes.forward * distance, middle, lens)
    }

    pub(crate) fn target(&self) -> DVec3 {
        self.eye + self.forward * self.distance
    }

    pub(crate) fn depth(&self, point: DVec3) -> f64 {
        (point - self.eye).dot(self.forward)
    }

    pub(crate) fn pixels_per_metre(&self, depth: f64, size: DVec2) -> f64 {
        size.y / 2.0 / (self.lens * depth)
    }

    /// For a point that is not behind the camera.
    pub(crate) fn project(&self, point: DVec3, size: DVec2) -> DVec2 {
        let offset = point - self.eye;
        let across = dvec2(offset.dot(self.right), -offset.dot(self.up));
        size / 2.0 + across * self.pixels_per_metre(self.depth(point), size)
    }

    /// The direction through a pixel, scaled to a depth of 1.
    pub(crate) fn ray(&self, pixel: DVec2, size: DVec2) -> DVec3 {
        let offset = (pixel - size / 2.0) * (2.0 * self.lens / size.y);
        self.forward + self.right * offset.x - self.up * offset.y
    }
}
