//! Finds the camera that shows one fault best.

use std::f64::consts::TAU;

use geometry::{Bounds, DVec3, Mark, Surface, dvec3, triangle};

use crate::camera::{Camera, LONG_LENS};
use crate::marks;

const TURNS: u32 = 12;
/// The camera's height, for each step away from its target.
const RISES: [f64; 4] = [0.15, 0.6, -0.4, 3.0];
/// How many of the marked points are tested for a line of sight.
const SIGHT_TESTS: usize = 24;
/// A view of marks alone takes in this share of the model at least, so that the place can be recognised.
const LEAST_CONTEXT: f64 = 0.3;
/// A gap is looked at closely if it is under this share of the view.
const SMALLEST_VISIBLE_GAP: f64 = 1.0 / 60.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    /// As close as makes the fault plain.
    Close,
    /// The whole model, from the side that shows the fault.
    Whole,
}

/// What the camera should show.
struct Target {
    points: Vec<DVec3>,
    /// The first distance that was measured.
    span: Option<[DVec3; 2]>,
    /// The way that the marked faces or outline face, or zero.
    facing: DVec3,
}

impl Target {
    fn of(marks: &[&Mark], whole: &Bounds) -> Self {
        let mut target = Self { points: Vec::new(), span: None, facing: DVec3::ZERO };
        for mark in marks {
            match mark {
                Mark::Span(from, to) => target.span = target.span.or(Some([*from, *to])),
                _ => target.points.extend(marks::points(mark)),
            }
        }
        target.facing =
            marks::triangles(marks).map(|corners| triangle::normal(&corners)).sum::<DVec3>().normalize_or_zero();
        if marks.iter().any(|mark| matches!(mark, Mark::Expected(_))) {
            // Two outlines on a side of the model are compared from outside that side.
            let outward = Bounds::of(target.points.iter().copied()).center() - whole.center();
            target.facing = outward.with_y(0.0).normalize_or_zero() * 5.0;
        }
        target
    }

    fn focus(&self, whole: &Bounds, framing: Framing) -> Bounds {
        let marked = Bounds::of(self.points.iter().chain(self.span.iter().flatten()).copied());
        // A distance with no faces, such as one from the origin, means nothing without the model round it.
        if framing == Framing::Whole || self.points.is_empty() {
            return whole.union(&marked);
        }
        let focus = marked.grown((marked.size().length() * 0.15).max(0.002));
        match self.span {
            Some([from, to]) if from.distance(to) < focus.size().length() * SMALLEST_VISIBLE_GAP => {
                Bounds::point(from.midpoint(to)).grown(from.distance(to).max(0.003) * 14.0)
            }
            Some(_) => focus,
            None => focus.union(&Bounds::point(marked.center()).grown(whole.size().length() * LEAST_CONTEXT / 2.0)),
        }
    }

    /// The share of the marked points within `focus` that nothing hides.
    fn share_in_sight(&self, camera: &Camera, focus: &Bounds, surface: &Surface) -> f64 {
        let (mut tested, mut seen) = (0_u32, 0_u32);
        for &point in self.points.iter().step_by(self.points.len() / SIGHT_TESTS + 1) {
            if focus.contains(point) {
                tested += 1;
                seen += u32::from(is_in_sight(point, camera, surface));
            }
        }
        f64::from(seen) / f64::from(tested.max(1))
    }

    /// Higher for a camera that sees the marks, looks across the gap, and stands level and in front.
    fn score(&self, camera: &Camera, focus: &Bounds, surface: &Surface) -> f64 {
        let mut score = self.share_in_sight(camera, focus, surface);
        score -= 0.15 * camera.forward.z + 0.15 * camera.forward.y.abs();
        let Some([from, to]) = self.span else { return score - 0.4 * self.facing.dot(camera.forward) };
        score += 2.0 * (to - from).normalize_or_zero().cross(camera.forward).length();
        if self.points.is_empty() || self.facing.length() > 1.5 {
            // The whole model is in view, and is easier to recognise from above than from below.
            score -= 0.4 * self.facing.dot(camera.forward) + camera.forward.y.max(0.0);
        } else if is_in_sight(from.midpoint(to), camera, surface) {
            score += 2.0;
        }
        score
    }
}

fn is_in_sight(point: DVec3, camera: &Camera, surface: &Surface) -> bool {
    surface.cast(camera.eye, point - camera.eye, 1.0 - 1e-4).is_none()
}

/// `surface` is all that may stand in the way, and `whole` its bounds.
pub(crate) fn camera(marks: &[&Mark], surface: &Surface, whole: &Bounds, framing: Framing, aspect: f64) -> Camera {
    let target = Target::of(marks, whole);
    let focus = target.focus(whole, framing);
    let mut best = Camera::framing(&focus, DVec3::Z, LONG_LENS, aspect);
    let mut best_score = f64::NEG_INFINITY;
    for rise in RISES {
        for step in 0..TURNS {
            let turn = f64::from(step) * TAU / f64::from(TURNS);
            let camera = Camera::framing(&focus, dvec3(turn.sin(), rise, turn.cos()), LONG_LENS, aspect);
            let score = target.score(&camera, &focus, surface);
            if score > best_score {
                (best, best_score) = (camera, score);
            }
        }
    }
    // Where every way is blocked, what stands in front of the focus is cut away.
    if target.share_in_sight(&best, &focus, surface) == 0.0 {
        best.near = best.near.max(best.distance - focus.size().length() / 2.0);
    }
    best
}
