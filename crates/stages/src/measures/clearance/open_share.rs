use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::{Kind, Subject};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "open_share",
    unit: Unit::Share,
    meaning: "Of rays along Z on a 5 cm grid that miss the host, the share that miss the whole layer too.",
    why: "It tells who gets through, and what a player believes can.",
    fix: "Add strands across the opening.",
    example: "{ min = \"30%\", max = \"42%\" }",
    reported: Reported::WithClearance(Kind::Doorway),
    fix_under: "Remove strands from the opening.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let sight = subject.sight()?;
    Ok(Some(Reading::from(sight.past_layer.open_rays().count() as f64 / sight.past_host.max(1) as f64)))
}
