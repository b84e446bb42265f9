//! A clip that should play in place, and travels.

use geometry::{Bounds, DVec3, Mark};

use super::blame::blame;
use super::player::{Derived, Take, greatest};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::{Unit, metres};
use crate::core::{Rule, Stage, Text};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/drift",
        Stage::Clips,
        Text {
            checks: "The clip's travel is longer than `travel_m`. Its travel is the median movement of the points from the first pose to the last, along X and along Z.",
            why: "Where the game moves the character, a clip that travels too walks out of its collider and snaps back.",
            configure: "clips.in_place = { match = '^(Walk|Run)', travel_m = '5 cm' }",
            fix: "In the Graph Editor, delete the Location channels that carry the travel, on the bone that the message names. They are in the bone's own axes: X and Z for one that points up. Or download the clip again with In Place set.",
        },
    )
    .in_unit(Unit::Metres),
    key: "travel_m",
    limit: |group| Some(group.travel_m?.0),
    needs: Derived::Nothing,
    watch,
};

fn watch<'a>(take: &'a Take<'a>, _: Option<f64>) -> Box<dyn Watcher + 'a> {
    let Take { actor, first, last, travel, .. } = take;
    let likeness = |point: usize| -(last.positions[point] - first.positions[point]).distance(*travel);
    let Some((typical, _)) = greatest((0..first.positions.len()).map(likeness)) else {
        return Box::<Figure>::default();
    };
    let node = blame(actor, typical, &first.pose, last, |moved: DVec3| moved.dot(travel.normalize_or_zero()));
    let start = Bounds::of(first.positions.iter().copied()).center();
    Box::new(Figure {
        value: travel.length(),
        what_it_does: format!("travels {}, carried by {}", metres(travel.length()), actor.label(node)),
        time_s: Some(last.time_s),
        against_time_s: Some(first.time_s),
        node: Some(node),
        position: None,
        marks: actor.marks(|| vec![Mark::Span(start, start + *travel)]),
    })
}
