//! Shares a budget of triangles among the points, before any is meshed.

use std::ops::RangeInclusive;

use super::plan::{Kind, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lod {
    Near,
    Far,
}

/// A point, and the most triangles that its piece may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allotment {
    pub(super) point: Point,
    pub(super) triangles: usize,
}

/// From the fewest triangles that make a piece to the most that improve it. What has no outline is left out far away.
fn needs(kind: Kind, lod: Lod) -> RangeInclusive<usize> {
    let (near, far) = match kind {
        Kind::Film => (9..=64, 6..=14),
        Kind::Vein => (16..=76, 0..=0),
        Kind::Heap => (40..=620, 24..=170),
        Kind::Mound => (24..=130, 15..=36),
        Kind::Bone => (28..=56, 0..=0),
        Kind::Ribs => (96..=128, 0..=0),
        Kind::Polyp => (24..=50, 0..=0),
        Kind::Rope => (48..=96, 18..=24),
        Kind::Thread => (24..=50, 0..=0),
        Kind::Trunk => (84..=250, 32..=48),
        Kind::Web => (16..=24, 0..=0),
        Kind::Clot => (30..=130, 12..=24),
    };
    if lod == Lod::Near { near } else { far }
}

/// How strongly a kind draws on what is left once each piece has its least.
fn claim(kind: Kind, is_choke: bool) -> f64 {
    match kind {
        Kind::Trunk => 14.0,
        Kind::Clot | Kind::Web if is_choke => 9.0,
        Kind::Heap | Kind::Mound if is_choke => 2.0,
        Kind::Heap | Kind::Vein => 1.3,
        _ => 1.0,
    }
}

fn least(points: &[Point], lod: Lod) -> usize {
    points.iter().map(|point| *needs(point.kind, lod).start()).sum()
}

/// Drops the latest points until the rest fit. That leaves the same ones at each value, so none is lost as it rises.
/// What shuts a way is never dropped.
pub(super) fn affordable(mut points: Vec<Point>, near: usize, far: usize) -> Result<Vec<Point>, String> {
    while least(&points, Lod::Near) > near || least(&points, Lod::Far) > far {
        if points.len() == 1 || points.last().is_none_or(|last| matches!(last.kind, Kind::Heap | Kind::Trunk)) {
            return Err(format!(
                "its pieces need {} triangles near and {} far, and the budget is {near} and {far}; lower a `count`, or raise the budget",
                least(&points, Lod::Near),
                least(&points, Lod::Far)
            ));
        }
        points.pop();
    }
    Ok(points)
}

/// Each point that is drawn at this LOD. The points must be [`affordable`].
pub(super) fn allot(points: &[Point], lod: Lod, budget: usize) -> Vec<Allotment> {
    let is_choke = points.iter().any(|point| point.kind == Kind::Trunk);
    let share = |point: &Point, plenty: f64| {
        let (least, most) = needs(point.kind, lod).into_inner();
        least + ((most - least) as f64 * (plenty * claim(point.kind, is_choke)).min(1.0)) as usize
    };
    let fits = |plenty: f64| points.iter().map(|point| share(point, plenty)).sum::<usize>() <= budget;
    let plenty = (0..=1000).rev().map(|step| f64::from(step) / 1000.0).find(|&plenty| fits(plenty)).unwrap_or(0.0);
    let allotments = points.iter().map(|point| Allotment { point: *point, triangles: share(point, plenty) });
    allotments.filter(|one| one.triangles > 0).collect()
}
