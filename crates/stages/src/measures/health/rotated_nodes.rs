use geometry::{DMat3, DMat4};

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "rotated_nodes",
    unit: Unit::Count,
    meaning: "Nodes that place an unskinned mesh at a rotation, counting their parents'. A mirror is no rotation, nor are the axes of an FBX.",
    why: "The object's own axes are not the model's, so it turns or lies down when a script resets its rotation.",
    fix: "Select all, and run Object > Apply > Rotation. Objects that share a mesh need Object > Relations > Make Single User > Object & Data first.",
    example: "0",
    is_health: true,
    repair: Some(Repair::ApplyRotation),
    take,
    ..Measure::ON_REQUEST
};

/// About 0.06 degrees.
const LEAST_SINE: f64 = 1e-3;

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let rotated = model.near().filter(|part| !part.is_skinned && is_rotated(&model.nodes[part.node].world));
    Ok(Some(faults::nodes(subject, rotated)))
}

fn is_rotated(world: &DMat4) -> bool {
    let axes = DMat3::from_mat4(*world);
    let mut reversed = 0;
    for axis in 0..3 {
        let mut direction = axes.col(axis).normalize_or_zero();
        reversed += usize::from(direction[axis] < 0.0);
        direction[axis] = 0.0;
        if direction.length() > LEAST_SINE {
            return true;
        }
    }
    // One or three reversed axes are a mirror. Two are a half turn.
    reversed == 2
}
