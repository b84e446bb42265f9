//! A pose that goes through the floor.

use geometry::{DVec3, Mark};

use super::blame::blame;
use super::player::{Derived, Frame, Take, greatest};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/under-ground",
        Stage::Clips,
        Text {
            checks: "A point goes further than `sink_m` under y = 0. `measured` is the deepest.",
            why: "The floor cuts off the part that sinks.",
            configure: "clips.all.sink_m = '5 cm'",
            fix: "Go to that time, and raise the bone that the message names. If the keys on each side are right, the curve between them overshoots: in the Graph Editor, set Key > Handle Type to Auto Clamped.",
        },
    )
    .in_unit(Unit::Metres),
    key: "sink_m",
    limit: |group| Some(group.sink_m?.0),
    needs: Derived::Nothing,
    watch,
};

struct Deepest<'a> {
    take: &'a Take<'a>,
    limit: f64,
    depth: f64,
    time_s: f64,
}

fn watch<'a>(take: &'a Take<'a>, limit: Option<f64>) -> Box<dyn Watcher + 'a> {
    Box::new(Deepest { take, limit: limit.unwrap_or(0.0), depth: 0.0, time_s: 0.0 })
}

impl Watcher for Deepest<'_> {
    fn see(&mut self, frame: &Frame) {
        for position in &frame.positions {
            if -position.y > self.depth {
                (self.depth, self.time_s) = (-position.y, frame.time_s);
            }
        }
    }

    fn finish(self: Box<Self>) -> Figure {
        if self.depth <= self.limit {
            return Figure { value: self.depth, ..Figure::default() };
        }
        let (actor, frame) = (self.take.actor, self.take.frame(self.time_s));
        let (point, _) = greatest(frame.positions.iter().map(|position| -position.y)).unwrap_or_default();
        let node = blame(actor, point, &actor.model.rest_pose(), &frame, |moved: DVec3| -moved.y);
        let (position, mover) = (frame.positions[point], actor.points.mover(point));
        let (depth, time) = (metres(self.depth), Unit::Seconds.show(self.time_s));
        let mut what_it_does = format!("takes {} {depth} under the ground at {time}", actor.label(mover));
        if node != mover {
            what_it_does += &format!(", most of all through {}", actor.label(node));
        }
        Figure {
            value: self.depth,
            what_it_does,
            time_s: Some(self.time_s),
            against_time_s: None,
            node: Some(node),
            position: Some(position),
            marks: actor.marks(|| {
                let sunk = actor.triangles_at(&frame, |point| -frame.positions[point].y > self.limit);
                vec![sunk, Mark::Span(position, position.with_y(0.0))]
            }),
        }
    }
}
