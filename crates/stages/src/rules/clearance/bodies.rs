//! Who must get past a model, and who must not.

use super::{Clearance, fits};
use crate::core::units::{Unit, metres};
use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::rules::ingest;
use crate::subject::{Kind, Subject};

static BLOCKED: Rule = Rule::new(
    "clearance/blocked",
    Stage::Clearance,
    Text {
        checks: "A body that must pass is wider, with the game's `spare`, than the corridor or the gap.",
        why: "A way that the design needs open is shut.",
        configure: "clearance = { kind = \"wall\", expect.80 = { pass = [\"party\"] } }",
        fix: "Flatten what stands out between step height and head height, or mark it as soft.",
    },
)
.in_unit(Unit::Metres)
.less_is_worse();

static NOT_BLOCKED: Rule = Rule::new(
    "clearance/not-blocked",
    Stage::Clearance,
    Text {
        checks: "A body that must be stopped fits through the corridor or the gap.",
        why: "A way that the design needs shut is open.",
        configure: "clearance = { kind = \"doorway\", expect.100 = { block = [\"party\"] } }",
        fix: "Let a piece that is not soft stand further out, between step height and head height.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Clearance> = Check { rules: &[&BLOCKED, &NOT_BLOCKED], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Clearance, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let Some(kind) = options.kind else { return Ok(()) };
    let (walkway, game) = (subject.walkway()?, subject.game);
    if subject.value.is_none() && !options.expect.is_empty() {
        let message = "its path has no whole number as its `value` group, so no expectation holds for it";
        findings.push(Finding::new(&ingest::NOT_RUN, message).set_by("clearance.expect").as_advice());
    }
    let width = walkway.width(kind);
    let way = match kind {
        Kind::Wall => "a corridor between two of it",
        Kind::Doorway => "the gap",
    };
    for (value, expected) in options.expect.iter().filter(|(value, _)| value.parse().ok() == subject.value) {
        for (name, &body) in &game.bodies {
            let (rule, key, duty) = match fits(game, body, width) {
                false if expected.pass.contains(name) => (&BLOCKED, "pass", "must pass"),
                true if expected.block.contains(name) => (&NOT_BLOCKED, "block", "must be stopped"),
                _ => continue,
            };
            let needed = body + game.spare();
            let message = format!("{way} is {} wide, and {name} needs {} and {duty}", metres(width), metres(needed));
            let finding = Finding::new(rule, message).measuring(width, needed).about(name).set_by_parts(&[
                "clearance",
                "expect",
                value,
                key,
            ]);
            findings.push(subject.mark(finding, || walkway.mark(kind)));
        }
    }
    Ok(())
}
