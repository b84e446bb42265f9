use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Reported, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "texture_size",
    unit: Unit::Pixels,
    meaning: "The longest side of any texture that the drawn materials use, in any slot.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Scale the texture down with Image > Resize in the Image Editor, save it, and export again.",
    example: "1024",
    reported: Reported::Always,
    repair: Some(Repair::TextureSize),
    applies_to_images: true,
    fix_under: "Use a larger texture. If it is 0, the texture was lost on export: plug an Image Texture node into the Principled BSDF.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let headers = contents::headers(subject.model, contents::pictures(subject.model, true))?;
    let sides = headers.into_iter().map(|(texture, header)| (header.width.max(header.height), &texture.label));
    let Some((side, label)) = sides.max() else { return Ok(Some(Reading::of(0))) };
    Ok(Some(Reading::from(f64::from(side)).noting(format!("that is {label}"))))
}
