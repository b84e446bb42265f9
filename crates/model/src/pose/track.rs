//! One animated property, sampled as Appendix C of glTF 2.0 says. Keys are read where they lie, and never copied.

use geometry::{DQuat, DVec3, DVec4};

use crate::document::accessor::Accessor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Interpolation {
    /// A spline's key is an in-tangent, a value and an out-tangent.
    pub(super) fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// Its times do not fall, and `values` has a whole number of elements for each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track<'a> {
    pub(super) times: &'a Accessor,
    pub(super) values: &'a Accessor,
    pub(super) interpolation: Interpolation,
}

/// A time, as a place among the keys.
#[derive(Clone, Copy)]
struct Place {
    key: usize,
    /// How far towards the next key. It is 0 on a key, and before the first or after the last.
    fraction: f64,
    /// The seconds to the next key.
    interval: f64,
}

impl Track<'_> {
    pub(super) fn vector(&self, time: f64) -> DVec3 {
        self.interpolate(self.locate(time), 1, 0).truncate()
    }

    /// It may not have length 1.
    pub(super) fn rotation(&self, time: f64) -> DQuat {
        let place = self.locate(time);
        if self.interpolation != Interpolation::Linear || place.fraction == 0.0 {
            return DQuat::from_vec4(self.interpolate(place, 1, 0));
        }
        let key = |key: usize| DQuat::from_vec4(self.values.vector(key).normalize_or(DVec4::W));
        key(place.key).slerp(key(place.key + 1), place.fraction)
    }

    /// One weight for each morph target.
    pub(super) fn weights(&self, time: f64) -> impl Iterator<Item = f64> {
        let place = self.locate(time);
        let targets = self.values.count / self.times.count / self.interpolation.values_per_key();
        (0..targets).map(move |target| self.interpolate(place, targets, target).x)
    }

    fn locate(&self, time: f64) -> Place {
        // Finds the last key that is not after `time`, or the first key if they all are.
        let mut key = 0;
        let mut after = self.times.count;
        while after - key > 1 {
            let middle = (key + after) / 2;
            if self.times.raw(middle, 0) <= time {
                key = middle;
            } else {
                after = middle;
            }
        }
        let start = self.times.raw(key, 0);
        if after == self.times.count || time <= start || self.interpolation == Interpolation::Step {
            return Place { key, fraction: 0.0, interval: 0.0 };
        }
        let interval = self.times.raw(after, 0) - start;
        Place { key, fraction: (time - start) / interval, interval }
    }

    /// A key's value is `width` elements, of which this takes one.
    fn interpolate(&self, place: Place, width: usize, element: usize) -> DVec4 {
        let Place { key, fraction: t, interval } = place;
        let stored = |slot: usize| self.values.vector(slot * width + element);
        if self.interpolation != Interpolation::CubicSpline {
            return if t == 0.0 { stored(key) } else { stored(key).lerp(stored(key + 1), t) };
        }
        let from = stored(3 * key + 1);
        if t == 0.0 {
            return from;
        }
        let out_tangent = stored(3 * key + 2) * interval;
        let in_tangent = stored(3 * key + 3) * interval;
        let to = stored(3 * key + 4);
        let (t2, t3) = (t * t, t * t * t);
        from * (2.0 * t3 - 3.0 * t2 + 1.0)
            + out_tangent * (t3 - 2.0 * t2 + t)
            + to * (3.0 * t2 - 2.0 * t3)
            + in_tangent * (t3 - t2)
    }
}
