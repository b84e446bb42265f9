use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::{Kind, Subject};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "corridor_m",
    unit: Unit::Metres,
    meaning: "The game's `square` less twice `way_m`, and at least 0.",
    why: "It tells who gets through, and what a player believes can.",
    fix: "Change how far the layer stands out at body height.",
    example: "{ min = \"bodies.party\" }",
    reported: Reported::WithClearance(Kind::Wall),
    game_values: &["step", "tallest", "square"],
    fix_under: "Flatten what stands out at body height, or mark it as soft.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::from(subject.walkway()?.width(Kind::Wall))))
}
