//! Names that must follow a pattern.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use super::named::Named;
use crate::core::{Comparison, Finding, Pattern, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

const WHY: &str = "Importers and scripts find things by name.";

static FILE: Rule = Rule::new(
    "standard/file-name",
    Stage::Standard,
    Text {
        checks: "The file's name, with its extension and without its folder, does not match the pattern.",
        why: WHY,
        configure: r"standard.names.file = '^[a-z0-9_]+\.glb$'",
        fix: "Rename the file with `git mv`.",
    },
);

static NODE: Rule = Rule::new(
    "standard/node-name",
    Stage::Standard,
    Text {
        checks: "The name of a node in the scene does not match the pattern. Joints count; a node with no name has the empty one.",
        why: WHY,
        configure: r"standard.names.node = '^[^.]+$'",
        fix: "Rename the object in the Outliner with F2.",
    },
);

static MESH: Rule = Rule::new(
    "standard/mesh-name",
    Stage::Standard,
    Text {
        checks: "The name of a mesh does not match the pattern.",
        why: WHY,
        configure: "standard.names.mesh = '^SM_'",
        fix: "Rename the mesh under Object Data Properties.",
    },
);

static MATERIAL: Rule = Rule::new(
    "standard/material-name",
    Stage::Standard,
    Text {
        checks: "The name of a material does not match the pattern.",
        why: WHY,
        configure: "standard.names.material = '^M_'",
        fix: "Rename the material under Material Properties.",
    },
);

static CLIP: Rule = Rule::new(
    "standard/clip-name",
    Stage::Standard,
    Text {
        checks: "The name of an animation does not match the pattern.",
        why: WHY,
        configure: "standard.names.clip = '^[a-z_]+$'",
        fix: "Rename the action in the Action Editor.",
    },
);

pub(super) const FILE_CHECK: Check<Standard> = Check { rules: &[&FILE], run: check_file, needs: Needs::AnyFile };
pub(super) const CHECK: Check<Standard> =
    Check { rules: &[&NODE, &MESH, &MATERIAL, &CLIP], run: check, needs: Needs::Model };

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Names {
    /// For the file's name, without its folder.
    file: Option<Pattern>,
    /// For each node in the scene.
    node: Option<Pattern>,
    /// For each mesh.
    mesh: Option<Pattern>,
    /// For each material.
    material: Option<Pattern>,
    /// For each animation.
    clip: Option<Pattern>,
}

impl Names {
    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { file, node, mesh, material, clip } = self;
        comparison.requirement("file", file, &new.file);
        comparison.requirement("node", node, &new.node);
        comparison.requirement("mesh", mesh, &new.mesh);
        comparison.requirement("material", material, &new.material);
        comparison.requirement("clip", clip, &new.clip);
    }
}

fn check_file(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let name = subject.path.rsplit('/').next().unwrap_or_default();
    if let Some(pattern) = &options.names.file
        && !pattern.is_match(name)
    {
        findings.push(misnamed(&FILE, "file", pattern, name));
    }
    Ok(())
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let names = &options.names;
    for (rule, kind, pattern) in [
        (&NODE, Named::Node, &names.node),
        (&MESH, Named::Mesh, &names.mesh),
        (&MATERIAL, Named::Material, &names.material),
        (&CLIP, Named::Clip, &names.clip),
    ] {
        let Some(pattern) = pattern else { continue };
        for name in kind.names(subject.model).filter(|name| !pattern.is_match(name.text)) {
            findings.push(misnamed(rule, kind.key(), pattern, name.text).at_pointer(kind.pointer(name.index)));
        }
    }
    Ok(())
}

fn misnamed(rule: &Rule, kind: &str, pattern: &Pattern, name: &str) -> Finding {
    let message = format!("the {kind} name \"{name}\" does not match `{}`", pattern.as_str());
    Finding::new(rule, message).set_by(&format!("standard.names.{kind}")).about(name)
}
