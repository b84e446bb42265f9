use geometry::Mark;

use super::Origin;
use super::cause::likely_cause;
use crate::core::units::{Unit, metres};
use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static OFF_HOST: Rule = Rule::new(
    "origin/off-host",
    Stage::Origin,
    Text {
        checks: "No piece touches the host. The finding names the cause that fits: Z up, centimetres, the bind pose or a bone shape.",
        why: "The game puts a layer at its host's origin, in its host's axes, so this one would hang beside it.",
        configure: "origin.on_host = true",
        fix: "Import the host at the world origin, move the layer onto it, and export the layer alone.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Origin> = Check { rules: &[&OFF_HOST], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Origin, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    if !options.on_host {
        return Ok(());
    }
    let host = subject.required_host()?;
    if subject.visible_pieces().any(|piece| host.assembly().touches(piece, subject.reach())) {
        return Ok(());
    }
    let layer = subject.visible_pieces().flat_map(|piece| piece.triangles()).collect::<geometry::Surface>();
    let Some(gap) = layer.gap_to(host.assembly().surface(), f64::INFINITY) else {
        findings.push(Finding::new(&OFF_HOST, "it or its host has no triangles to touch").set_by("origin.on_host"));
        return Ok(());
    };
    let limit = subject.settings.contact.gap_m;
    let message = format!("no piece touches the host, and the nearest is {} off", metres(gap.length()));
    let finding = match likely_cause(&layer, host, limit) {
        Some(cause) => {
            Finding::new(&OFF_HOST, format!("{message}: {}", cause.describe())).helping(cause.fix(subject.model.format))
        }
        None => Finding::new(&OFF_HOST, message),
    };
    let finding = finding.measuring(gap.length(), limit).set_by("origin.on_host").at(gap.from);
    findings.push(subject.mark(finding, || Mark::Span(gap.from, gap.to)));
    Ok(())
}
