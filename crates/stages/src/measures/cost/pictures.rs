use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "pictures",
    unit: Unit::Count,
    meaning: "Distinct pictures that the drawn materials use. A fallback for another encoding does not count.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Pack occlusion, roughness and metal into one picture, and share pictures between materials.",
    example: "3",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(counts::pictures(subject.model, false).len())))
}
