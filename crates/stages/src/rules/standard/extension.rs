use model::Json;

use super::Standard;
use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static EXTENSION: Rule = Rule::new(
    "standard/extension",
    Stage::Standard,
    Text {
        checks: "The model uses an extension that is forbidden, or is not among those allowed.",
        why: "The engine ignores what it does not know, or refuses the file.",
        configure: "standard.extensions = { allow = [\"KHR_materials_*\"], forbid = [\"KHR_materials_volume\"] }",
        fix: "Turn off the export option, or reset the Principled BSDF input, that brings it in.",
    },
);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&EXTENSION], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    // What another format's reader writes there is not the file's own.
    if !subject.model.format.has_json() {
        return Ok(());
    }
    for name in subject.model.json().list("extensionsUsed").iter().filter_map(|name| name.as_str()) {
        let is_it = |listed: &String| match listed.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => listed == name,
        };
        if let Some(key) = options.extensions.refusing_key(is_it) {
            let finding = Finding::new(&EXTENSION, format!("it uses {name}")).about(name);
            findings.push(finding.set_by(&format!("standard.extensions.{key}")).at_pointer("/extensionsUsed".into()));
        }
    }
    Ok(())
}
