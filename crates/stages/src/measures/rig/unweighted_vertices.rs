use geometry::{Mark, position_bits};
use model::{Influence, Model};

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "unweighted_vertices",
    unit: Unit::Count,
    meaning: "Distinct positions in skinned meshes that have no weight, or have all of it on `neutral_bone`, where Blender's exporter puts such vertices.",
    why: "They stay behind when the character moves, and pull the skin into spikes.",
    fix: "Paint their weights in Weight Paint mode, or assign them to a bone's vertex group. To find them, in Edit Mode select all and run Mesh > Weights > Clean with Subset set to All Groups, then deselect all and run Select > Select All by Trait > Ungrouped Vertices.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut positions = foldhash::HashSet::default();
    let mut first = None;
    let mut faces = Vec::new();
    for part in model.near() {
        let Some(influences) = model.influences(part) else { continue };
        let is_unweighted = |vertex: u32| influences.of(vertex).iter().all(|influence| is_neutral(model, influence));
        for (vertex, &position) in (0..).zip(&part.mesh.positions) {
            if is_unweighted(vertex) {
                positions.insert(position_bits(position));
                first.get_or_insert((part, position));
            }
        }
        for (index, corners) in part.mesh.triangles.iter().enumerate() {
            if subject.wants_marks && corners.iter().any(|&corner| is_unweighted(corner)) {
                faces.push(part.mesh.triangle(index));
            }
        }
    }
    let Some((part, position)) = first else { return Ok(Some(Reading::of(0))) };
    let reading = faults::located(subject, positions.len(), part, position);
    Ok(Some(reading.marking(subject, || Mark::Triangles(faces))))
}

fn is_neutral(model: &Model, influence: &Influence) -> bool {
    // A model that was imported and exported again also has `neutral_bone.001`.
    model.nodes[influence.node].name.split('.').next() == Some("neutral_bone")
}
