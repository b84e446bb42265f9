use model::{Material, Model, Part, Primitive};

use super::alpha::{Masks, TextureAlpha};
use crate::core::Skipped;
use crate::core::units::Unit;
use crate::measures::paint::least_shown_alpha;
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "invisible_triangles",
    unit: Unit::Count,
    meaning: "Triangles whose alpha lets none of them show, in their own material or a variant's. The alpha is the texture's, times the factor's, times the vertex colour's.",
    why: "A part of the model is missing in the game, and the GPU still pays for it.",
    fix: "Unplug Alpha from the Principled BSDF and set it to 1, or move the UVs onto the painted part of the texture. Delete faces that are meant to be unseen.",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

/// Each step of vertex alpha may need a mask of the whole texture.
const VERTEX_ALPHA_STEPS: f64 = 16.0;

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut masks = Masks::default();
    let mut found = Vec::new();
    for part in model.near() {
        for primitive in part.primitives.iter() {
            let mut invisible = Vec::new();
            for &material in primitive.material.iter().chain(&primitive.variants) {
                invisible.extend(invisible_in(model, part, primitive, &model.materials[material], &mut masks)?);
            }
            invisible.sort_unstable();
            invisible.dedup();
            found.extend(invisible.into_iter().map(|index| (part, index)));
        }
    }
    Ok(Some(faults::triangles(subject, found)))
}

fn invisible_in(
    model: &Model,
    part: &Part,
    primitive: &Primitive,
    material: &Material,
    masks: &mut Masks,
) -> Result<Vec<usize>, Skipped> {
    let cutoff = least_shown_alpha(material.alpha);
    if cutoff <= 0.0 {
        return Ok(Vec::new());
    }
    let texture = TextureAlpha::of(model, primitive, material)?;
    let colors = model.vertex_colors(primitive);
    let mut invisible = Vec::new();
    for index in primitive.triangles.clone() {
        let corners = part.mesh.triangles[index];
        // The most opaque corner stands for the triangle, so one that shows is never counted.
        let vertex_alpha = match &colors {
            Some(colors) => corners.iter().map(|&vertex| colors.at(vertex).w).fold(0.0, f64::max),
            None => 1.0,
        };
        let shows = match &texture {
            _ if material.color.w * vertex_alpha < cutoff => false,
            None => true,
            Some(texture) => {
                let rounded_up = (vertex_alpha * VERTEX_ALPHA_STEPS).ceil() / VERTEX_ALPHA_STEPS;
                let least_texel = (255.0 * cutoff / (material.color.w * rounded_up)).ceil() as u8;
                texture.has(corners, least_texel..=u8::MAX, masks)?
            }
        };
        if !shows {
            invisible.push(index);
        }
    }
    Ok(invisible)
}
