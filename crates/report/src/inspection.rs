//! `pipeline inspect`.

use std::collections::BTreeMap;

use model::{Model, Role};
use project::internal::Inspection;
use stages::measures::unit_of;
use stages::units::counted;

use crate::text::{self, plain, table};

pub fn render(inspection: &Inspection) -> String {
    let report = &inspection.report;
    let bullets = |lines: Vec<String>| lines.iter().map(|line| format!("  - {}\n", plain(line))).collect::<String>();
    let host = report.host.iter().map(|host| format!("its host is {host}"));
    let settings = inspection
        .settings
        .iter()
        .map(|project::internal::Setting { key, value, set_at: place }| vec![plain(key), plain(&format!("{value:.60}")), plain(&place.to_string())]);
    let measures = report.measures.iter().map(|(name, &value)| vec![plain(name), unit_of(name).show(value)]);
    let findings = report
        .findings
        .iter()
        .map(|finding| format!("{} ({}): {}", finding.rule, text::level(finding), text::message(finding)));
    let sections = [
        (
            format!("Class: {}", plain(report.class.as_deref().unwrap_or("none"))),
            bullets(inspection.why.iter().cloned().chain(host).collect()),
        ),
        ("In force".into(), table(&settings.collect::<Vec<_>>(), usize::MAX)),
        ("Measures".into(), table(&measures.collect::<Vec<_>>(), 1)),
        ("Nodes".into(), inspection.model().map(tree).unwrap_or_default()),
        ("Findings".into(), bullets(findings.collect())),
    ];
    let body: String = sections
        .iter()
        .filter(|(_, body)| !body.is_empty())
        .map(|(title, body)| format!("\n{title}\n{body}"))
        .collect();
    format!("{} {}\n{body}", text::status(report.status).to_uppercase(), plain(&report.path))
}

fn tree(model: &Model) -> String {
    let mut triangles: BTreeMap<usize, usize> = BTreeMap::new();
    model.parts.iter().for_each(|part| *triangles.entry(part.node).or_default() += part.mesh.triangles.len());
    let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for (index, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.in_scene).rev() {
        children.entry(node.parent.filter(|&parent| model.nodes[parent].in_scene)).or_default().push(index);
    }
    let (mut rows, mut stack) = (Vec::new(), children.remove(&None).unwrap_or_default());
    while let Some(index) = stack.pop() {
        let node = &model.nodes[index];
        let name = if node.name.is_empty() { format!("(node {index})") } else { plain(&format!("{:.80}", node.name)) };
        let role = match node.role {
            _ if !triangles.contains_key(&index) => "",
            Role::Drawn => "drawn",
            Role::Solid => "solid",
            Role::DrawnAndSolid => "drawn and solid",
            Role::NotDrawn => "not drawn",
            Role::Helper => "helper",
        };
        let level = node.level.map(|level| format!("level {level}")).unwrap_or_default();
        let count = triangles.get(&index).map(|&count| counted(count, "triangle")).unwrap_or_default();
        rows.push(vec![format!("{}- {name}", "  ".repeat(node.depth.min(30) - 1)), role.into(), level, count]);
        stack.extend(children.remove(&Some(index)).unwrap_or_default());
    }
    table(&rows, 3)
}
