//! Names that may not be used.

use geometry::Mark;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use super::named::Named;
use crate::core::{Comparison, Finding, Pattern, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static FORBIDDEN_NAME: Rule = Rule::new(
    "standard/forbidden-name",
    Stage::Standard,
    Text {
        checks: "The name of a node in the scene, a mesh, a material or a clip matches a forbidden pattern, with or without Blender's `.001`.",
        why: "A default or scratch name marks something that was never meant to ship, and scripts cannot find it.",
        configure: "standard.forbid = { node = '^(Cube|Plane)$', material = '^Material$' }",
        fix: "Rename it in the Outliner with F2, or delete it if it should not be exported.",
    },
);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&FORBIDDEN_NAME], run: check, needs: Needs::Model };

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Forbid {
    /// For each node in the scene.
    node: Option<Pattern>,
    /// For each mesh.
    mesh: Option<Pattern>,
    /// For each material.
    material: Option<Pattern>,
    /// For each animation.
    clip: Option<Pattern>,
}

impl Forbid {
    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { node, mesh, material, clip } = self;
        comparison.requirement("node", node, &new.node);
        comparison.requirement("mesh", mesh, &new.mesh);
        comparison.requirement("material", material, &new.material);
        comparison.requirement("clip", clip, &new.clip);
    }
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let Forbid { node, mesh, material, clip } = &options.forbid;
    for (kind, pattern) in [(Named::Node, node), (Named::Mesh, mesh), (Named::Material, material), (Named::Clip, clip)]
    {
        let Some(pattern) = pattern else { continue };
        for name in kind.names(subject.model).filter(|name| pattern.matches_name(name.text)) {
            let message = format!("the {} name \"{}\" is forbidden by `{}`", kind.key(), name.text, pattern.as_str());
            let mut finding = Finding::new(&FORBIDDEN_NAME, message)
                .set_by(&format!("standard.forbid.{}", kind.key()))
                .about(format!("{} {}", kind.key(), name.text))
                .at_pointer(kind.pointer(name.index));
            if kind == Named::Node {
                finding = finding.on_node(subject.model, name.index);
                let own_parts = subject.model.drawn().filter(|part| part.node == name.index);
                finding =
                    subject.mark(finding, || Mark::Triangles(own_parts.flat_map(|part| part.mesh.iter()).collect()));
            }
            findings.push(finding);
        }
    }
    Ok(())
}
