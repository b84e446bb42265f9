use geometry::sight;

use crate::core::units::Unit;
use crate::measures::scenery::Scenery;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "hidden_triangles",
    unit: Unit::Count,
    meaning: "Triangles that no line of sight from outside reaches, on either side. The host hides too. What is blended, masked or transmissive hides nothing, nor does the culled back of a face. Lines of sight are sampled, so a face that shows only through a narrow crack may be counted.",
    why: "They cost time in every frame and space in the lightmap, and nobody sees them.",
    fix: "In Edit Mode with X-Ray on (Alt+Z), select the faces that the preview marks and run Mesh > Delete > Faces. Keep those that a clip uncovers.",
    example: "200",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let scenery = Scenery::of(subject)?;
    let occluders = scenery.occluders();
    let own = scenery.without_host();
    let hidden = sight::hidden_triangles(&own.mesh, &occluders);
    let sources = hidden.into_iter().map(|index| own.source(index));
    Ok(Some(faults::triangles(subject, sources.map(|source| (source.part, source.triangle)))))
}
