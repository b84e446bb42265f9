use std::collections::BTreeSet;

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, counts, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "unused_pictures",
    unit: Unit::Count,
    meaning: "Textures that no used material has in any slot.",
    why: "It is shipped and loaded, and nothing draws it.",
    fix: "Delete the Image Texture nodes that lead nowhere, or run `gltf-transform prune`.",
    example: "0",
    is_health: true,
    repair: Some(Repair::UnusedTextures),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let bindings = counts::referenced_materials(model).into_iter().flat_map(|index| &model.materials[index].bindings);
    let used: BTreeSet<usize> = bindings.flat_map(|binding| binding.pictures.iter().copied()).collect();
    let unused = model.pictures().iter().enumerate().filter(|(index, _)| !used.contains(index));
    Ok(Some(faults::names(unused.map(|(_, picture)| picture.label.clone()))))
}
