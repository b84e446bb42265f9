use std::cmp::Ordering;

use super::density;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_density_max",
    unit: Unit::PixelsPerMetre,
    meaning: "The highest texel density of any UV island that has a texture.",
    why: "Pixels finer than a player can see waste memory.",
    fix: "Select all in the UV Editor, and run UV > Average Islands Scale. Then resize the texture to suit.",
    example: "\"1024 px/m\"",
    fix_under: "Select all in the UV Editor, and run UV > Average Islands Scale. Then use a larger texture, or let it repeat.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    density::extreme(subject, asked.number, Ordering::Greater)
}
