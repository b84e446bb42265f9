use model::Json;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::finding::node_label;
use crate::measures::counts;
use crate::registry::Text;
use crate::subject::Subject;
use crate::{Finding, Rule};

pub(super) static NODE: Rule = Rule::error(
    "standard/missing-node",
    Text {
        checks: "The scene has no node with a required name, such as a socket's.",
        why: "The game attaches things to it by name.",
        configure: "standard.require.nodes = [\"socket_hand\"]",
        fix: "Add an Empty with exactly that name, parent it to the model, and include it in the export.",
    },
);
pub(super) static CLIP: Rule = Rule::error(
    "standard/missing-clip",
    Text {
        checks: "The file has no animation with a required name.",
        why: "The game plays it by name.",
        configure: "standard.require.clips = [\"idle\", \"walk\"]",
        fix: "Name the action exactly so, and stash it or push it down to the NLA so that it is exported.",
    },
);
pub(super) static ATTRIBUTE: Rule = Rule::error(
    "standard/missing-attribute",
    Text {
        checks: "A drawn primitive lacks a required vertex attribute.",
        why: "The game's shaders or its light baker read it.",
        configure: "standard.require.attributes = [\"NORMAL\", \"TEXCOORD_1\"]",
        fix: "Add the UV map or colour attribute to the mesh, and tick it under Data > Mesh in the exporter.",
    },
);
pub(super) static EXTRAS: Rule = Rule::error(
    "standard/missing-extras",
    Text {
        checks: "No `extras` of the asset, the scene or a node has a required key.",
        why: "The game reads its data from there.",
        configure: "standard.require.extras = [\"surface\"]",
        fix: "Add it under Object Properties > Custom Properties, and export with Include > Custom Properties.",
    },
);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Require {
    /// Exact names of nodes.
    nodes: Vec<String>,
    /// Exact names of animations.
    clips: Vec<String>,
    /// Attributes that each drawn primitive must have.
    pub(crate) attributes: Vec<String>,
    /// Keys that some `extras` must have.
    extras: Vec<String>,
}

pub(super) fn check(subject: &Subject, require: &Require, findings: &mut Vec<Finding>) {
    let model = subject.model;
    let nodes = model.nodes.iter().filter(|node| node.in_scene).map(|node| node.name.as_str());
    let clips = model.json().list("animations").iter().filter_map(|clip| clip.text("name"));
    let extras = counts::extras(model).flat_map(Json::entries).map(|(key, _)| key);
    for (rule, key, kind, required, present) in [
        (&NODE, "nodes", "node", &require.nodes, nodes.collect::<Vec<_>>()),
        (&CLIP, "clips", "clip", &require.clips, clips.collect()),
        (&EXTRAS, "extras", "extras key", &require.extras, extras.collect()),
    ] {
        for name in required.iter().filter(|name| !present.contains(&name.as_str())) {
            let alike = present.iter().find(|other| model::Names::stem(other.trim()).eq_ignore_ascii_case(name));
            let hint = alike.map(|other| format!(", but there is \"{other}\"")).unwrap_or_default();
            findings.push(
                Finding::new(rule, format!("there is no {kind} \"{name}\"{hint}"))
                    .set_by(&format!("standard.require.{key}"))
                    .about(name),
            );
        }
    }
    for name in &require.attributes {
        for part in counts::meshes(model)
            .into_values()
            .filter(|part| part.primitives.iter().any(|one| one.accessor(name).is_none()))
        {
            let finding = Finding::new(&ATTRIBUTE, format!("{} has no {name}", node_label(model, part.node)));
            findings.push(finding.set_by("standard.require.attributes").about(name).on_node(model, part.node));
        }
    }
}
