use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::{Kind, Subject};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "gap_m",
    unit: Unit::Metres,
    meaning: "Seen along Z, the widest stretch of X within the host's width that the band leaves free.",
    why: "It tells who gets through, and what a player believes can.",
    fix: "Change how far the layer grows in from the jambs at body height.",
    example: "{ min = 1.2 }",
    reported: Reported::WithClearance(Kind::Doorway),
    game_values: &["step", "tallest"],
    fix_under: "Cut back what grows in from the jambs at body height, or mark it as soft.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::from(subject.walkway()?.width(Kind::Doorway))))
}
