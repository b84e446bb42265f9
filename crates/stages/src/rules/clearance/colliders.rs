//! Colliders that take other room than what is drawn.

use geometry::{Mark, triangle};

use super::{Clearance, fits};
use crate::core::units::{Unit, exceeds, metres};
use crate::core::{Finding, Game, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::{Kind, Subject};

static SOLIDS_DISAGREE: Rule = Rule::new(
    "clearance/solids-disagree",
    Stage::Clearance,
    Text {
        checks: "The model's own colliders give a `way_m` or `gap_m` further from the drawn one than `solids_tolerance_m`.",
        why: "Players meet an invisible wall, or walk through a mound.",
        configure: "clearance = { kind = \"wall\", solids_tolerance_m = 0.1 }",
        fix: "Resize the colliders to what is drawn at body height.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Clearance> = Check { rules: &[&SOLIDS_DISAGREE], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Clearance, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let colliders = || subject.model.solids().flat_map(|part| part.mesh.iter());
    let (Some(kind), Some(_)) = (options.kind, colliders().next()) else { return Ok(()) };
    let walkway = subject.walkway()?;
    let band = walkway.with_layer(colliders());
    let (measure, drawn, felt) = match kind {
        Kind::Wall => ("way_m", walkway.band.way(), band.way()),
        Kind::Doorway => ("gap_m", walkway.gap_in(&walkway.band), walkway.gap_in(&band)),
    };
    let (difference, tolerance) = ((drawn - felt).abs(), options.solids_tolerance().0);
    // Once nobody passes either way, one box may stand across all of it.
    let is_shut = kind == Kind::Doorway && stops_everyone(subject.game, drawn.max(felt));
    if is_shut || !exceeds(difference, tolerance) {
        return Ok(());
    }
    let takes_more_room = match kind {
        Kind::Wall => felt > drawn,
        Kind::Doorway => felt < drawn,
    };
    let effect = if takes_more_room { "an invisible wall" } else { "a body walks through what it sees" };
    let message = format!("{measure} is {} as drawn and {} by its colliders: {effect}", metres(drawn), metres(felt));
    let finding =
        Finding::new(&SOLIDS_DISAGREE, message).measuring(difference, tolerance).set_by("clearance.solids_tolerance_m");
    let edges = colliders().flat_map(|one| triangle::edges(&one));
    findings.push(subject.mark(finding, || Mark::Edges(edges.map(<[_; 2]>::from).collect())));
    Ok(())
}

fn stops_everyone(game: &Game, gap: f64) -> bool {
    !game.bodies.is_empty() && !game.bodies.values().any(|&body| fits(game, body, gap))
}
