//! Closed-form queries on single triangles. A triangle with no area acts as its edges.

use glam::DVec3;

use crate::bounds::Bounds;

/// Corners run anticlockwise, seen from the front.
pub type Triangle = [DVec3; 3];

/// The front's direction, as long as twice the area.
#[inline]
pub fn normal([a, b, c]: &Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

#[inline]
pub fn area(triangle: &Triangle) -> f64 {
    normal(triangle).length() * 0.5
}

#[inline]
pub fn center([a, b, c]: &Triangle) -> DVec3 {
    (a + b + c) / 3.0
}

#[inline]
pub fn bounds([a, b, c]: &Triangle) -> Bounds {
    Bounds { min: a.min(*b).min(*c), max: a.max(*b).max(*c) }
}

#[inline]
pub fn edges<T: Copy>(&[a, b, c]: &[T; 3]) -> [(T, T); 3] {
    [(a, b), (b, c), (c, a)]
}

/// The height over the longest edge.
pub fn narrowest(triangle: &Triangle) -> f64 {
    let longest = edges(triangle).iter().map(|(from, to)| from.distance(*to)).fold(f64::MIN_POSITIVE, f64::max);
    2.0 * area(triangle) / longest
}

/// Whether it is less than a micrometre across, and so draws nothing.
pub fn is_degenerate(triangle: &Triangle) -> bool {
    narrowest(triangle) < 1e-6
}

/// The point with these weights on the corners.
#[inline]
pub fn point_at([a, b, c]: &Triangle, weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// The corners' weights for the point of the triangle's plane that is nearest to `point`. The triangle must have area.
pub fn weights_at(triangle: &Triangle, point: DVec3) -> DVec3 {
    let normal = normal(triangle);
    let [a, b, c] = triangle.map(|corner| corner - point);
    DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)) / normal.length_squared()
}

/// The weights of point `number` in an endless series that fills a triangle evenly. Point 0 is the centre.
#[inline]
pub fn spread_weights(number: usize) -> DVec3 {
    // The R2 sequence fills a square, which is folded along its diagonal.
    let u = (1.0 / 3.0 + number as f64 * 0.754_877_666_246_692_7).fract();
    let v = (1.0 / 3.0 + number as f64 * 0.569_840_290_998_053_2).fract();
    if u + v > 1.0 { DVec3::new(1.0 - u, 1.0 - v, u + v - 1.0) } else { DVec3::new(u, v, 1.0 - u - v) }
}

/// Whether the point lies straight over or under the triangle.
#[inline]
fn covers(triangle: &Triangle, normal: DVec3, point: DVec3) -> bool {
    edges(triangle).iter().all(|(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
}

/// Whether the normal is more than rounding error, so that the triangle has a plane.
#[inline]
fn has_plane([a, b, c]: &Triangle, normal: DVec3) -> bool {
    normal.length_squared() > 1e-24 * (b - a).length_squared() * (c - a).length_squared()
}

/// The point of the triangle that lies straight under `point`, if there is one.
#[inline]
fn foot(triangle: &Triangle, normal: DVec3, point: DVec3) -> Option<DVec3> {
    if !has_plane(triangle, normal) || !covers(triangle, normal, point) {
        return None;
    }
    Some(point - normal * ((point - triangle[0]).dot(normal) / normal.length_squared()))
}

#[inline]
pub fn closest_on_segment(from: DVec3, to: DVec3, point: DVec3) -> DVec3 {
    let along = to - from;
    let length = along.length_squared();
    if length == 0.0 { from } else { from + along * ((point - from).dot(along) / length).clamp(0.0, 1.0) }
}

pub fn closest_point(triangle: &Triangle, point: DVec3) -> DVec3 {
    if let Some(foot) = foot(triangle, normal(triangle), point) {
        return foot;
    }
    let [a, b, c] = edges(triangle).map(|(from, to)| closest_on_segment(from, to, point));
    let nearer = |a: DVec3, b: DVec3| if a.distance_squared(point) <= b.distance_squared(point) { a } else { b };
    nearer(nearer(a, b), c)
}

/// The nearest points of two segments.
pub fn closest_between_segments((p, p_end): (DVec3, DVec3), (q, q_end): (DVec3, DVec3)) -> (DVec3, DVec3) {
    let (u, v) = (p_end - p, q_end - q);
    let across = u.cross(v);
    let skew = across.length_squared();
    let start = if skew > 0.0 { ((q - p).cross(v).dot(across) / skew).clamp(0.0, 1.0) } else { 0.0 };
    // Clamping on one segment can move the best point of the other, but only once each way.
    let on_second = closest_on_segment(q, q_end, p + u * start);
    (closest_on_segment(p, p_end, on_second), on_second)
}

/// Where an edge of `other` passes through `triangle`.
fn piercing(triangle: &Triangle, normal: DVec3, other: &Triangle) -> Option<DVec3> {
    if !has_plane(triangle, normal) {
        return None;
    }
    for (from, to) in edges(other) {
        let (start, end) = ((from - triangle[0]).dot(normal), (to - triangle[0]).dot(normal));
        if start * end < 0.0 {
            let crossing = from.lerp(to, start / (start - end));
            if covers(triangle, normal, crossing) {
                return Some(crossing);
            }
        }
    }
    None
}

/// Whether all of `other` lies to one side of the triangle's plane, further than the root of `limit_squared`.
#[inline]
fn beyond_plane(triangle: &Triangle, normal: DVec3, other: &Triangle, limit_squared: f64) -> bool {
    let [a, b, c] = other.map(|corner| (corner - triangle[0]).dot(normal));
    let clear = a.min(b).min(c).max(-a.max(b).max(c));
    clear > 0.0 && clear * clear > limit_squared * normal.length_squared()
}

/// As [`beyond_plane`], for the plane that stands on each edge.
#[inline]
fn beyond_an_edge(triangle: &Triangle, normal: DVec3, other: &Triangle, limit_squared: f64) -> bool {
    has_plane(triangle, normal)
        && edges(triangle).iter().any(|(from, to)| {
            let outward = (to - from).cross(normal);
            let clear = DVec3::from(other.map(|corner| (corner - from).dot(outward))).min_element();
            clear > 0.0 && clear * clear > limit_squared * outward.length_squared()
        })
}

/// The nearest points of two triangles, if their squared distance is under `limit_squared`.
pub fn closest_points(a: &Triangle, b: &Triangle, limit_squared: f64) -> Option<(DVec3, DVec3)> {
    let (mut best, mut least) = (None, limit_squared);
    any_candidate(a, b, limit_squared, |from, to| {
        let distance = from.distance_squared(to);
        if distance < least {
            (best, least) = (Some((from, to)), distance);
        }
        false
    });
    best
}

/// Whether the squared distance between two triangles is under `limit_squared`.
pub fn are_within(a: &Triangle, b: &Triangle, limit_squared: f64) -> bool {
    any_candidate(a, b, limit_squared, |from, to| from.distance_squared(to) < limit_squared)
}

/// Offers each pair of points that may be the nearest, until one is taken. None is offered if the triangles are
/// plainly further apart than the limit.
#[inline]
fn any_candidate(a: &Triangle, b: &Triangle, limit_squared: f64, mut takes: impl FnMut(DVec3, DVec3) -> bool) -> bool {
    let (normal_a, normal_b) = (normal(a), normal(b));
    if beyond_plane(a, normal_a, b, limit_squared) || beyond_plane(b, normal_b, a, limit_squared) {
        return false;
    }
    if beyond_an_edge(a, normal_a, b, limit_squared) || beyond_an_edge(b, normal_b, a, limit_squared) {
        return false;
    }
    if let Some(point) = piercing(a, normal_a, b).or_else(|| piercing(b, normal_b, a)) {
        return takes(point, point);
    }
    for corner in 0..3 {
        if foot(b, normal_b, a[corner]).is_some_and(|on_b| takes(a[corner], on_b))
            || foot(a, normal_a, b[corner]).is_some_and(|on_a| takes(on_a, b[corner]))
        {
            return true;
        }
        for edge in edges(b) {
            let (on_a, on_b) = closest_between_segments(edges(a)[corner], edge);
            if takes(on_a, on_b) {
                return true;
            }
        }
    }
    false
}

/// Where a ray meets either side of a triangle: the distance in units of `direction`, and the corners' weights.
///
/// Two triangles that share an edge compute its side with opposite signs exactly, so no ray slips between them.
#[inline]
pub fn ray_hit(triangle: &Triangle, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
    let [a, b, c] = triangle.map(|corner| corner - origin);
    let sides = DVec3::new(b.cross(c).dot(direction), c.cross(a).dot(direction), a.cross(b).dot(direction));
    let total = sides.element_sum();
    if total == 0.0 || (sides.min_element() < 0.0 && sides.max_element() > 0.0) {
        return None;
    }
    let weights = sides / total;
    let distance = (a * weights.x + b * weights.y + c * weights.z).dot(direction) / direction.length_squared();
    (distance >= 0.0).then_some((distance, weights))
}

/// The signed solid angle that a triangle fills, positive from behind (Van Oosterom and Strackee, 1983).
pub fn solid_angle(triangle: &Triangle, point: DVec3) -> f64 {
    let [a, b, c] = triangle.map(|corner| corner - point);
    let (la, lb, lc) = (a.length(), b.length(), c.length());
    2.0 * libm::atan2(a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
}
