use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "vertices",
    unit: Unit::Count,
    meaning: "Vertices as the GPU sees them: those that near triangles use, split at each UV seam and hard edge, for each instance.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Use fewer hard edges and UV seams, and put the two on the same edges.",
    example: "3000",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(counts::per_node(subject.model, subject.model.near(), |part| part.mesh.positions.len())))
}
