use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "file_bytes",
    unit: Unit::Bytes,
    meaning: "The size of the model's file, with the buffers and textures that it names.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Scale down or recompress its textures, which are most of most files.",
    example: "\"2 MB\"",
    applies_to_images: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::from(subject.prepared.file_bytes as f64)))
}
