use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "pieces",
    unit: Unit::Count,
    meaning: "Sets of near triangles that are joined through shared positions, in each placed mesh.",
    why: "Loose parts cost vertices, and each is a chance for one to float.",
    fix: "Join the parts that belong together, and run Mesh > Clean Up > Merge by Distance.",
    example: "40",
    reported: Reported::WithFloating,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(subject.prepared.assembly().pieces().len())))
}
