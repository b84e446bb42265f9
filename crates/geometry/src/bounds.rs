use glam::{BVec3, DVec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    /// Holds nothing, and is infinitely far from everything.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self::point(point)))
    }

    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::EMPTY, |all, one| all.union(&one))
    }

    #[inline]
    pub fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        // `&` has no branch to mispredict.
        let (a, b) = (self, other);
        (a.min.x <= b.max.x)
            & (a.min.y <= b.max.y)
            & (a.min.z <= b.max.z)
            & (b.min.x <= a.max.x)
            & (b.min.y <= a.max.y)
            & (b.min.z <= a.max.z)
    }

    #[inline]
    pub fn distance_squared(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length_squared()
    }

    /// The twelve edges of the box.
    pub fn edges(&self) -> Vec<[DVec3; 2]> {
        let corner =
            |bits: u32| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min);
        let mut edges = Vec::new();
        for from in 0..8 {
            for step in [1, 2, 4] {
                if from & step == 0 {
                    edges.push([corner(from), corner(from | step)]);
                }
            }
        }
        edges
    }

    /// How far along a ray it enters the box, given the reciprocal of its direction.
    #[inline]
    pub(crate) fn ray_entry(&self, origin: DVec3, inverse: DVec3) -> f64 {
        let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let (low, high) = (self.min[axis] - origin[axis], self.max[axis] - origin[axis]);
            if inverse[axis].is_finite() {
                let (a, b) = (low * inverse[axis], high * inverse[axis]);
                enter = enter.max(a.min(b));
                leave = leave.min(a.max(b));
            } else if low > 0.0 || high < 0.0 {
                return f64::INFINITY;
            }
        }
        // The slack keeps a ray that grazes a flat box from being lost to rounding.
        if enter <= leave * (1.0 + 1e-12) { enter } else { f64::INFINITY }
    }
}
