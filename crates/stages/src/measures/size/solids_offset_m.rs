use geometry::{Bounds, DVec3, Mark};

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "solids_offset_m",
    unit: Unit::Metres,
    meaning: "The greatest difference, on any of the six sides, between the bounds of the colliders and those of what is drawn. A model with no collider has no value.",
    why: "Players walk into thin air, or sink into the model.",
    fix: "Move or scale the collider until it fits the model. If the model was moved and its collider was not, parent the collider to it.",
    example: "\"5 cm\"",
    take,
    ..Measure::ON_REQUEST
};

/// By axis, the lower side first.
const SIDES: [[&str; 2]; 3] = [["-X side", "+X side"], ["bottom", "top"], ["back", "front"]];

fn take(subject: &Subject, _: &Asked) -> Taken {
    let colliders = Bounds::around(subject.model.solids().map(|part| part.mesh.bounds()));
    let drawn = subject.bounds();
    if colliders.is_empty() || drawn.is_empty() {
        return Ok(None);
    }
    let mut greatest = Reading::of(0);
    for (axis, [lower, upper]) in SIDES.into_iter().enumerate() {
        for (side, outward, drawn_at, collider_at) in
            [(lower, -1.0, drawn.min[axis], colliders.min[axis]), (upper, 1.0, drawn.max[axis], colliders.max[axis])]
        {
            let beyond = (collider_at - drawn_at) * outward;
            if beyond.abs() > greatest.value {
                let verb = if beyond > 0.0 { "stands out past" } else { "stops short of" };
                let on_axis = |at: f64| drawn.center() + DVec3::AXES[axis] * (at - drawn.center()[axis]);
                greatest = Reading::from(beyond.abs())
                    .noting(format!("the collider {verb} the model's {side}"))
                    .marking(subject, || Mark::Span(on_axis(drawn_at), on_axis(collider_at)));
            }
        }
    }
    Ok(Some(greatest.marking(subject, || Mark::Edges(colliders.edges()))))
}
