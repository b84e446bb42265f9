use model::Alpha;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Standard;
use crate::core::{Finding, Rule, Skipped, Stage, Text, material_label};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static ALPHA_MODE: Rule = Rule::new(
    "standard/alpha-mode",
    Stage::Standard,
    Text {
        checks: "A drawn material, or a variant's, has an alpha mode that is forbidden, or is not among those allowed.",
        why: "Blending needs sorting, and both it and masking cost fill rate.",
        configure: "standard.alpha_modes.forbid = [\"BLEND\"]",
        fix: "Unplug Alpha from the Principled BSDF and set it to 1. For a mask, pass it through a Math node set to Round.",
    },
);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&ALPHA_MODE], run: check, needs: Needs::Model };

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum AlphaMode {
    Opaque,
    Mask,
    Blend,
}

impl AlphaMode {
    pub(crate) fn of(alpha: Alpha) -> Self {
        match alpha {
            Alpha::Opaque => Self::Opaque,
            Alpha::Mask { .. } => Self::Mask,
            Alpha::Blend => Self::Blend,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Opaque => "OPAQUE",
            Self::Mask => "MASK",
            Self::Blend => "BLEND",
        }
    }
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let model = subject.model;
    for index in model.possible_materials() {
        let mode = index.map_or(AlphaMode::Opaque, |index| AlphaMode::of(model.materials[index].alpha));
        let Some(key) = options.alpha_modes.refusing_key(|listed| *listed == mode) else { continue };
        let (label, name, pointer) = match index {
            Some(index) => {
                (material_label(model, index), model.materials[index].name.as_str(), format!("/materials/{index}"))
            }
            None => ("the default material".into(), "", "/meshes".into()),
        };
        let finding = Finding::new(&ALPHA_MODE, format!("{label} is {}", mode.name()));
        findings.push(finding.set_by(&format!("standard.alpha_modes.{key}")).about(name).at_pointer(pointer));
    }
    Ok(())
}
