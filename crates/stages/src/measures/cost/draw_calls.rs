use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "draw_calls",
    unit: Unit::Count,
    meaning: "Triangle primitives for each placed near mesh. A GPU-instanced node counts once.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Join the objects with Ctrl+J, and give them one material.",
    example: "2",
    reported: Reported::Always,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let once = subject.model.near().filter(|part| part.instance.is_none_or(|instance| instance == 0));
    Ok(Some(Reading::of(once.map(|part| part.primitives.len()).sum())))
}
