//! Feet that skate.
//!
//! Only the point that holds the ground best counts in each step, so a foot that rolls, turns on its toe or skims the
//! floor on its way forward is no fault.

use geometry::{DVec3, Mark};

use super::player::{Derived, Frame, Take, greatest, median};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/foot-slide",
        Stage::Clips,
        Text {
            checks: "While the model is on the ground, none of its points there holds still on it, and the best of them slides further than `slide_m` in one contact. Under a clip that plays in place, the ground moves at the feet's median speed.",
            why: "The character skates, whatever speed the game moves it at.",
            configure: "clips.locomotion = { match = '^(Walk|Run)', slide_m = '25 cm' }",
            fix: "Make the planted foot move at one speed: in the Graph Editor, set its keys in the contact to Linear. With root motion, make the root travel as far as the feet step.",
        },
    )
    .in_unit(Unit::Metres),
    key: "slide_m",
    limit: |group| Some(group.slide_m?.0),
    needs: Derived::Nothing,
    watch,
};

/// A point this near the ground, or under it, is on it.
const CONTACT_M: f64 = 0.01;
/// A clip that travels less than this plays in place.
const IN_PLACE_M: f64 = 0.05;

/// The first pass finds how fast the ground moves. `finish` plays the clip again, to find what slides on it.
struct GroundSpeed<'a> {
    take: &'a Take<'a>,
    steps: Steps,
    /// Of the lowest point, in each step on the ground.
    velocities: Vec<DVec3>,
}

/// Remembers the last frame, to compare the next with it.
#[derive(Default)]
struct Steps {
    time_s: f64,
    positions: Vec<DVec3>,
}

impl Steps {
    /// The points that are on the ground in this frame and the last, each with its movement along it.
    fn grounded<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = (usize, DVec3)> {
        let pairs = self.positions.iter().zip(&frame.positions).enumerate();
        let grounded = pairs.filter(|(_, (was, now))| was.y <= CONTACT_M && now.y <= CONTACT_M);
        grounded.map(|(point, (was, now))| (point, (*now - *was).with_y(0.0)))
    }

    fn advance(&mut self, frame: &Frame) {
        self.time_s = frame.time_s;
        self.positions.clone_from(&frame.positions);
    }
}

/// One unbroken contact with the ground, so far.
#[derive(Clone, Copy, Default)]
struct Slide {
    start_s: f64,
    end_s: f64,
    moved: DVec3,
    /// The point that held best in the last step.
    point: usize,
}

fn watch<'a>(take: &'a Take<'a>, _: Option<f64>) -> Box<dyn Watcher + 'a> {
    Box::new(GroundSpeed { take, steps: Steps::default(), velocities: Vec::new() })
}

impl Watcher for GroundSpeed<'_> {
    fn wants_frames(&self) -> bool {
        self.take.travel.length() < IN_PLACE_M
    }

    fn see(&mut self, frame: &Frame) {
        let height = |point: usize| frame.positions[point].y + self.steps.positions[point].y;
        if let Some((_, moved)) = self.steps.grounded(frame).min_by(|a, b| height(a.0).total_cmp(&height(b.0))) {
            self.velocities.push(moved / (frame.time_s - self.steps.time_s));
        }
        self.steps.advance(frame);
    }

    fn finish(self: Box<Self>) -> Figure {
        let along = |axis: usize| median(self.velocities.iter().map(|velocity| velocity[axis]).collect());
        let slide = longest_slide(self.take, DVec3::new(along(0), 0.0, along(2)));
        if slide.moved == DVec3::ZERO {
            return Figure::default();
        }
        let (actor, frame) = (self.take.actor, self.take.frame(slide.end_s));
        let (node, position) = (actor.points.mover(slide.point), frame.positions[slide.point]);
        let [start, end] = [slide.start_s, slide.end_s].map(|time_s| Unit::Seconds.show(time_s));
        let length = slide.moved.length();
        Figure {
            value: length,
            what_it_does: format!(
                "slides {} {} on the ground, from {start} to {end}",
                actor.label(node),
                metres(length)
            ),
            time_s: Some(slide.end_s),
            against_time_s: Some(slide.start_s),
            node: Some(node),
            position: Some(position),
            marks: actor.marks(|| {
                let soles = actor.triangles_at(&frame, |point| frame.positions[point].y <= CONTACT_M);
                vec![soles, Mark::Span(position - slide.moved, position)]
            }),
        }
    }
}

fn longest_slide(take: &Take, ground_velocity: DVec3) -> Slide {
    let (mut steps, mut longest) = (Steps::default(), Slide::default());
    let mut current: Option<Slide> = None;
    take.play(|frame| {
        let ground = ground_velocity * (frame.time_s - steps.time_s);
        let slips: Vec<(usize, DVec3)> = steps.grounded(frame).map(|(point, moved)| (point, moved - ground)).collect();
        current = greatest(slips.iter().map(|(_, slip)| -slip.length_squared())).map(|(best, _)| {
            let (point, slip) = slips[best];
            let so_far = current.unwrap_or(Slide { start_s: steps.time_s, ..Slide::default() });
            Slide { end_s: frame.time_s, moved: so_far.moved + slip, point, ..so_far }
        });
        if let Some(slide) = current
            && slide.moved.length() > longest.moved.length()
        {
            longest = slide;
        }
        steps.advance(frame);
        true
    });
    longest
}
