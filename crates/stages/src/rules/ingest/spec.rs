//! A rule for each code of the glTF specification.

use model::spec::Code;

use crate::core::{Repair, Rule, Source, Stage, Text};

/// The breaches that are only bookkeeping.
const REPAIRS: &[(&str, Repair)] = &[
    ("SCENE_NON_ROOT_NODE", Repair::SceneRoots),
    ("ACCESSOR_MIN_MISMATCH", Repair::AccessorBounds),
    ("ACCESSOR_MAX_MISMATCH", Repair::AccessorBounds),
    ("ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND", Repair::AccessorBounds),
    ("ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND", Repair::AccessorBounds),
    ("MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS", Repair::AccessorBounds),
    ("ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS", Repair::AccessorBounds),
    ("BUFFER_VIEW_TARGET_OVERRIDE", Repair::ViewTargets),
    ("IMAGE_MIME_TYPE_INVALID", Repair::MimeTypes),
    ("ACCESSOR_VECTOR3_NON_UNIT", Repair::NormalLengths),
    ("ACCESSOR_WEIGHTS_NON_NORMALIZED", Repair::WeightSums),
    ("ACCESSOR_NON_CLAMPED", Repair::ColorRange),
];

pub(crate) fn rule(code: &Code) -> Rule {
    let text = Text {
        checks: code.summary,
        why: "Engines may refuse a file that strays from glTF 2.0, or each draw it differently.",
        configure: "",
        fix: code.fix,
    };
    let mut rule = Rule::new("", Stage::Ingest, text);
    rule.name = format!("spec/{}", code.name).into();
    rule.source = Source::Spec;
    rule.repair = REPAIRS.iter().find(|(name, _)| *name == code.name).map(|(_, repair)| *repair);
    if code.is_error { rule } else { rule.warning() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_repair_is_for_a_real_code() {
        for (name, _) in super::REPAIRS {
            assert!(model::spec::codes().any(|code| code.name == *name), "{name}");
        }
    }
}
