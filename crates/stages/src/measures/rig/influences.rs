use model::Attribute;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "influences",
    unit: Unit::Count,
    meaning: "The most joints that move one drawn vertex.",
    why: "Engines cap it, and animation costs grow with it.",
    fix: "In Weight Paint mode, run Weights > Limit Total and then Normalize All.",
    example: "4",
    fix_under: "Bind the mesh with Object > Parent > With Automatic Weights, and export with Data > Skinning ticked.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut most = 0;
    for primitive in contents::meshes(model).into_values().flat_map(|part| part.primitives.iter()) {
        let sets: Vec<Attribute> =
            (0..).map_while(|set| model.attribute(primitive, &format!("WEIGHTS_{set}"))).collect();
        for vertex in primitive.vertices() {
            let weights = sets.iter().flat_map(|set| set.at(vertex as u32).to_array());
            most = most.max(weights.filter(|&weight| weight > 0.0).count());
        }
    }
    Ok(Some(Reading::of(most)))
}
