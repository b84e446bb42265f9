use geometry::{Bounds, DVec2, DVec3, dvec2, dvec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub(crate) eye: DVec3,
    pub(crate) right: DVec3,
    pub(crate) up: DVec3,
    pub(crate) forward: DVec3,
    /// The distance to what it looks at.
    pub(crate) reach: f64,
    /// The tangent of half the vertical angle of view.
    spread: f64,
}

impl Camera {
    pub(crate) fn looking(eye: DVec3, at: DVec3, spread: f64) -> Self {
        let forward = (at - eye).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        Self { eye, right, up: right.cross(forward), forward, reach: eye.distance(at).max(1e-6), spread }
    }

    /// From a direction, as near as still shows all of the box in a picture of this width over height.
    pub(crate) fn framing(bounds: &Bounds, from: DVec3, spread: f64, aspect: f64) -> Self {
        let (middle, half) = (bounds.center(), bounds.size().max(DVec3::splat(1e-4)) / 2.0);
        let axes = Self::looking(middle + from, middle, spread);
        let distance = |bits: u32| {
            let corner = half
                * dvec3(f64::from(bits & 1), f64::from(bits >> 1 & 1), f64::from(bits >> 2))
                    .mul_add(DVec3::splat(2.0), DVec3::NEG_ONE);
            corner.dot(axes.up).abs().max(corner.dot(axes.right).abs() / aspect) * 1.16 / spread
                - corner.dot(axes.forward)
        };
        Self::looking(middle - axes.forward * (0..8).map(distance).fold(0.0, f64::max), middle, spread)
    }

    /// Nothing nearer is drawn.
    pub(crate) fn near(&self) -> f64 {
        self.reach * 0.01
    }

    pub(crate) fn depth(&self, point: DVec3) -> f64 {
        (point - self.eye).dot(self.forward)
    }

    /// How many pixels a metre spans at a depth.
    pub(crate) fn scale(&self, depth: f64, size: DVec2) -> f64 {
        size.y / 2.0 / (self.spread * depth)
    }

    /// For a point that is not behind the camera.
    pub(crate) fn project(&self, point: DVec3, size: DVec2) -> DVec2 {
        let offset = point - self.eye;
        size / 2.0 + dvec2(offset.dot(self.right), -offset.dot(self.up)) * self.scale(self.depth(point), size)
    }

    /// The direction through a pixel, scaled to a depth of 1.
    pub(crate) fn ray(&self, pixel: DVec2, size: DVec2) -> DVec3 {
        let offset = (pixel - size / 2.0) / self.scale(1.0, size);
        self.forward + self.right * offset.x - self.up * offset.y
    }
}
