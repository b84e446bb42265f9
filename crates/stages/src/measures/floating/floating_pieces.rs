use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "floating_pieces",
    unit: Unit::Count,
    meaning: "Pieces that float and are not ignored.",
    why: "A piece that hangs in the air shows from most angles.",
    fix: "Move each piece until it sinks into what should hold it, or delete it.",
    example: "0",
    reported: Reported::WithFloating,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(subject.hold()?.floating.len())))
}
