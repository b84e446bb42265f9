//! `pipeline inspect`.

use std::collections::BTreeMap;

use model::{Model, Role};
use project::ModelReport;
use project::internal::Inspection;
use stages::clips::ClipFigures;
use stages::measures::unit_of;
use stages::units::{Unit, counted, number};

use crate::text::{self, ALL_LEFT, Level, bullets, plain, shortened, table};

const WIDEST_VALUE: usize = 60;
const WIDEST_CLIP: usize = 32;
const WIDEST_NAME: usize = 80;
/// A tree is not indented further than this.
const DEEPEST_INDENT: usize = 30;

pub fn render(inspection: &Inspection) -> String {
    let report = &inspection.report;
    let model = inspection.model();
    let sections = [
        (format!("Class: {}", plain(report.class.as_deref().unwrap_or("none"))), class(inspection)),
        ("In force".into(), settings(inspection)),
        ("Measures".into(), measures(report)),
        ("Nodes".into(), model.map(nodes).unwrap_or_default()),
        ("Joints".into(), model.map(joints).unwrap_or_default()),
        ("Clips, with what each key of a group would measure".into(), clips(&inspection.clips)),
        ("Findings".into(), findings(report)),
    ];
    let mut out = format!("{} {}\n", text::status(report.status).to_uppercase(), plain(&report.path));
    for (title, body) in sections {
        if !body.is_empty() {
            out += &format!("\n{title}\n{body}");
        }
    }
    out
}

fn class(inspection: &Inspection) -> String {
    let mut lines: Vec<String> = inspection.why.iter().map(|line| plain(line)).collect();
    if let Some(host) = &inspection.report.host {
        lines.push(format!("its host is {}", plain(host)));
    }
    bullets(&lines)
}

fn settings(inspection: &Inspection) -> String {
    let mut rows = Vec::new();
    for setting in &inspection.settings {
        let value = shortened(&plain(&setting.value), WIDEST_VALUE);
        rows.push(vec![plain(&setting.key), value, plain(&setting.set_at.to_string())]);
    }
    table(&rows, ALL_LEFT)
}

fn measures(report: &ModelReport) -> String {
    let rows: Vec<_> =
        report.measures.iter().map(|(name, &value)| vec![plain(name), unit_of(name).show(value)]).collect();
    table(&rows, 1)
}

fn clips(clips: &[ClipFigures]) -> String {
    if clips.is_empty() {
        return String::new();
    }
    let keys = clips.iter().find_map(|clip| clip.figures.as_ref().ok()).into_iter().flatten().map(|figure| figure.key);
    let mut rows = vec![["clip", "length"].into_iter().chain(keys).map(String::from).collect::<Vec<_>>()];
    let mut unplayed = Vec::new();
    for clip in clips {
        let mut row = vec![shortened(&plain(&clip.name), WIDEST_CLIP), Unit::Seconds.show(clip.length_s)];
        match &clip.figures {
            // To the millimetre, or the table is twice as wide.
            Ok(figures) => row.extend(figures.iter().map(|figure| number(figure.value, 3))),
            Err(cause) => unplayed.push(plain(cause)),
        }
        rows.push(row);
    }
    [table(&rows, 1), bullets(&unplayed)].concat()
}

fn findings(report: &ModelReport) -> String {
    let mut lines = Vec::new();
    for finding in text::grouped(&report.findings) {
        lines.push(format!("{} ({}): {}", plain(&finding.rule), Level::of(&finding).name(), text::message(&finding)));
    }
    bullets(&lines)
}

/// The nodes of the scene that are not joints. What hangs from a joint names it.
fn nodes(model: &Model) -> String {
    let mut triangles: BTreeMap<usize, usize> = BTreeMap::new();
    for part in &model.parts {
        *triangles.entry(part.node).or_default() += part.mesh.triangles.len();
    }
    let is_listed =
        |index: usize| model.nodes[index].in_scene && (!model.nodes[index].is_joint || triangles.contains_key(&index));
    let members = (0..model.nodes.len()).filter(|&index| is_listed(index));
    let mut rows = Vec::new();
    for (index, mut label) in
        tree(model, members, |index| model.nodes[index].parent.filter(|&parent| is_listed(parent)))
    {
        let node = &model.nodes[index];
        if let Some(joint) = node.parent.filter(|&parent| model.nodes[parent].is_joint) {
            label += &format!(", on {}", name(model, joint));
        }
        let lod = node.level.map(|level| format!("LOD {level}")).unwrap_or_default();
        rows.push(match triangles.get(&index) {
            Some(&count) => vec![label, role(node.role).into(), lod, counted(count, "triangle")],
            None => vec![label, String::new(), lod],
        });
    }
    table(&rows, 3)
}

fn joints(model: &Model) -> String {
    let members = (0..model.nodes.len()).filter(|&index| model.nodes[index].is_joint);
    let rows: Vec<_> =
        tree(model, members, |index| model.joint_parent(index)).into_iter().map(|(_, label)| vec![label]).collect();
    table(&rows, ALL_LEFT)
}

/// Each node with its indented name, and its children under it.
fn tree(
    model: &Model,
    members: impl DoubleEndedIterator<Item = usize>,
    parent_of: impl Fn(usize) -> Option<usize>,
) -> Vec<(usize, String)> {
    // In reverse, since they are taken from the end of a stack.
    let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for index in members.rev() {
        children.entry(parent_of(index)).or_default().push(index);
    }
    let mut lines = Vec::new();
    let mut stack: Vec<(usize, usize)> = children.remove(&None).into_iter().flatten().map(|root| (root, 0)).collect();
    while let Some((index, depth)) = stack.pop() {
        lines.push((index, format!("{}- {}", "  ".repeat(depth.min(DEEPEST_INDENT)), name(model, index))));
        stack.extend(children.remove(&Some(index)).into_iter().flatten().map(|child| (child, depth + 1)));
    }
    lines
}

fn name(model: &Model, node: usize) -> String {
    let name = &model.nodes[node].name;
    if name.is_empty() { format!("(node {node})") } else { shortened(&plain(name), WIDEST_NAME) }
}

fn role(role: Role) -> &'static str {
    match role {
        Role::Drawn => "drawn",
        Role::Solid => "collider",
        Role::DrawnAndSolid => "drawn, and a collider",
        Role::Helper => "bone shape",
        Role::NotDrawn => "not drawn",
    }
}
