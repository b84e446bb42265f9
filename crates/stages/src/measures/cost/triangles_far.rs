use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reported, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "triangles_far",
    unit: Unit::Count,
    meaning: "Drawn triangles at the far LOD. With no LOD above 0, the same as `triangles`.",
    why: "Each one costs time in every frame that shows the model.",
    fix: "Add or reduce a far LOD: duplicate the object, end the two names in _near and _far, and decimate the copy.",
    example: "800",
    reported: Reported::Always,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(counts::per_node(subject.model, subject.model.far(), |part| part.mesh.triangles.len())))
}
