use super::normal_maps;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "bad_normal_maps",
    unit: Unit::Count,
    meaning: "Textures in a normal slot whose texels, where they are used, are mostly not unit vectors that face out: a grey bump map, or a colour texture.",
    why: "The engine reads the colours as directions, and lights the surface in blotches or from one side.",
    fix: "Plug the real normal map into the Normal Map node. For a bump map, wire it through a Bump node, bake it in Cycles under Render Properties > Bake with Bake Type set to Normal, and use the result.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    normal_maps::count(subject, |map| map.is_bad())
}
