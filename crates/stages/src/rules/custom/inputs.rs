//! What a rule can read of a model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use geometry::Mark;
use model::{Alpha, Json, Model};
use rhai::{Array, Dynamic, Map};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::engine::{Size, Variable};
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

/// What a rule can read of one item, by name.
type Fields = Vec<(&'static str, Value)>;

/// All the items of one kind.
struct List {
    /// By index in the file's own list.
    described: BTreeMap<usize, Fields>,
    /// Made on first use, since a rule may have its answer before it comes to them.
    values: OnceLock<Array>,
}

impl List {
    fn values(&self) -> &Array {
        let to_map = |fields: &Fields| fields.iter().map(|(key, value)| ((*key).into(), to_dynamic(value))).collect();
        self.values.get_or_init(|| self.described.values().map(to_map).map(Dynamic::from_map).collect())
    }
}

/// Each list and measure is worked out once, if some rule names it.
pub(super) struct ScriptInputs<'a> {
    subject: &'a Subject<'a>,
    lists: BTreeMap<Each, Arc<List>>,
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
    pub(super) fn variables(&mut self, scripts: &[&Script]) -> Result<Vec<Variable>, Skipped> {
        let subject = self.subject;
        let uses = |variable: &str| scripts.iter().any(|script| script.uses(variable));
        let mut values = vec![("path", subject.path.into()), ("class", subject.class.into())];
        if uses("groups") {
            let groups = json!(subject.groups.iter().cloned().collect::<BTreeMap<_, _>>());
            add_size(&groups, &mut self.size);
            values.push(("groups", to_dynamic(&groups)));
        }
        if uses("game") {
            let mut game = json!(subject.game.values);
            game["bodies"] = json!(subject.game.bodies);
            add_size(&game, &mut self.size);
            values.push(("game", to_dynamic(&game)));
        }
        let mut measures = Map::new();
        for name in scripts.iter().flat_map(|script| script.measures()) {
            measures.insert(name.into(), self.measure(name)?.map_or(Dynamic::UNIT, Dynamic::from));
        }
        values.push(("measures", measures.into()));

        let mut variables = Vec::new();
        for (name, value) in values {
            variables.push(Variable { name, read: Box::new(move || value.clone()) });
        }
        for each in Each::ALL.into_iter().filter(|each| uses(each.variable())) {
            let list = self.list(each);
            variables.push(Variable { name: each.variable(), read: Box::new(move || list.values().clone().into()) });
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

    pub(super) fn items(&mut self, kind: Each) -> Vec<Item> {
        let list = self.list(kind);
        let mut items = Vec::new();
        for ((&index, fields), value) in list.described.iter().zip(list.values()) {
            let name = fields.iter().find(|(key, _)| *key == "name").and_then(|(_, name)| name.as_str());
            items.push(Item { kind, index, name: name.unwrap_or_default().into(), value: value.clone() });
        }
        items
    }

    fn list(&mut self, kind: Each) -> Arc<List> {
        let model = self.subject.model;
        let list = self.lists.entry(kind).or_insert_with(|| {
            let described = match kind {
                Each::Nodes => nodes(model),
                Each::Materials => materials(model),
                Each::Textures => textures(model),
                Each::Clips => clips(model),
            };
            self.size.values += described.len();
            for (_, value) in described.values().flatten() {
                add_size(value, &mut self.size);
            }
            Arc::new(List { described, values: OnceLock::new() })
        });
        Arc::clone(list)
    }
}

fn add_size(value: &Value, size: &mut Size) {
    size.values += 1;
    match value {
        Value::String(text) => size.text_bytes += text.len(),
        Value::Array(items) => items.iter().for_each(|item| add_size(item, size)),
        Value::Object(members) => members.values().for_each(|member| add_size(member, size)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Every number becomes a float, so that `5 / 2` of a model's figures is never 2.
fn to_dynamic(value: &Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_f64().unwrap_or_default().into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(to_dynamic).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key.into(), to_dynamic(member))).collect::<Map>().into()
        }
    }
}

/// An empty map where there are none, so that `"key" in it.extras` can be asked.
fn extras(model: &Model, list: &str, index: usize) -> Value {
    model.json().list(list)[index].member("extras").cloned().unwrap_or_else(|| json!({}))
}

/// Those of the scene, by index.
fn nodes(model: &Model) -> BTreeMap<usize, Fields> {
    let mut triangles = vec![0; model.nodes.len()];
    for part in &model.parts {
        triangles[part.node] += part.mesh.triangles.len();
    }
    let mut described = BTreeMap::new();
    for (index, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.in_scene) {
        let fields = vec![
            ("name", json!(node.name)),
            ("parent", json!(node.parent.map(|parent| &model.nodes[parent].name))),
            ("triangles", json!(triangles[index])),
            ("is_solid", json!(node.role.is_solid())),
            ("is_joint", json!(node.is_joint)),
            ("lod", json!(node.level.unwrap_or(0))),
            ("position", json!(node.position().to_array().map(rounded))),
            ("extras", extras(model, "nodes", index)),
        ];
        described.insert(index, fields);
    }
    described
}

/// Those that can be drawn.
fn materials(model: &Model) -> BTreeMap<usize, Fields> {
    let mut described = BTreeMap::new();
    // A loose texture is read as a model with one material, which is not the user's.
    if model.format == model::FileFormat::Image {
        return described;
    }
    for index in model.possible_materials().into_iter().flatten() {
        let material = &model.materials[index];
        let fields = vec![
            ("name", json!(material.name)),
            (
                "alpha_mode",
                json!(match material.alpha {
                    Alpha::Opaque => "OPAQUE",
                    Alpha::Mask { .. } => "MASK",
                    Alpha::Blend => "BLEND",
                }),
            ),
            ("double_sided", json!(material.double_sided)),
            ("metallic", json!(rounded(material.metallic))),
            ("roughness", json!(rounded(material.roughness))),
            ("extras", extras(model, "materials", index)),
        ];
        described.insert(index, fields);
    }
    described
}

/// Those of the materials that can be drawn.
fn textures(model: &Model) -> BTreeMap<usize, Fields> {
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
        let fields = vec![
            ("name", json!(image["name"].as_str().or(file).unwrap_or_default())),
            ("slots", json!(slots)),
            ("format", json!(picture.format.map(|format| format.name().to_lowercase()))),
            ("width", json!(picture.header.map(|header| header.width))),
            ("height", json!(picture.header.map(|header| header.height))),
        ];
        described.insert(index, fields);
    }
    described
}

fn clips(model: &Model) -> BTreeMap<usize, Fields> {
    let fields =
        |clip: &model::Clip| vec![("name", json!(clip.name)), ("length_s", json!(rounded(clip.end_s - clip.start_s)))];
    model.clips().iter().map(|clip| (clip.index, fields(clip))).collect()
}
