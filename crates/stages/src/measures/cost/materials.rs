use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "materials",
    unit: Unit::Count,
    meaning: "Distinct materials on drawn geometry, at any LOD. Having none counts as one.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Pack the textures into one atlas, and give every face the same material.",
    example: "1",
    reported: Reported::Always,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(subject.model.drawn_materials().len())))
}
