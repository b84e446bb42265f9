use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::{Kind, Subject};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "way_m",
    unit: Unit::Metres,
    meaning: "The farthest along +Z that the band stands: the host and all of the layer that is not soft, from `step` to `tallest` in height.",
    why: "It tells who gets through, and what a player believes can.",
    fix: "Flatten what stands out at body height, or mark it as soft.",
    example: "\"75 cm\"",
    reported: Reported::WithClearance(Kind::Wall),
    game_values: &["step", "tallest"],
    may_be_negative: true,
    fix_under: "Make the layer stand further out at body height.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::from(subject.walkway()?.band.way())))
}
