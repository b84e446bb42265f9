//! What can be seen from outside a model. A line of sight that is found is real; one that is very narrow may be missed.

mod hidden;
mod occluders;

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};

pub use self::hidden::hidden_triangles;
pub use self::occluders::{Occluder, Occluders, Tracer};

/// Direction `number` in an endless series that fills the sphere evenly.
pub fn direction(number: usize) -> DVec3 {
    // These steps are unrelated to those of `triangle::spread_weights`, so the two series can be used together.
    let height = 1.0 - 2.0 * (0.3 + number as f64 * 0.618_033_988_749_895).fract();
    let (sin, cos) = libm::sincos(TAU * (0.1 + number as f64 * std::f64::consts::SQRT_2).fract());
    let radius = (1.0 - height * height).sqrt();
    dvec3(radius * cos, height, radius * sin)
}
