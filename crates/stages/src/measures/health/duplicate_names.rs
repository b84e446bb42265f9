use std::collections::BTreeSet;

use geometry::Mark;
use model::{Json, Role};

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "duplicate_names",
    unit: Unit::Count,
    meaning: "Nodes, materials and clips with the name of an earlier one of their kind. Those with no name do not count.",
    why: "An engine renames one of the two, and a script that looks for the name finds either.",
    fix: "Rename one of them with F2. In Blender, look for a bone that has an object's name, or for data linked from another file.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let node_names = model.nodes.iter().map(|node| match node.role {
        Role::Helper | Role::NotDrawn => "",
        _ => node.name.as_str(),
    });
    let nodes = repeats(node_names);
    let materials = repeats(model.materials.iter().map(|material| material.name.as_str()));
    let clips = repeats(model.json().list("animations").iter().map(|clip| clip.text("name").unwrap_or_default()));

    let mut labels = Vec::new();
    for (kind, repeated) in [("node", &nodes), ("material", &materials), ("clip", &clips)] {
        labels.extend(repeated.iter().map(|(_, name)| format!("{kind} \"{name}\"")));
    }
    let mut reading = faults::names(labels);
    reading.node = nodes.first().map(|&(node, _)| node);
    let nodes: BTreeSet<usize> = nodes.iter().map(|&(node, _)| node).collect();
    let parts = model.drawn().filter(|part| nodes.contains(&part.node));
    Ok(Some(reading.marking(subject, || Mark::Triangles(parts.flat_map(|part| part.mesh.iter()).collect()))))
}

/// Each name that came before, with its index.
fn repeats<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let mut seen = BTreeSet::new();
    names.enumerate().filter(|(_, name)| !name.is_empty() && !seen.insert(*name)).collect()
}
