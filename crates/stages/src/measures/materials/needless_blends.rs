use std::collections::BTreeMap;

use geometry::Mark;
use model::{Alpha, Material, Model, Part, Primitive};

use super::alpha::{Masks, TextureAlpha};
use crate::core::units::Unit;
use crate::core::{Repair, Skipped, Target, material_label};
use crate::measures::{Asked, Measure, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "needless_blends",
    unit: Unit::Count,
    meaning: "`BLEND` materials whose alpha is 1 wherever they are drawn, at any LOD or as a variant.",
    why: "A blended surface writes no depth, so its far side shows through its near one, and it is slower to draw.",
    fix: "In the Shader Editor, unplug Alpha from the Principled BSDF and leave it at 1, so that the material exports as opaque.",
    example: "0",
    is_health: true,
    repair: Some(Repair::NeedlessBlends),
    take,
    ..Measure::ON_REQUEST
};

/// An alpha that rounds to 255.
const OPAQUE: f64 = 254.5 / 255.0;

type Uses<'a> = Vec<(&'a Part, &'a Primitive)>;

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut blended: BTreeMap<usize, Uses> = BTreeMap::new();
    for part in model.drawn() {
        for primitive in part.primitives.iter() {
            for material in model.materials_of(primitive).into_iter().flatten() {
                if model.materials[material].alpha == Alpha::Blend {
                    blended.entry(material).or_default().push((part, primitive));
                }
            }
        }
    }
    let mut masks = Masks::default();
    let mut needless = BTreeMap::new();
    for (material, uses) in blended {
        if is_opaque(model, &model.materials[material], &uses, &mut masks)? {
            needless.insert(material, uses);
        }
    }
    let mut reading = faults::names(needless.keys().map(|&material| material_label(model, material)));
    reading.targets = needless.keys().map(|&material| Target::Material(material)).collect();
    let uses = needless.values().flatten();
    let faces = uses.flat_map(|(part, primitive)| primitive.triangles.clone().map(|index| part.mesh.triangle(index)));
    Ok(Some(reading.marking(subject, || Mark::Triangles(faces.collect()))))
}

fn is_opaque(model: &Model, material: &Material, uses: &Uses, masks: &mut Masks) -> Result<bool, Skipped> {
    if material.color.w < OPAQUE {
        return Ok(false);
    }
    for &(part, primitive) in uses {
        if let Some(colors) = model.vertex_colors(primitive)
            && primitive.vertices().any(|vertex| colors.at(vertex as u32).w < OPAQUE)
        {
            return Ok(false);
        }
        let Some(texture) = TextureAlpha::of(model, primitive, material)? else { continue };
        for &corners in &part.mesh.triangles[primitive.triangles.clone()] {
            if texture.has(corners, 0..=254, masks)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
