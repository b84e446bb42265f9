use model::Json;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::Text;
use crate::subject::Subject;
use crate::{Finding, Pattern, Rule};

const WHY: &str = "Importers and scripts find things by name.";

pub(super) static FILE: Rule = Rule::error(
    "standard/file-name",
    Text {
        checks: "The file's name, with its extension and without its folder, does not match the pattern.",
        why: WHY,
        configure: r"standard.names.file = '^[a-z0-9_]+\.glb$'",
        fix: "Rename the file with `git mv`.",
    },
);
pub(super) static NODE: Rule = Rule::error(
    "standard/node-name",
    Text {
        checks: "The name of a node in the scene does not match the pattern. Joints count; a node with no name has the empty one.",
        why: WHY,
        configure: r"standard.names.node = '^[^.]+$'",
        fix: "Rename the object in the Outliner with F2.",
    },
);
pub(super) static MESH: Rule = Rule::error(
    "standard/mesh-name",
    Text {
        checks: "The name of a mesh does not match the pattern.",
        why: WHY,
        configure: "standard.names.mesh = '^SM_'",
        fix: "Rename the mesh under Object Data Properties.",
    },
);
pub(super) static MATERIAL: Rule = Rule::error(
    "standard/material-name",
    Text {
        checks: "The name of a material does not match the pattern.",
        why: WHY,
        configure: "standard.names.material = '^M_'",
        fix: "Rename the material under Material Properties.",
    },
);
pub(super) static CLIP: Rule = Rule::error(
    "standard/clip-name",
    Text {
        checks: "The name of an animation does not match the pattern.",
        why: WHY,
        configure: "standard.names.clip = '^[a-z_]+$'",
        fix: "Rename the action in the Action Editor.",
    },
);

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

pub(super) fn check(subject: &Subject, names: &Names, findings: &mut Vec<Finding>) {
    let misnamed = |rule, kind: &str, pattern: &Pattern, name: &str| {
        let message = || format!("the {kind} name \"{name}\" does not match `{}`", pattern.as_str());
        (!pattern.is_match(name))
            .then(|| Finding::new(rule, message()).set_by(&format!("standard.names.{kind}")).about(name))
    };
    let file = subject.case.path.rsplit('/').next().unwrap_or_default();
    findings.extend(names.file.as_ref().and_then(|pattern| misnamed(&FILE, "file", pattern, file)));
    for (rule, kind, list, pattern) in [
        (&NODE, "node", "nodes", &names.node),
        (&MESH, "mesh", "meshes", &names.mesh),
        (&MATERIAL, "material", "materials", &names.material),
        (&CLIP, "clip", "animations", &names.clip),
    ] {
        let Some(pattern) = pattern else { continue };
        for (index, json) in subject.model.json().list(list).iter().enumerate() {
            if list != "nodes" || subject.model.nodes[index].in_scene {
                let finding = misnamed(rule, kind, pattern, json.text("name").unwrap_or_default());
                findings.extend(finding.map(|finding| finding.at_pointer(format!("/{list}/{index}"))));
            }
        }
    }
}
