use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "influences",
    unit: Unit::Count,
    meaning: "The most joints that move one drawn vertex.",
    why: "Engines cap it, and animation costs grow with it.",
    fix: "In Weight Paint mode, run Weights > Limit Total and then Normalize All.",
    example: "4",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let primitives = counts::meshes(model).into_values().flat_map(|part| part.primitives.iter());
    let most = primitives.flat_map(|primitive| {
        let sets: Vec<_> = (0..).map_while(|set| model.attribute(primitive, &format!("WEIGHTS_{set}"))).collect();
        let influences = move |vertex| {
            sets.iter().flat_map(|set| set.at(vertex as u32).to_array()).filter(|&weight| weight > 0.0).count()
        };
        primitive.vertices().map(influences)
    });
    Ok(Some(Reading::of(most.max().unwrap_or(0))))
}
