use geometry::Mark;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "max_y_m",
    unit: Unit::Metres,
    meaning: "The height of the highest vertex.",
    why: "What stands too high goes through the ceiling, or through the tile above.",
    fix: "Lower or shorten the model, then run Object > Apply > All Transforms.",
    example: "\"2.4 m\"",
    fix_under: "Raise the model or make it taller, then run Object > Apply > All Transforms.",
    may_be_negative: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let vertices = subject.model.near().flat_map(|part| &part.mesh.positions);
    let Some(&top) = vertices.max_by(|a, b| a.y.total_cmp(&b.y)) else { return Ok(Some(Reading::of(0))) };
    Ok(Some(Reading::from(top.y).marking(subject, || Mark::Span(top.with_y(0.0), top))))
}
