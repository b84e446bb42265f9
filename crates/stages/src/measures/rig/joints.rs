use std::collections::BTreeSet;

use model::Json;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "joints",
    unit: Unit::Count,
    meaning: "Distinct joints in the file's skins.",
    why: "Engines cap it, and animation costs grow with it.",
    fix: "Export with Data > Armature > Export Deformation Bones Only, or merge bones.",
    example: "64",
    fix_under: "Export the armature with the mesh, and tick Data > Skinning. The mesh needs an Armature modifier.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let joints = subject.model.json().list("skins").iter().flat_map(|skin| skin.indices("joints"));
    Ok(Some(Reading::of(joints.collect::<BTreeSet<_>>().len())))
}
