//! How much work goes into a picture.

use geometry::{DVec2, dvec2};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quality {
    /// Of one view, in pixels.
    pub(crate) size: DVec2,
    /// How many directions the sky shines from. Each has a shadow map.
    pub(crate) sky_directions: usize,
    pub(crate) sky_map_side: f64,
    pub(crate) shadow_map_side: f64,
    /// Otherwise the samples of a pixel that show one face share a colour.
    pub(crate) shades_each_sample: bool,
}

impl Quality {
    pub(crate) const SHEET: Self = Self {
        size: dvec2(520.0, 420.0),
        sky_directions: 12,
        sky_map_side: 320.0,
        shadow_map_side: 1024.0,
        shades_each_sample: true,
    };

    /// For a report, which draws dozens of models.
    pub(crate) const THUMBNAIL: Self = Self {
        size: dvec2(360.0, 290.0),
        sky_directions: 6,
        sky_map_side: 128.0,
        shadow_map_side: 448.0,
        shades_each_sample: false,
    };

    /// For one frame of a clip's strip.
    pub(crate) const FRAME: Self = Self { size: dvec2(280.0, 360.0), ..Self::THUMBNAIL };

    /// Width over height.
    pub(crate) fn aspect(&self) -> f64 {
        self.size.x / self.size.y
    }
}
