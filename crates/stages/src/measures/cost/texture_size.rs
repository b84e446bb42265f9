use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "texture_size",
    unit: Unit::Pixels,
    meaning: "The longest side of any picture that the drawn materials use, in any slot.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Scale the picture down with Image > Resize in the Image Editor, save it, and export again.",
    example: "1024",
    reported: Reported::Always,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let sizes = counts::headers(subject.model, counts::pictures(subject.model, true))?;
    let largest = sizes.into_iter().map(|(picture, header)| (header.width.max(header.height), &picture.label)).max();
    Ok(Some(
        largest
            .map_or(Reading::of(0), |(side, label)| Reading::from(f64::from(side)).noting(format!("that is {label}"))),
    ))
}
