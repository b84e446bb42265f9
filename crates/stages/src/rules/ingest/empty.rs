use model::{FileFormat, Json};

use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static EMPTY: Rule = Rule::new(
    "ingest/empty",
    Stage::Ingest,
    Text {
        checks: "The default scene has no triangle or collider, and the file has no animation.",
        why: "An empty model meets every budget.",
        configure: "",
        fix: "Select the objects before exporting, or untick Include > Selected Objects.",
    },
)
.with_fixes(&[
    (FileFormat::Fbx, "Select the objects before exporting, or untick Include > Limit to Selected Objects."),
    (FileFormat::Obj, "Select the objects before exporting, or untick Include Selection Only."),
]);

pub(super) const CHECK: Check<()> = Check { rules: &[&EMPTY], run: check, needs: Needs::Model };

fn check(subject: &Subject, _: &(), findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let model = subject.model;
    if model.drawn().chain(model.solids()).next().is_none() && model.json().list("animations").is_empty() {
        findings.push(Finding::new(&EMPTY, "the scene has no triangles, colliders or animations"));
    }
    Ok(())
}
