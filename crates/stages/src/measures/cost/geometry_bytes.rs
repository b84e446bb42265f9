use std::collections::BTreeMap;

use model::Json;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "geometry_bytes",
    unit: Unit::Bytes,
    meaning: "GPU memory for the attributes, indices and morph targets of drawn meshes at every level, each stored once.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Reduce the mesh, leave unused UV maps and colours out of the export, or quantize it.",
    example: "\"500 kB\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut accessors = BTreeMap::new();
    for (mesh, part) in counts::meshes(model) {
        for primitive in part.primitives.iter() {
            let targets = model.json()["meshes"][mesh]["primitives"][primitive.index].list("targets");
            let morphs = targets.iter().flat_map(Json::entries).filter_map(|(_, index)| index.as_index());
            accessors
                .extend(primitive.attributes.iter().map(|(_, index)| *index).chain(morphs).map(|index| (index, true)));
            accessors.extend(primitive.indices.map(|index| (index, false)));
        }
    }
    let bytes =
        accessors.into_iter().filter_map(|(index, is_attribute)| Some(model.accessor(index)?.gpu_bytes(is_attribute)));
    Ok(Some(Reading::of(bytes.sum())))
}
