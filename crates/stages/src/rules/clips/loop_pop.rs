//! A cycle that does not end where it began.

use geometry::{DVec3, Mark};

use super::blame::blame;
use super::player::{Derived, Take, greatest};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/loop-pop",
        Stage::Clips,
        Text {
            checks: "Less the clip's travel, some point ends further than `loop_m` from where it began. `measured` is the furthest.",
            why: "The character jumps by that much each time the cycle repeats.",
            configure: "clips.cycles = { match = '^(Walk|Run|Idle)', loop_m = '1 cm' }",
            fix: "In the Dope Sheet, select the first keys of the bone that the message names, and copy them to the last frame with Shift+D. With root motion, leave out the Location channels that carry the travel.",
        },
    )
    .in_unit(Unit::Metres),
    key: "loop_m",
    limit: |group| Some(group.loop_m?.0),
    needs: Derived::Nothing,
    watch,
};

fn watch<'a>(take: &'a Take<'a>, limit: Option<f64>) -> Box<dyn Watcher + 'a> {
    let Take { actor, first, last, travel, .. } = take;
    let pop = |point: usize| (last.positions[point] - *travel).distance(first.positions[point]);
    let Some((point, value)) = greatest((0..first.positions.len()).map(pop)) else { return Box::<Figure>::default() };
    // The node that carries the travel has not popped by it.
    let harm = |moved: DVec3| moved.length().min(moved.distance(*travel));
    let node = blame(actor, point, &first.pose, last, harm);
    let position = last.positions[point];
    Box::new(Figure {
        value,
        what_it_does: format!("ends {} from its first pose, most of all through {}", metres(value), actor.label(node)),
        time_s: Some(last.time_s),
        against_time_s: Some(first.time_s),
        node: Some(node),
        position: Some(position),
        marks: actor.marks(|| {
            let least = limit.unwrap_or(0.0).max(value / 2.0);
            let popped = actor.triangles_at(last, |point| pop(point) > least);
            vec![popped, Mark::Span(first.positions[point] + *travel, position)]
        }),
    })
}
