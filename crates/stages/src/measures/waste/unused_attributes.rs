use crate::core::node_label;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Taken, counts, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "unused_attributes",
    unit: Unit::Count,
    meaning: "UV sets that no picture uses, tangents with no normal map, and joints with no skin, for each drawn primitive. Those in `standard.require.attributes` do not count.",
    why: "It is shipped and loaded, and nothing draws it.",
    fix: "Untick them under Data > Mesh in the exporter, or delete the spare UV maps.",
    example: "0",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let required = subject.settings.required_attributes;
    let mut unused = Vec::new();
    for (mesh, part) in counts::meshes(model) {
        for primitive in part.primitives.iter() {
            let worn = counts::worn_by(&model.json()["meshes"][mesh]["primitives"][primitive.index]);
            let levels =
                worn.filter(|&index| index < model.materials.len()).flat_map(|index| model.material_levels(index));
            let bindings: Vec<_> = levels.flat_map(|index| &model.materials[index].bindings).collect();
            let is_used = |name: &str| match name.split_once('_') {
                Some(("TEXCOORD", set)) => bindings.iter().any(|binding| set.parse() == Ok(binding.uv_set)),
                Some(("JOINTS" | "WEIGHTS", _)) => part.is_skinned,
                _ => {
                    name != "TANGENT"
                        || bindings.iter().any(|binding| {
                            ["ormalTexture", "nisotropyTexture"].iter().any(|end| binding.slot.ends_with(end))
                        })
                }
            };
            let names = primitive
                .attributes
                .iter()
                .map(|(name, _)| name)
                .filter(|name| !is_used(name) && !required.contains(name));
            unused.extend(names.map(|name| format!("{name} of {}", node_label(model, part.node))));
        }
    }
    Ok(Some(faults::names(unused)))
}
