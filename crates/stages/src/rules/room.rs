//! Rules over a `[[room]]`, once its layers are graded and chosen.

use crate::core::units::Unit;
use crate::core::{Rule, Text};

pub static BLOCKED: Rule = Rule::of_project(
    "room/blocked",
    Text {
        checks: "A body that must reach a place in a room is stopped on the way. The finding names the square.",
        why: "The level cannot be finished.",
        configure: "",
        fix: "Widen the way in the map, move the source further off, or slim the layers at that value.",
    },
)
.in_unit(Unit::Metres)
.less_is_worse();

pub static NOT_BLOCKED: Rule = Rule::of_project(
    "room/not-blocked",
    Text {
        checks: "A body that must not reach a place in a room has a route to it.",
        why: "A refuge or a locked way does not hold.",
        configure: "",
        fix: "Put a corridor or a doorway on that route, near enough to the source to be grown over.",
    },
)
.in_unit(Unit::Metres);

pub static BUDGET: Rule = Rule::of_project(
    "room/budget",
    Text {
        checks: "A measure, summed over every host and layer that a room places, is past its limit. The finding names the square that takes it over.",
        why: "A room is drawn all at once, however well each model keeps its own budget.",
        configure: "",
        fix: "Make the room smaller, grade it more steeply, or reduce the layers that it uses most.",
    },
)
.in_unit_of_measure();

pub static NOT_RUN: Rule = Rule::of_project(
    "room/not-run",
    Text {
        checks: "A room places a model that is absent, cannot be read, or lacks a measure that a route or budget needs.",
        why: "A route past a wall of unknown depth could pass wrongly.",
        configure: "",
        fix: "Build or fix that model. Walls and doorways, bare and grown, need `clearance.kind` in their classes.",
    },
)
.meaning_not_run();

pub(crate) static RULES: &[&Rule] = &[&BLOCKED, &NOT_BLOCKED, &BUDGET, &NOT_RUN];
