use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "texture_bytes",
    unit: Unit::Bytes,
    meaning: "GPU memory for the textures that drawn materials use, with their mipmaps: 32 bits a pixel, or what the format of a KTX2 or DDS takes.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Scale the textures down, or compress them to KTX2.",
    example: "\"8 MB\"",
    applies_to_images: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let mut bits = 0.0;
    for (_, header) in contents::headers(subject.model, contents::pictures(subject.model, false))? {
        for mipmap in 0..=header.width.max(header.height).ilog2() {
            let [width, height] = [header.width, header.height].map(|side| f64::from((side >> mipmap).max(1)));
            bits += width * height * header.gpu_bits;
        }
    }
    Ok(Some(Reading::from(f64::ceil(bits / 8.0))))
}
