use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_density_max",
    unit: Unit::PixelsPerMetre,
    meaning: "The highest texel density of any UV island that has a picture.",
    why: "Pixels finer than a player can see waste memory.",
    fix: "Select all in the UV Editor, and run UV > Average Islands Scale. Then resize the picture to suit.",
    example: "\"1024 px/m\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Ok(Layout::densities(subject, asked.number)?.into_iter().max_by(|a, b| a.value.total_cmp(&b.value)))
}
