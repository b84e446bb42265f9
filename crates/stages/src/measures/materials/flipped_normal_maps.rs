use super::normal_maps;
use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "flipped_normal_maps",
    unit: Unit::Count,
    meaning: "Normal maps whose slopes show green pointing down, as DirectX has it. One that could be either does not count, nor does a bad one.",
    why: "glTF has green pointing up, so bumps are lit from above on one axis and from below on the other.",
    fix: "Export the texture for OpenGL from the tool that baked it. Or, in the Image Editor, run Image > Invert > Invert Green Channel, save it, and export again.",
    example: "0",
    is_health: true,
    repair: Some(Repair::FlipNormalMap),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    normal_maps::count(subject, |map| map.is_flipped())
}
