//! What a model must have.

use model::{FileFormat, Json, Names};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use super::named::Named;
use crate::core::{Comparison, Finding, Rule, Skipped, Stage, Text, node_label};
use crate::rules::check::{Check, Needs};
use crate::subject::{Subject, contents};

const NO_EXTRAS: &str =
    "Add it under Object Properties > Custom Properties, and export as glTF with Include > Data > Custom Properties.";

static NODE: Rule = Rule::new(
    "standard/missing-node",
    Stage::Standard,
    Text {
        checks: "The scene has no node with a required name, such as a socket's.",
        why: "The game attaches things to it by name.",
        configure: "standard.require.nodes = [\"socket_hand\"]",
        fix: "Add an Empty with exactly that name, parent it to the model, and include it in the export.",
    },
);

static CLIP: Rule = Rule::new(
    "standard/missing-clip",
    Stage::Standard,
    Text {
        checks: "The file has no animation with a required name.",
        why: "The game plays it by name.",
        configure: "standard.require.clips = [\"idle\", \"walk\"]",
        fix: "Name the action exactly so, and stash it or push it down to the NLA so that it is exported.",
    },
)
.with_fixes(&[(FileFormat::Fbx, "Name the action exactly so, push it down to the NLA, and export with Animation > NLA Strips and without All Actions.")]);

static ATTRIBUTE: Rule = Rule::new(
    "standard/missing-attribute",
    Stage::Standard,
    Text {
        checks: "A drawn primitive lacks a required vertex attribute.",
        why: "The game's shaders or its light baker read it.",
        configure: "standard.require.attributes = [\"NORMAL\", \"TEXCOORD_1\"]",
        fix: "Add the UV map or colour attribute to the mesh, and tick it under Data > Mesh in the exporter. For a colour that no material reads, set Use Vertex Color to Active.",
    },
)
.with_fixes(&[
(FileFormat::Fbx, "Add the UV map or colour attribute to the mesh. For tangents, tick Geometry > Tangent Space in the exporter."),
(FileFormat::Obj, "Tick it under Geometry in the exporter. An OBJ holds one UV set and no tangents: for more, export as glTF."),
]);

static EXTRAS: Rule = Rule::new(
    "standard/missing-extras",
    Stage::Standard,
    Text {
        checks: "No `extras` of the asset, the scene or a node has a required key.",
        why: "The game reads its data from there.",
        configure: "standard.require.extras = [\"surface\"]",
        fix: "Add it under Object Properties > Custom Properties, and export with Include > Data > Custom Properties.",
    },
)
.with_fixes(&[(FileFormat::Fbx, NO_EXTRAS), (FileFormat::Obj, NO_EXTRAS)]);

pub(super) const CHECK: Check<Standard> =
    Check { rules: &[&NODE, &CLIP, &ATTRIBUTE, &EXTRAS], run: check, needs: Needs::Model };

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Require {
    /// Exact names of nodes.
    nodes: Vec<String>,
    /// Exact names of animations.
    clips: Vec<String>,
    /// Attributes that each drawn primitive must have.
    pub(super) attributes: Vec<String>,
    /// Keys that some `extras` must have.
    extras: Vec<String>,
}

impl Require {
    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { nodes, clips, attributes, extras } = self;
        comparison.requirements("nodes", nodes, &new.nodes);
        comparison.requirements("clips", clips, &new.clips);
        comparison.requirements("attributes", attributes, &new.attributes);
        comparison.requirements("extras", extras, &new.extras);
    }
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let (model, require) = (subject.model, &options.require);
    let nodes = Named::Node.names(model).map(|name| name.text);
    let clips = Named::Clip.names(model).map(|name| name.text);
    let extras = contents::extras(model).flat_map(Json::entries).map(|(key, _)| key);
    findings.extend(missing(&NODE, "node", "nodes", &require.nodes, nodes));
    findings.extend(missing(&CLIP, "clip", "clips", &require.clips, clips));
    findings.extend(missing(&EXTRAS, "extras key", "extras", &require.extras, extras));

    for name in &require.attributes {
        for part in contents::meshes(model).into_values() {
            if part.primitives.iter().any(|primitive| primitive.accessor(name).is_none()) {
                let finding = Finding::new(&ATTRIBUTE, format!("{} has no {name}", node_label(model, part.node)));
                findings.push(finding.set_by("standard.require.attributes").about(name).on_node(model, part.node));
            }
        }
    }
    Ok(())
}

fn missing<'a>(
    rule: &Rule,
    kind: &str,
    key: &str,
    required: &[String],
    present: impl Iterator<Item = &'a str>,
) -> Vec<Finding> {
    if required.is_empty() {
        return Vec::new();
    }
    let present: Vec<&str> = present.collect();
    let mut findings = Vec::new();
    for name in required.iter().filter(|name| !present.contains(&name.as_str())) {
        let mut message = format!("there is no {kind} \"{name}\"");
        if let Some(alike) = present.iter().find(|other| Names::stem(other.trim()).eq_ignore_ascii_case(name)) {
            message += &format!(", but there is \"{alike}\"");
        }
        findings.push(Finding::new(rule, message).set_by(&format!("standard.require.{key}")).about(name));
    }
    findings
}
