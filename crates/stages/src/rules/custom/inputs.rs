//! What a rule can read of a model.

use std::collections::{BTreeMap, BTreeSet};

use geometry::Mark;
use model::{Alpha, Model};
use rhai::{Dynamic, Map};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::engine::Size;
use super::script::Script;
use crate::core::units::rounded;
use crate::core::{Finding, Skipped};
use crate::measures;
use crate::subject::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Each {
    Nodes,
    Materials,
    Textures,
    Clips,
}

impl Each {
    const ALL: [Self; 4] = [Self::Nodes, Self::Materials, Self::Textures, Self::Clips];

    pub(super) fn variable(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::Materials => "materials",
            Self::Textures => "textures",
            Self::Clips => "clips",
        }
    }
}

/// One node, material, texture or clip.
#[derive(Clone)]
pub(super) struct Item {
    kind: Each,
    /// In the file's own list.
    index: usize,
    pub(super) name: String,
    pub(super) value: Dynamic,
}

impl Item {
    /// Tells a finding which item it is about, and where that is.
    pub(super) fn locate(&self, subject: &Subject, finding: Finding) -> Finding {
        let (model, index) = (subject.model, self.index);
        let finding = finding.about(&self.name);
        match self.kind {
            Each::Nodes => {
                let own = model.parts.iter().filter(|part| part.node == index).flat_map(|part| part.mesh.iter());
                subject.mark(finding.on_node(model, index), || Mark::Triangles(own.collect()))
            }
            Each::Materials => subject.mark(finding, || drawn_with(model, |material| material == index)),
            Each::Textures => {
                let uses_it = |material: usize| {
                    model.materials[material].bindings.iter().any(|binding| binding.pictures.contains(&index))
                };
                subject.mark(finding, || drawn_with(model, uses_it))
            }
            Each::Clips => Finding { clip: Some(self.name.clone()), clip_index: Some(index), ..finding },
        }
    }
}

fn drawn_with(model: &Model, is_wanted: impl Fn(usize) -> bool) -> Mark {
    let mut triangles = Vec::new();
    for part in model.near() {
        for primitive in part.primitives.iter().filter(|primitive| primitive.material.is_some_and(&is_wanted)) {
            triangles.extend(primitive.triangles.clone().map(|index| part.mesh.triangle(index)));
        }
    }
    Mark::Triangles(triangles)
}

/// Each list and measure is worked out once, if some rule names it.
pub(super) struct ScriptInputs<'a> {
    subject: &'a Subject<'a>,
    lists: BTreeMap<Each, Vec<Item>>,
    measures: BTreeMap<String, Result<Option<f64>, Skipped>>,
    size: Size,
}

impl<'a> ScriptInputs<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, lists: BTreeMap::new(), measures: BTreeMap::new(), size: Size::default() }
    }

    /// Of all that has been worked out so far.
    pub(super) fn size(&self) -> Size {
        self.size
    }

    /// Those that the scripts use.
    pub(super) fn variables(&mut self, scripts: &[&Script]) -> Result<Vec<(&'static str, Dynamic)>, Skipped> {
        let subject = self.subject;
        let uses = |variable: &str| scripts.iter().any(|script| script.uses(variable));
        let mut variables = vec![("path", subject.path.into()), ("class", subject.class.into())];
        if uses("groups") {
            let groups: BTreeMap<_, _> = subject.groups.iter().cloned().collect();
            variables.push(("groups", to_dynamic(&json!(groups), &mut self.size)));
        }
        if uses("game") {
            let mut game = json!(subject.game.values);
            game["bodies"] = json!(subject.game.bodies);
            variables.push(("game", to_dynamic(&game, &mut self.size)));
        }
        let mut measures = Map::new();
        for name in scripts.iter().flat_map(|script| script.measures()) {
            measures.insert(name.into(), self.measure(name)?.map_or(Dynamic::UNIT, Dynamic::from));
        }
        variables.push(("measures", measures.into()));
        for each in Each::ALL.into_iter().filter(|each| uses(each.variable())) {
            variables.push((each.variable(), self.items(each).iter().map(|item| item.value.clone()).collect()));
        }
        Ok(variables)
    }

    fn measure(&mut self, name: &str) -> Result<Option<f64>, Skipped> {
        let take = || match measures::find(name) {
            Some(asked) => Ok(asked.take(self.subject)?.map(|reading| rounded(reading.value))),
            None => Ok(None),
        };
        self.measures.entry(name.into()).or_insert_with(take).clone()
    }

    pub(super) fn items(&mut self, kind: Each) -> &[Item] {
        let model = self.subject.model;
        self.lists.entry(kind).or_insert_with(|| {
            let described = match kind {
                Each::Nodes => nodes(model),
                Each::Materials => materials(model),
                Each::Textures => textures(model),
                Each::Clips => clips(model),
            };
            let mut items = Vec::new();
            for (index, fields) in described {
                let name = fields["name"].as_str().unwrap_or_default().into();
                items.push(Item { kind, index, name, value: to_dynamic(&fields, &mut self.size) });
            }
            items
        })
    }
}

/// Every number becomes a float, so that `5 / 2` of a model's figures is never 2.
fn to_dynamic(value: &Value, size: &mut Size) -> Dynamic {
    size.values += 1;
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_f64().unwrap_or_default().into(),
        Value::String(text) => {
            size.text_bytes += text.len();
            text.into()
        }
        Value::Array(items) => items.iter().map(|item| to_dynamic(item, size)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key.into(), to_dynamic(member, size))).collect::<Map>().into()
        }
    }
}

/// An empty map where there are none, so that `"key" in it.extras` can be asked.
fn extras(model: &Model, list: &str, index: usize) -> Value {
    model.json()[list][index].get("extras").cloned().unwrap_or_else(|| json!({}))
}

/// Those of the scene, by index.
fn nodes(model: &Model) -> BTreeMap<usize, Value> {
    let mut triangles = vec![0; model.nodes.len()];
    for part in &model.parts {
        triangles[part.node] += part.mesh.triangles.len();
    }
    let mut described = BTreeMap::new();
    for (index, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.in_scene) {
        let fields = json!({
            "name": node.name,
            "parent": node.parent.map(|parent| &model.nodes[parent].name),
            "triangles": triangles[index],
            "is_solid": node.role.is_solid(),
            "is_joint": node.is_joint,
            "lod": node.level.unwrap_or(0),
            "position": node.position().to_array().map(rounded),
            "extras": extras(model, "nodes", index),
        });
        described.insert(index, fields);
    }
    described
}

/// Those that can be drawn.
fn materials(model: &Model) -> BTreeMap<usize, Value> {
    let mut described = BTreeMap::new();
    // A loose texture is read as a model with one material, which is not the user's.
    if model.format == model::FileFormat::Image {
        return described;
    }
    for index in model.possible_materials().into_iter().flatten() {
        let material = &model.materials[index];
        let fields = json!({
            "name": material.name,
            "alpha_mode": match material.alpha {
                Alpha::Opaque => "OPAQUE",
                Alpha::Mask { .. } => "MASK",
                Alpha::Blend => "BLEND",
            },
            "double_sided": material.double_sided,
            "metallic": rounded(material.metallic),
            "roughness": rounded(material.roughness),
            "extras": extras(model, "materials", index),
        });
        described.insert(index, fields);
    }
    described
}

/// Those of the materials that can be drawn.
fn textures(model: &Model) -> BTreeMap<usize, Value> {
    let mut slots: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
    for material in model.possible_materials().into_iter().flatten() {
        for binding in &model.materials[material].bindings {
            for &picture in &binding.pictures {
                slots.entry(picture).or_default().insert(&binding.slot);
            }
        }
    }
    let mut described = BTreeMap::new();
    for (index, slots) in slots {
        let (picture, image) = (&model.pictures()[index], &model.json()["images"][index]);
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:")).and_then(|uri| uri.rsplit('/').next());
        let fields = json!({
            "name": image["name"].as_str().or(file).unwrap_or_default(),
            "slots": slots,
            "format": picture.format.map(|format| format.name().to_lowercase()),
            "width": picture.header.map(|header| header.width),
            "height": picture.header.map(|header| header.height),
        });
        described.insert(index, fields);
    }
    described
}

fn clips(model: &Model) -> BTreeMap<usize, Value> {
    let fields = |clip: &model::Clip| json!({ "name": clip.name, "length_s": rounded(clip.end_s - clip.start_s) });
    model.clips().iter().map(|clip| (clip.index, fields(clip))).collect()
}
