use super::layout::Layout;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "uv<N>_density_min",
    unit: Unit::PixelsPerMetre,
    meaning: "The lowest texel density of any UV island that has a picture.",
    why: "A surface with too few pixels is blurred beside its neighbours.",
    fix: "Select all in the UV Editor, and run UV > Average Islands Scale. Then resize the picture to suit.",
    example: "{ min = \"256 px/m\" }",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    Ok(Layout::densities(subject, asked.number)?.into_iter().min_by(|a, b| a.value.total_cmp(&b.value)))
}
