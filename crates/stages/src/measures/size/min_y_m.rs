use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "min_y_m",
    unit: Unit::Metres,
    meaning: "The height of the lowest vertex.",
    why: "Levels are laid out for models of a known size.",
    fix: "Lower the model, then run Object > Apply > Location.",
    example: "{ min = -0.1, max = 0 }",
    reported: Reported::Always,
    may_be_negative: true,
    fix_under: "Raise the model, then run Object > Apply > Location.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let bounds = subject.bounds();
    Ok(Some(Reading::from(if bounds.is_empty() { 0.0 } else { bounds.min.y })))
}
