use model::{Model, Primitive};

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "untextured_triangles",
    unit: Unit::Count,
    meaning: "Triangles with no base colour texture and no vertex colours, in their own material or a variant's.",
    why: "The exporter drops a texture that is missing or wired through nodes that it cannot follow, and the model ships in one flat colour.",
    fix: "In the Shader Editor, plug an Image Texture node straight into the Base Color of the Principled BSDF. Bake procedural textures first, and run File > External Data > Find Missing Files.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut found = Vec::new();
    for part in model.near() {
        for primitive in part.primitives.iter().filter(|primitive| is_untextured(model, primitive)) {
            found.extend(primitive.triangles.clone().map(|index| (part, index)));
        }
    }
    Ok(Some(faults::triangles(subject, found)))
}

fn is_untextured(model: &Model, primitive: &Primitive) -> bool {
    let has_texture =
        |material: usize| model.materials[material].base_color().is_some_and(|slot| !slot.pictures.is_empty());
    let is_textured =
        primitive.material.is_some_and(has_texture) && primitive.variants.iter().copied().all(has_texture);
    !is_textured && primitive.accessor("COLOR_0").is_none()
}
