use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "texture_bytes",
    unit: Unit::Bytes,
    meaning: "GPU memory for the pictures that drawn materials use, with their mipmaps, at 32 bits a pixel, or 4 or 8 for KTX2 and DDS.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Scale the pictures down, or compress them to KTX2.",
    example: "\"8 MB\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let with_mipmaps = |width: u32, height: u32| {
        let side = |side: u32, level: u32| f64::from((side >> level).max(1));
        (0..=width.max(height).ilog2()).map(|level| side(width, level) * side(height, level)).sum::<f64>()
    };
    let sizes = counts::headers(subject.model, counts::pictures(subject.model, false))?;
    let bits: f64 =
        sizes.iter().map(|(_, header)| with_mipmaps(header.width, header.height) * f64::from(header.gpu_bits)).sum();
    Ok(Some(Reading::from((bits / 8.0).ceil())))
}
