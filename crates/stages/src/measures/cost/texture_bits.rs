use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "texture_bits",
    unit: Unit::Bits,
    meaning: "The most bits in a channel of any texture that the drawn materials use.",
    why: "A 16-bit texture doubles the download, and most engines cut it to 8 bits.",
    fix: "In the Image Editor, use Image > Save As with Color Depth set to 8, and export again.",
    example: "8",
    applies_to_images: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let headers = contents::headers(model, contents::pictures(model, true))?;
    let Some((texture, header)) = headers.into_iter().max_by_key(|(_, header)| header.channel_bits) else {
        return Ok(Some(Reading::of(0)));
    };
    Ok(Some(Reading::from(f64::from(header.channel_bits)).noting(format!("that is {}", texture.label))))
}
