//! Cameras and lights, which belong to a level and not to a model.

use model::{FileFormat, extensions};

use super::Standard;
use crate::core::units::counted;
use crate::core::{Finding, Repair, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static CAMERA: Rule = Rule::new(
    "standard/camera",
    Stage::Standard,
    Text {
        checks: "The file holds a camera.",
        why: "It comes into every level with the model, and can take over the view.",
        configure: "standard.no_cameras = true",
        fix: "Untick Include > Data > Cameras in the exporter.",
    },
)
.repaired_by(Repair::Cameras)
.with_fixes(&[(FileFormat::Fbx, "Deselect Camera under Include > Object Types in the exporter.")]);

static LIGHT: Rule = Rule::new(
    "standard/light",
    Stage::Standard,
    Text {
        checks: "The file holds a light.",
        why: "It comes into every level with the model, once for each copy.",
        configure: "standard.no_lights = true",
        fix: "Untick Include > Data > Punctual Lights in the exporter.",
    },
)
.repaired_by(Repair::Lights)
.with_fixes(&[(FileFormat::Fbx, "Deselect Lamp under Include > Object Types in the exporter.")]);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&CAMERA, &LIGHT], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    if options.no_cameras {
        findings.extend(find(subject, &CAMERA, "camera", "/cameras".into()));
    }
    if options.no_lights {
        findings.extend(find(subject, &LIGHT, "light", format!("/extensions/{}/lights", extensions::LIGHTS)));
    }
    Ok(())
}

fn find(subject: &Subject, rule: &Rule, kind: &str, pointer: String) -> Option<Finding> {
    let count = subject.model.json().pointer(&pointer)?.as_array()?.len();
    if count == 0 {
        return None;
    }
    let finding = Finding::new(rule, format!("it holds {}", counted(count, kind)));
    Some(finding.set_by(&format!("standard.no_{kind}s")).about(kind).at_pointer(pointer))
}
