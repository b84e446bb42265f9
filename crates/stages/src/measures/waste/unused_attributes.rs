use model::{Binding, Part};

use crate::core::units::Unit;
use crate::core::{Repair, Target, node_label};
use crate::measures::{Asked, Measure, Reading, Taken, faults, textures};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "unused_attributes",
    unit: Unit::Count,
    meaning: "UV sets that no texture uses, tangents with no normal map, and joints with no skin, for each drawn primitive. Those in `standard.require.attributes` do not count.",
    why: "It is shipped and loaded, and nothing draws it.",
    fix: "Untick them under Data > Mesh in the exporter, or delete the spare UV maps.",
    example: "0",
    is_health: true,
    repair: Some(Repair::UnusedAttributes),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let (mut labels, mut targets) = (Vec::new(), Vec::new());
    for (mesh, part) in contents::meshes(model) {
        for primitive in part.primitives.iter() {
            let materials = model.materials_of(primitive).into_iter().flatten();
            let bindings: Vec<&Binding> = materials.flat_map(|index| &model.materials[index].bindings).collect();
            for (name, _) in &primitive.attributes {
                if !is_used(name, part, &bindings) && !subject.settings.required_attributes.contains(name) {
                    labels.push(format!("{name} of {}", node_label(model, part.node)));
                    targets.push(Target::Attribute { mesh, primitive: primitive.index, name: name.clone() });
                }
            }
        }
    }
    Ok(Some(Reading { targets, ..faults::names(labels) }))
}

fn is_used(attribute: &str, part: &Part, bindings: &[&Binding]) -> bool {
    let needs_tangents = |binding: &&Binding| textures::is_normal_slot(binding) || binding.slot == "anisotropyTexture";
    match attribute.split_once('_') {
        Some(("TEXCOORD", set)) => bindings.iter().any(|binding| set.parse() == Ok(binding.uv_set)),
        Some(("JOINTS" | "WEIGHTS", _)) => part.is_skinned,
        None if attribute == "TANGENT" => bindings.iter().any(needs_tangents),
        _ => true,
    }
}
