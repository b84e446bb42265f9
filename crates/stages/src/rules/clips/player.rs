//! A model that is ready to be posed, and one clip of it.

use geometry::{DVec3, Mark, Triangle};
use model::{Clip, Model, Points, Pose};

use crate::core::node_label;
use crate::subject::{Body, Edge, Subject};

/// What the rules of a model's clips need beyond its points. Each costs time, so it is made only if a rule asks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Derived {
    Nothing,
    Edges,
    Body,
}

/// What all the clips of a model share.
pub(super) struct Actor<'a> {
    pub(super) model: &'a Model,
    pub(super) points: Points,
    pub(super) edges: Vec<Edge>,
    pub(super) body: Body,
    wants_marks: bool,
}

impl<'a> Actor<'a> {
    pub(super) fn new(subject: &Subject<'a>, needs: &[Derived]) -> Self {
        let points = subject.model.points();
        Self {
            model: subject.model,
            edges: if needs.contains(&Derived::Edges) { Edge::all(&points) } else { Vec::new() },
            body: if needs.contains(&Derived::Body) { subject.body(&points) } else { Body::default() },
            wants_marks: subject.wants_marks,
            points,
        }
    }

    pub(super) fn label(&self, node: usize) -> String {
        node_label(self.model, node)
    }

    /// Empty unless the caller will draw them.
    pub(super) fn marks(&self, make: impl FnOnce() -> Vec<Mark>) -> Vec<Mark> {
        if self.wants_marks { make() } else { Vec::new() }
    }

    /// The triangles of a frame that have a corner at fault.
    pub(super) fn triangles_at(&self, frame: &Frame, is_at_fault: impl Fn(usize) -> bool) -> Mark {
        let mut found: Vec<Triangle> = Vec::new();
        for corners in &self.points.rest().triangles {
            if corners.iter().any(|&corner| is_at_fault(corner as usize)) {
                found.push(corners.map(|corner| frame.positions[corner as usize]));
            }
        }
        Mark::Triangles(found)
    }
}

/// The model at one time of a clip.
pub(super) struct Frame {
    pub(super) time_s: f64,
    pub(super) pose: Pose,
    pub(super) positions: Vec<DVec3>,
}

/// One clip of a model.
pub(super) struct Take<'a> {
    pub(super) actor: &'a Actor<'a>,
    pub(super) clip: &'a Clip<'a>,
    pub(super) times: Vec<f64>,
    pub(super) first: Frame,
    pub(super) last: Frame,
    /// The median movement of the points from the first pose to the last, along X and along Z.
    pub(super) travel: DVec3,
}

impl<'a> Take<'a> {
    /// The error says why the clip cannot be played.
    pub(super) fn new(actor: &'a Actor<'a>, clip: &'a Clip<'a>) -> Result<Self, String> {
        let times = clip.times().map_err(|problem| problem.message)?;
        let (first, last) = (frame(actor, clip, clip.start_s), frame(actor, clip, clip.end_s));
        let along = |axis: usize| {
            let moves = first.positions.iter().zip(&last.positions).map(|(from, to)| to[axis] - from[axis]);
            median(moves.collect())
        };
        let travel = DVec3::new(along(0), 0.0, along(2));
        Ok(Self { actor, clip, times, first, last, travel })
    }

    pub(super) fn frame(&self, time_s: f64) -> Frame {
        frame(self.actor, self.clip, time_s)
    }

    /// Shows each frame in turn, until `see` returns false. One frame is in memory at a time.
    pub(super) fn play(&self, mut see: impl FnMut(&Frame) -> bool) {
        let mut positions = Vec::new();
        for &time_s in &self.times {
            let pose = self.clip.sample(time_s);
            self.actor.points.pose(&pose, &mut positions);
            let frame = Frame { time_s, pose, positions };
            if !see(&frame) {
                return;
            }
            positions = frame.positions;
        }
    }
}

fn frame(actor: &Actor, clip: &Clip, time_s: f64) -> Frame {
    let (pose, mut positions) = (clip.sample(time_s), Vec::new());
    actor.points.pose(&pose, &mut positions);
    Frame { time_s, pose, positions }
}

/// Of an even number, the mean of the middle two. 0 of none.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let (middle, is_even) = (values.len() / 2, values.len().is_multiple_of(2));
    let (lower, &mut upper, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    if is_even { upper.midpoint(lower.iter().copied().fold(f64::MIN, f64::max)) } else { upper }
}

/// The index with the greatest value, and that value. Of equals, the first.
pub(super) fn greatest(values: impl Iterator<Item = f64>) -> Option<(usize, f64)> {
    let mut best: Option<(usize, f64)> = None;
    for (index, value) in values.enumerate() {
        if best.is_none_or(|(_, most)| value > most) {
            best = Some((index, value));
        }
    }
    best
}
