use std::collections::BTreeSet;

use geometry::Mark;
use model::{Json, Model};
use serde_json::Value;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "unplaced_triangles",
    unit: Unit::Count,
    meaning: "Triangles of meshes that nothing in the default scene places: another scene's, or no scene's.",
    why: "They are downloaded and never drawn, and some importers add them to the model.",
    fix: "Delete the other scenes, or export with Include > Limit to > Active Scene.",
    example: "0",
    is_health: true,
    repair: Some(Repair::OtherScenes),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let placed: BTreeSet<usize> =
        model.nodes.iter().filter(|node| node.in_scene).filter_map(|node| node.mesh).collect();
    let mut reading = Reading::of(0);
    let mut unplaced = BTreeSet::new();
    for (index, mesh) in model.json().list("meshes").iter().enumerate() {
        if placed.contains(&index) {
            continue;
        }
        let count: f64 = mesh.list("primitives").iter().map(|primitive| triangles(model, primitive) as f64).sum();
        if count > 0.0 {
            unplaced.insert(index);
            reading.value += count;
        }
    }
    let Some(&first) = unplaced.first() else { return Ok(Some(reading)) };
    let owner = model.nodes.iter().position(|node| node.mesh == Some(first));
    let name = owner.and_then(|node| model.name_of(node)).or(model.json()["meshes"][first].text("name"));
    let label = name.map_or(format!("mesh {first}"), |name| format!("\"{name}\""));
    reading.node = owner;
    Ok(Some(reading.noting(format!("the first is in {label}")).marking(subject, || mark(model, unplaced))))
}

fn triangles(model: &Model, primitive: &Value) -> usize {
    const LIST: usize = 4;
    const STRIP: usize = 5;
    const FAN: usize = 6;
    let Some(positions) = primitive["attributes"].whole("POSITION") else { return 0 };
    let corners =
        model.json()["accessors"][primitive.whole("indices").unwrap_or(positions)].whole("count").unwrap_or(0);
    match primitive.whole("mode").unwrap_or(LIST) {
        LIST => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    }
}

/// Each mesh once, where its first node would put it.
fn mark(model: &Model, mut unplaced: BTreeSet<usize>) -> Mark {
    let mut triangles = Vec::new();
    for node in &model.nodes {
        if let Some(index) = node.mesh
            && unplaced.remove(&index)
            && let Some(mesh) = model.stored_mesh(index)
        {
            triangles.extend(mesh.transformed(&node.world).iter());
        }
    }
    for mesh in unplaced.into_iter().filter_map(|index| model.stored_mesh(index)) {
        triangles.extend(mesh.iter());
    }
    Mark::Triangles(triangles)
}
