use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "height_m",
    unit: Unit::Metres,
    meaning: "The extent of the vertices along Y, which is Blender's Z.",
    why: "Levels are laid out for models of a known size.",
    fix: "Scale the model to size, then run Object > Apply > Scale. A hundred times too large means centimetres.",
    example: "\"4 m\"",
    reported: Reported::Always,
    fix_under: "Scale the model to size, then run Object > Apply > Scale. If it is a hundred times too small, check the Unit Scale of the scene and the scale in the exporter.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::from(subject.bounds().size().y)))
}
