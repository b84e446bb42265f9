use crate::core::{Finding, Repair, Rule, Skipped, Stage, Text, node_label};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static STRAY_HELPER: Rule = Rule::new(
    "ingest/stray-helper",
    Stage::Ingest,
    Text {
        checks: "A rig's bone shape was exported. It is left out of every measure.",
        why: "The game will draw it, and tools will take it for part of the model.",
        configure: "",
        fix: "Delete the bone shape, or select the rig and its meshes and export only the selection.",
    },
)
.warning()
.repaired_by(Repair::BoneShapes);

pub(super) const CHECK: Check<()> = Check { rules: &[&STRAY_HELPER], run: check, needs: Needs::Model };

fn check(subject: &Subject, _: &(), findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let model = subject.model;
    for part in model.helpers().filter(|part| part.instance.is_none_or(|instance| instance == 0)) {
        let label = node_label(model, part.node);
        let message = format!("{label} is a rig's bone shape, and is left out of every measure");
        findings.push(Finding::new(&STRAY_HELPER, message).on_node(model, part.node));
    }
    Ok(())
}
