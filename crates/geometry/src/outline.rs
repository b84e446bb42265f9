//! The convex outline of some points, seen from above.

use glam::{DVec2, DVec3, dvec2};

/// Its corners, as X and Z. None lies within `tolerance` of the line between its neighbours.
#[derive(Clone, Debug)]
pub struct Outline {
    pub corners: Vec<DVec2>,
}

/// One side of an outline, with the vertical plane that it stands in.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub middle: DVec3,
    /// Of unit length, as `outward` is.
    pub along: DVec3,
    pub outward: DVec3,
    pub length: f64,
}

impl Side {
    /// How far a point lies outside the side's plane.
    pub fn beyond(&self, point: DVec3) -> f64 {
        (point - self.middle).dot(self.outward)
    }
}

impl Outline {
    /// Andrew's monotone chain. `None` if the points lie in one line.
    pub fn of(points: impl IntoIterator<Item = DVec3>, tolerance: f64) -> Option<Self> {
        let mut points: Vec<DVec2> = points.into_iter().map(|point| dvec2(point.x, point.z) + 0.0).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        points.dedup();
        let mut corners = half_hull(points.iter().copied());
        corners.extend(half_hull(points.iter().rev().copied()));
        drop_flat_corners(&mut corners, tolerance);
        (corners.len() >= 3).then_some(Self { corners })
    }

    pub fn sides(&self) -> Vec<Side> {
        let lifted = |point: DVec2| DVec3::new(point.x, 0.0, point.y);
        let mut sides = Vec::new();
        for (index, &from) in self.corners.iter().enumerate() {
            let to = self.corners[(index + 1) % self.corners.len()];
            let along = (to - from).normalize();
            sides.push(Side {
                middle: lifted(from.midpoint(to)),
                along: lifted(along),
                outward: lifted(-along.perp()),
                length: from.distance(to),
            });
        }
        sides
    }
}

/// Without its last point, with which the other half begins.
fn half_hull(sorted: impl Iterator<Item = DVec2>) -> Vec<DVec2> {
    let mut hull: Vec<DVec2> = Vec::new();
    for point in sorted {
        while let [.., a, b] = hull[..]
            && (b - a).perp_dot(point - a) <= 0.0
        {
            hull.pop();
        }
        hull.push(point);
    }
    hull.pop();
    hull
}

/// Douglas and Peucker's method, from the two corners that are furthest apart.
fn drop_flat_corners(corners: &mut Vec<DVec2>, tolerance: f64) {
    let count = corners.len();
    if count < 3 {
        return;
    }
    let furthest_from = |from: DVec2, corners: &[DVec2]| {
        (0..count).max_by(|&a, &b| corners[a].distance(from).total_cmp(&corners[b].distance(from))).unwrap_or(0)
    };
    let first = furthest_from(corners[0], corners);
    corners.rotate_left(first);
    let second = furthest_from(corners[0], corners);

    let mut is_kept = vec![false; count];
    (is_kept[0], is_kept[second]) = (true, true);
    let mut stretches = vec![(0, second), (second, count)];
    while let Some((from, to)) = stretches.pop() {
        let outward = -(corners[to % count] - corners[from]).normalize().perp();
        let bulge = |corner: usize| (corners[corner] - corners[from]).dot(outward);
        if let Some(corner) = (from + 1..to).max_by(|&a, &b| bulge(a).total_cmp(&bulge(b)))
            && bulge(corner) > tolerance
        {
            is_kept[corner] = true;
            stretches.extend([(from, corner), (corner, to)]);
        }
    }
    let mut kept: Vec<DVec2> = (0..count).filter(|&corner| is_kept[corner]).map(|corner| corners[corner]).collect();
    // A side that is parallel to a stretch may have been cut in its middle.
    let mut corner = 0;
    while corner < kept.len() && kept.len() > 3 {
        let (before, after) = (kept[(corner + kept.len() - 1) % kept.len()], kept[(corner + 1) % kept.len()]);
        if (kept[corner] - before).perp_dot((after - before).normalize()) <= tolerance / 2.0 {
            kept.remove(corner);
        } else {
            corner += 1;
        }
    }
    *corners = kept;
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn rounding_along_a_side_makes_no_corner() {
        let mut points = Vec::new();
        for corner in 0..6 {
            let at = |corner: i32| DVec2::from_angle(f64::from(corner) * std::f64::consts::FRAC_PI_3);
            let middle = at(corner).midpoint(at(corner + 1)) * 1.0001;
            points.extend([at(corner), middle, middle / 2.0].map(|point| dvec3(point.x, 1.0, point.y)));
        }
        let sides = Outline::of(points, 0.002).unwrap().sides();
        assert_eq!(sides.len(), 6);
        for side in sides {
            assert!((side.length - 1.0).abs() < 1e-9 && side.beyond(DVec3::ZERO) < -0.86, "{side:?}");
        }
        assert!(Outline::of([DVec3::ZERO, DVec3::X, DVec3::X + DVec3::Y], 0.002).is_none());
    }
}
