//! A clip that is one pose.

use super::player::{Derived, Frame, Take};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/still",
        Stage::Clips,
        Text {
            checks: "No point ever moves 1 mm from the clip's first pose. `measured` is the most that any does.",
            why: "An action that was not assigned or not baked exports as a T-pose under the right name.",
            configure: "clips.cycles = { match = '^(Walk|Run)', moves = true }",
            fix: "Check that the action plays in Blender with the armature in Pose Position, and that its keys are on bones that are exported. Bake constraints with Pose > Animation > Bake Action.",
        },
    )
    .in_unit(Unit::Metres)
    .less_is_worse(),
    key: "moves",
    limit: |group| group.moves.then_some(LEAST_MOVE_M),
    needs: Derived::Nothing,
    watch,
};

const LEAST_MOVE_M: f64 = 0.001;

struct Movement<'a> {
    take: &'a Take<'a>,
    most: f64,
    enough: f64,
}

fn watch<'a>(take: &'a Take<'a>, limit: Option<f64>) -> Box<dyn Watcher + 'a> {
    Box::new(Movement { take, most: 0.0, enough: limit.unwrap_or(f64::INFINITY) })
}

impl Watcher for Movement<'_> {
    fn wants_frames(&self) -> bool {
        self.most < self.enough
    }

    fn see(&mut self, frame: &Frame) {
        let moves = frame.positions.iter().zip(&self.take.first.positions).map(|(now, was)| now.distance_squared(*was));
        self.most = self.most.max(moves.fold(0.0, f64::max).sqrt());
    }

    fn finish(self: Box<Self>) -> Figure {
        let what_it_does = format!("is one pose: nothing moves {}", metres(LEAST_MOVE_M));
        Figure { value: self.most, what_it_does, ..Figure::default() }
    }
}
