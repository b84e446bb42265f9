use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::{Kind, Subject};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "widest_hole_m",
    unit: Unit::Metres,
    meaning: "The diameter of the largest circle of rays along Z, on a 5 cm grid, that miss both the host and the layer.",
    why: "It tells who gets through, and what a player believes can.",
    fix: "Run a strand or a web across the hole.",
    example: "\"60 cm\"",
    reported: Reported::WithClearance(Kind::Doorway),
    fix_under: "Remove strands until one hole is wide enough.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let Some((middle, width)) = subject.sight()?.past_layer.widest_hole() else { return Ok(Some(Reading::of(0))) };
    Ok(Some(Reading::from(width).noting(format!("it is at x = {:.2}, y = {:.2}", middle.x, middle.y))))
}
