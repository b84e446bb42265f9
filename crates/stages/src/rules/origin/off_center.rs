use geometry::{DVec3, Mark};

use super::Origin;
use crate::core::units::{Length, Unit, exceeds, metres, number};
use crate::core::{Finding, Repair, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

pub static OFF_CENTER: Rule = Rule::new(
    "origin/off-center",
    Stage::Origin,
    Text {
        checks: "The middle of the bounds is further from the Y axis than `center_m`.",
        why: "The model appears beside the place where it is put, and swings round when it is turned.",
        configure: "origin.center_m = 0.25",
        fix: "Select every object, and move them together until the middle of their bounds is on Blender's Z axis. For one object, run Object > Apply > Rotation, then Object > Set Origin > Origin to Geometry with Center set to Bounds Center, and set Location X and Y to 0.",
    },
)
.in_unit(Unit::Metres)
.repaired_by(Repair::MoveToCenter);

pub(super) const CHECK: Check<Origin> = Check { rules: &[&OFF_CENTER], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Origin, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let (Some(Length(limit)), bounds) = (options.center_m, subject.bounds()) else { return Ok(()) };
    let middle = bounds.center().with_y(0.0);
    if bounds.is_empty() || !exceeds(middle.length(), limit) {
        return Ok(());
    }
    let message =
        format!("the middle is {} from the Y axis, and {} is allowed", metres(middle.length()), metres(limit));
    // Blender's Y is glTF's -Z.
    let help = format!(
        "In Blender, select every object and move them by {} m along X and {} m along Y.",
        number(-middle.x, 4),
        number(middle.z, 4)
    );
    let finding = Finding::new(&OFF_CENTER, message).measuring(middle.length(), limit).helping(help);
    findings.push(subject.mark(finding.set_by("origin.center_m").at(middle), || Mark::Span(DVec3::ZERO, middle)));
    Ok(())
}
