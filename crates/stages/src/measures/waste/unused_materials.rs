use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, counts, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "unused_materials",
    unit: Unit::Count,
    meaning: "Materials that no mesh in the file uses, not even as a variant or a coarser LOD.",
    why: "It is shipped and loaded, and nothing draws it.",
    fix: "Run File > Clean Up > Purge Unused Data, or `gltf-transform prune`.",
    example: "0",
    is_health: true,
    repair: Some(Repair::UnusedMaterials),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let used = counts::referenced_materials(subject.model);
    let unused = subject.model.materials.iter().enumerate().filter(|(index, _)| !used.contains(index));
    Ok(Some(faults::names(unused.map(|(index, material)| format!("material {index} \"{}\"", material.name)))))
}
