use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reported, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "triangles",
    unit: Unit::Count,
    meaning: "Drawn triangles at the near LOD. A mesh that is placed three times counts three times.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Dissolve edges that do not shape the outline, or add a Decimate modifier and export with Apply Modifiers.",
    example: "2000",
    reported: Reported::Always,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(counts::per_node(subject.model, subject.model.near(), |part| part.mesh.triangles.len())))
}
