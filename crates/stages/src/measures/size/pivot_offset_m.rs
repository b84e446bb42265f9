use geometry::{DVec3, Mark};
use model::{Model, Part};

use crate::core::node_label;
use crate::core::units::{Unit, place};
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "pivot_offset_m",
    unit: Unit::Metres,
    meaning: "The furthest that the pivot of an unskinned mesh's node lies outside that mesh's own bounds.",
    why: "The object swings wide when it is turned, and its handle in the editor is somewhere else.",
    fix: "Select the object, and run Object > Set Origin > Origin to Geometry with Center set to Bounds Center.",
    example: "\"10 cm\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut furthest = Reading::of(0);
    for part in model.near().filter(|part| !part.is_skinned) {
        let Some(pivot) = pivot(model, part) else { continue };
        let bounds = part.mesh.bounds();
        let nearest = pivot.clamp(bounds.min, bounds.max);
        if pivot.distance(nearest) > furthest.value {
            furthest = Reading::from(pivot.distance(nearest))
                .noting(format!("the pivot of {} is at {}", node_label(model, part.node), place(pivot)))
                .on_node(part.node)
                .at(pivot)
                .marking(subject, || Mark::Span(pivot, nearest));
        }
    }
    Ok(Some(furthest))
}

/// Quantization moves a mesh's node. A packer that keeps the artist's node puts the mesh on an unnamed child of it.
fn pivot(model: &Model, part: &Part) -> Option<DVec3> {
    if !model.is_quantized(part) {
        return Some(part.transform.w_axis.truncate());
    }
    let node = &model.nodes[part.node];
    if !node.name.is_empty() || part.instance.is_some() {
        return None;
    }
    Some(model.nodes[node.parent?].world.w_axis.truncate())
}
