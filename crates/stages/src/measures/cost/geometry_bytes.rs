use std::collections::BTreeSet;

use model::Json;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "geometry_bytes",
    unit: Unit::Bytes,
    meaning: "GPU memory for the attributes, indices and morph targets of drawn meshes at every LOD, each stored once.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Reduce the mesh, leave unused UV maps and colours out of the export, or quantize it.",
    example: "\"500 kB\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let (mut attributes, mut indices) = (BTreeSet::new(), BTreeSet::new());
    for (mesh, part) in contents::meshes(model) {
        for primitive in part.primitives.iter() {
            attributes.extend(primitive.attributes.iter().map(|&(_, accessor)| accessor));
            for target in model.json()["meshes"][mesh]["primitives"][primitive.index].list("targets") {
                attributes.extend(target.entries().filter_map(|(_, accessor)| accessor.as_index()));
            }
            indices.extend(primitive.indices);
        }
    }
    let mut bytes = 0;
    for &index in attributes.union(&indices) {
        if let Some(accessor) = model.accessor(index) {
            bytes += accessor.gpu_bytes(!indices.contains(&index));
        }
    }
    Ok(Some(Reading::of(bytes)))
}
