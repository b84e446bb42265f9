//! Where each stuff lies in the one texture set.

use geometry::{DVec2, dvec2};

pub(super) const SIDE: u32 = 512;
/// Keeps a filtered sample from reaching the next region.
const MARGIN: f64 = 5.0;
pub(super) const PIXELS_A_METRE: f64 = 260.0;

/// In pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Region {
    pub(super) corner: DVec2,
    pub(super) size: DVec2,
}

pub(super) const FLESH: Region = Region { corner: dvec2(0.0, 0.0), size: dvec2(512.0, 288.0) };
/// One round blot.
pub(super) const FILM: Region = Region { corner: dvec2(0.0, 288.0), size: dvec2(224.0, 224.0) };
/// Its fibres run along U, as do those of bone.
pub(super) const SINEW: Region = Region { corner: dvec2(224.0, 288.0), size: dvec2(288.0, 160.0) };
pub(super) const BONE: Region = Region { corner: dvec2(224.0, 448.0), size: dvec2(288.0, 64.0) };

impl Region {
    /// How many pixels from the middle may be used, along each axis.
    pub(super) fn reach(&self) -> DVec2 {
        self.size / 2.0 - MARGIN
    }

    pub(super) fn middle(&self) -> DVec2 {
        self.corner + self.size / 2.0
    }

    /// From pixels off the middle.
    pub(super) fn uv(&self, offset: DVec2) -> DVec2 {
        (self.middle() + offset.clamp(-self.reach(), self.reach())) / f64::from(SIDE)
    }
}
