//! Convex colliders round the source's near geometry, under the names that the gate and Godot know.

use std::cmp::Reverse;

use geometry::{Bounds, DVec3, Mesh, Triangle, polygon, shapes, triangle};
use model::Json;
use serde_json::json;

use super::Collider;
use super::hull::{MOST_VERTICES, hull, volume};
use crate::document::geometry::{Geometry, PrimitiveId};
use crate::document::references::List;
use crate::json::JsonMut;
use crate::{Document, Result};

const MOST_PARTS: usize = 16;
/// A model is cut this many times over, and the pieces are then joined where that costs little.
const CUTS: usize = 5;
/// Each cut is chosen by this many triangles, since dozens of places are tried.
const MOST_SAMPLED: usize = 2048;
/// Two parts stay apart if one hull round both would add this share of the whole model's hull.
const WORTH_A_PART: f64 = 0.02;
/// How far inside the surface a hull may stop, as a share of the model's size.
const TOLERANCE: f64 = 2e-3;

/// A source with colliders of its own keeps them, and gets none.
pub(super) fn add(document: &mut Document, kind: Collider, name: &str, most: Option<usize>) -> Result<()> {
    let (model, bounds) = (document.source, document.source.bounds());
    if bounds.is_empty() || model.solids().next().is_some() {
        return Ok(());
    }
    let tolerance = TOLERANCE * bounds.size().length();
    let triangles: Vec<Triangle> = model.near().flat_map(|part| part.mesh.iter()).collect();
    let shapes = match kind {
        Collider::Box => vec![shapes::cuboid(bounds.center(), bounds.size().max(DVec3::splat(tolerance)))],
        Collider::Hull => Vec::from_iter(hull(triangles.as_flattened(), MOST_VERTICES, tolerance)),
        Collider::Parts => parts(triangles, most.unwrap_or(MOST_PARTS).clamp(1, MOST_PARTS), tolerance),
    };
    for (number, shape) in shapes.iter().enumerate() {
        let name = if shapes.len() == 1 {
            format!("{name}-convcolonly")
        } else {
            format!("{name}_{}-convcolonly", number + 1)
        };
        let mesh = document.add(List::Meshes, json!({ "primitives": [{}] }));
        document.set_geometry(PrimitiveId { mesh, index: 0 }, Geometry::of_mesh(shape))?;
        let node = document.add(List::Nodes, json!({ "name": name, "mesh": mesh }));
        let scene = document.json.whole("scene").unwrap_or(0);
        if let Some(scene) = document.json.items_mut("scenes").get_mut(scene) {
            scene.push_item("nodes", json!(node));
        }
    }
    Ok(())
}

fn parts(triangles: Vec<Triangle>, most: usize, tolerance: f64) -> Vec<Mesh> {
    let wrap = |points: &[DVec3]| hull(points, MOST_VERTICES, tolerance);
    let Some(whole) = wrap(triangles.as_flattened()) else { return Vec::new() };
    let pieces = split(triangles, CUTS, tolerance);
    let mut hulls: Vec<Mesh> = pieces.iter().filter_map(|piece| wrap(piece.as_flattened())).collect();
    let join = |a: &Mesh, b: &Mesh| wrap(&[&a.positions[..], &b.positions[..]].concat()).unwrap_or_default();
    let cost = |a: &Mesh, b: &Mesh| volume(&join(a, b)) - volume(a) - volume(b);
    // `costs[b][a]` is for `a` below `b`.
    let mut costs: Vec<Vec<f64>> =
        (0..hulls.len()).map(|b| (0..b).map(|a| cost(&hulls[a], &hulls[b])).collect()).collect();
    loop {
        let pairs =
            costs.iter().enumerate().flat_map(|(b, row)| row.iter().enumerate().map(move |(a, &cost)| (cost, a, b)));
        let Some((least, a, b)) = pairs.min_by(|x, y| x.0.total_cmp(&y.0)) else { break };
        if hulls.len() <= most && least > WORTH_A_PART * volume(&whole) {
            break;
        }
        let joined = join(&hulls[a], &hulls[b]);
        for gone in [b, a] {
            hulls.remove(gone);
            costs.remove(gone);
            costs.iter_mut().skip(gone).for_each(|row| _ = row.remove(gone));
        }
        costs.push(hulls.iter().map(|other| cost(other, &joined)).collect());
        hulls.push(joined);
    }
    if hulls.len() == 1 { vec![whole] } else { hulls }
}

/// Cuts a piece, and then each side of it, until they are convex or have been cut `cuts` times.
fn split(piece: Vec<Triangle>, cuts: usize, tolerance: f64) -> Vec<Vec<Triangle>> {
    if cuts == 0 {
        return vec![piece];
    }
    let sample = sample(&piece);
    if is_convex(&sample, tolerance) {
        return vec![piece];
    }
    let (axis, at) = best_cut(&sample, tolerance);
    let sides = cut(&piece, axis, at);
    drop(piece);
    sides.into_iter().filter(|side| !side.is_empty()).flat_map(|side| split(side, cuts - 1, tolerance)).collect()
}

/// The largest triangles, which give a piece its shape, and a spread of the rest.
fn sample(piece: &[Triangle]) -> Vec<Triangle> {
    let mut kept = piece.to_vec();
    if piece.len() > MOST_SAMPLED {
        // The bits of an area sort as it does.
        kept.sort_by_cached_key(|one| Reverse(triangle::area(one).to_bits()));
        kept.truncate(MOST_SAMPLED / 2);
        kept.extend(piece.iter().step_by(piece.len().div_ceil(MOST_SAMPLED / 2)));
    }
    kept
}

/// To cut a convex piece would only hollow it out, since a hull is made from the surface alone.
fn is_convex(piece: &[Triangle], tolerance: f64) -> bool {
    let Some(hull) = hull(piece.as_flattened(), MOST_VERTICES, tolerance) else { return true };
    piece.iter().all(|one| {
        let normal = triangle::normal(one).normalize_or_zero();
        hull.positions.iter().all(|point| (point - one[0]).dot(normal) <= tolerance)
    })
}

/// The axis and place where two hulls have the least volume, or else the middle of the longest side.
fn best_cut(piece: &[Triangle], tolerance: f64) -> (usize, f64) {
    const STEPS: u32 = 8;
    let bounds = Bounds::of(piece.as_flattened().iter().copied());
    let wrapped =
        |side: &[Triangle]| hull(side.as_flattened(), MOST_VERTICES / 2, tolerance).map_or(0.0, |hull| volume(&hull));
    let whole = wrapped(piece);
    let longest = bounds.size().max_position();
    let mut best = (0.95 * whole, longest, bounds.center()[longest]);
    for axis in 0..3 {
        let mut stops: Vec<f64> = piece.as_flattened().iter().map(|corner| corner[axis]).collect();
        stops.sort_by(f64::total_cmp);
        // A hollow most often ends where some vertices lie.
        let mut places: Vec<f64> = (1..STEPS)
            .map(|step| bounds.min[axis] + bounds.size()[axis] * f64::from(step) / f64::from(STEPS))
            .flat_map(|at| {
                let next = stops.partition_point(|&stop| stop < at);
                [stops[next.saturating_sub(1)], stops[next.min(stops.len() - 1)]]
            })
            .filter(|&at| at > bounds.min[axis] + tolerance && at < bounds.max[axis] - tolerance)
            .collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        for at in places {
            let sum: f64 = cut(piece, axis, at).iter().map(|side| wrapped(side)).sum();
            if sum < best.0 {
                best = (sum, axis, at);
            }
        }
    }
    (best.1, best.2)
}

/// What lies below and above a plane. A face in the plane goes with the solid behind it.
fn cut(piece: &[Triangle], axis: usize, at: f64) -> [Vec<Triangle>; 2] {
    [1.0, -1.0].map(|sign: f64| {
        let mut kept = Vec::new();
        for one in piece {
            let depth = |point: DVec3| (at - point[axis]) * sign;
            if one.iter().all(|&corner| depth(corner) <= 0.0) {
                if one.iter().all(|&corner| depth(corner) == 0.0) && triangle::normal(one)[axis] * sign > 0.0 {
                    kept.push(*one);
                }
                continue;
            }
            kept.extend(polygon::fan(&polygon::clip(one, depth)));
        }
        kept
    })
}

#[cfg(test)]
mod tests {
    use geometry::DMat4;

    use super::*;

    #[test]
    fn a_box_is_one_part() {
        let parts = parts(shapes::cuboid(DVec3::ZERO, DVec3::ONE).iter().collect(), MOST_PARTS, 0.002);
        assert!(parts.len() == 1 && (volume(&parts[0]) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn a_plain_wall_beside_a_dense_ball_gets_a_part_of_its_own() {
        let ball = shapes::sphere(1.0, 120).transformed(&DMat4::from_translation(DVec3::X * 6.0));
        let wall = shapes::cuboid(DVec3::ZERO, DVec3::new(1.0, 4.0, 4.0));
        let triangles: Vec<Triangle> = ball.iter().chain(wall.iter()).collect();
        assert!(triangles.len() > 4 * MOST_SAMPLED);
        let mut volumes: Vec<f64> = parts(triangles, MOST_PARTS, 0.02).iter().map(volume).collect();
        volumes.sort_by(f64::total_cmp);
        assert!(matches!(volumes[..], [3.6..4.2, 15.9..16.1]), "{volumes:?}");
    }
}
