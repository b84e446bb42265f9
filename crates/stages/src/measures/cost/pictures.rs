use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "pictures",
    unit: Unit::Count,
    meaning: "Distinct textures that the drawn materials use. A fallback for another encoding does not count.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Pack occlusion, roughness and metal into one texture, and share textures between materials.",
    example: "3",
    fix_under: "Plug an Image Texture node into the Principled BSDF. The exporter drops a texture that is missing, or wired through nodes that it cannot follow.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(contents::pictures(subject.model, false).len())))
}
