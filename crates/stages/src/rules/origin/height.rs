//! How far above or under its origin a model begins.

use geometry::Mark;

use super::Origin;
use crate::core::units::{Length, Unit, exceeds, metres, number};
use crate::core::{Finding, Repair, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static REACH_UNDER: Rule = Rule::new(
    "origin/reach-under",
    Stage::Origin,
    Text {
        checks: "The lowest point is more than `tolerance_m` above the origin.",
        why: "The game stands a model on the floor by its origin, so this one would hover.",
        configure: "origin = { reach_under = true, tolerance_m = 0.01 }",
        fix: "Select every object, and move them down together until the lowest point is on the grid floor.",
    },
)
.in_unit(Unit::Metres)
.repaired_by(Repair::MoveToGround);

static TOO_DEEP: Rule = Rule::new(
    "origin/too-deep",
    Stage::Origin,
    Text {
        checks: "The lowest point is further under the origin than `max_depth_m`.",
        why: "A model whose origin is in its middle sinks halfway into the floor.",
        configure: "origin.max_depth_m = 0.2",
        fix: "Select every object, and move them up together until the lowest point is on the grid floor.",
    },
)
.in_unit(Unit::Metres)
.repaired_by(Repair::MoveToGround);

pub(super) const CHECK: Check<Origin> = Check { rules: &[&REACH_UNDER, &TOO_DEEP], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Origin, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let bounds = subject.bounds();
    if bounds.is_empty() {
        return Ok(());
    }
    let lowest = bounds.min.y;
    if let Some(Length(limit)) = options.most_above()
        && exceeds(lowest, limit)
    {
        findings.push(finding(subject, &REACH_UNDER, "above", limit).set_by("origin.reach_under"));
    }
    if let Some(Length(limit)) = options.max_depth_m
        && exceeds(-lowest, limit)
    {
        findings.push(finding(subject, &TOO_DEEP, "under", limit).set_by("origin.max_depth_m"));
    }
    Ok(())
}

fn finding(subject: &Subject, rule: &Rule, side: &str, limit: f64) -> Finding {
    let (lowest, middle) = (subject.bounds().min.y, subject.bounds().center());
    let message =
        format!("the lowest point is {} {side} the origin, and {} is allowed", metres(lowest.abs()), metres(limit));
    let help = format!("In Blender, select every object and move them by {} m along Z.", number(-lowest, 4));
    let finding = Finding::new(rule, message).measuring(lowest.abs(), limit).helping(help).at(middle.with_y(lowest));
    subject.mark(finding, || Mark::Span(middle.with_y(0.0), middle.with_y(lowest)))
}
