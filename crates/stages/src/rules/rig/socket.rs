//! Nodes that a game attaches things to.

use geometry::Mark;
use model::Model;

use super::Rig;
use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

static SOCKET: Rule = Rule::new(
    "rig/socket",
    Stage::Rig,
    Text {
        checks: "A node that `rig.sockets` names is not in the scene, or has another parent.",
        why: "The game attaches weapons and effects to sockets by name. On the wrong bone, a sword follows the foot.",
        configure: "rig.sockets = { weapon = 'hand.r' }",
        fix: "Add an Empty with that name. In Object properties > Relations, make the armature its Parent, set Parent Type to Bone, and choose the bone.",
    },
);

pub(super) const CHECK: Check<Rig> = Check { rules: &[&SOCKET], run: check, needs: Needs::Model };

fn check(subject: &Subject, options: &Rig, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let model = subject.model;
    for (name, wanted) in &options.sockets {
        let Some(wanted) = wanted else { continue };
        let new = |message: String| Finding::new(&SOCKET, message).set_by_parts(&["rig", "sockets", name]).about(name);
        let wanted_at = named(model, wanted).first().map(|&node| model.nodes[node].position());
        let sockets = named(model, name);
        if sockets.is_empty() {
            let mut finding = new(format!("it has no socket \"{name}\", which belongs on \"{wanted}\""));
            if let Some(position) = wanted_at {
                finding = subject.mark(finding.at(position), || Mark::Expected(vec![[position; 2]]));
            }
            findings.push(finding);
        }
        for socket in sockets {
            let node = &model.nodes[socket];
            let parent = node.parent.and_then(|parent| model.name_of(parent));
            if parent == Some(wanted) {
                continue;
            }
            let is = parent.map_or("nothing".into(), |parent| format!("\"{parent}\""));
            let message = format!("the socket \"{name}\" hangs from {is}, not \"{wanted}\"");
            let parent_at = node.parent.map_or(node.position(), |parent| model.nodes[parent].position());
            let mut finding = new(message).on_node(model, socket).at(node.position());
            finding = subject.mark(finding, || Mark::Edges(vec![[parent_at, node.position()]]));
            if let Some(position) = wanted_at {
                finding = subject.mark(finding, || Mark::Expected(vec![[position, node.position()]]));
            }
            findings.push(finding);
        }
    }
    Ok(())
}

fn named(model: &Model, name: &str) -> Vec<usize> {
    (0..model.nodes.len()).filter(|&node| model.nodes[node].in_scene && model.nodes[node].name == name).collect()
}
