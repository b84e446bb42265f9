//! The glTF that a conversion builds: its lists of objects, and its one buffer.

use std::collections::BTreeMap;

use gltf::json::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use gltf::json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use serde_json::{Value, json};

use crate::limits::{Allowance, Limits};
use crate::problem::Problem;

/// About what the JSON of an accessor, its view and its user take in memory.
const BYTES_PER_ACCESSOR: usize = 2048;

/// What an accessor holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    /// A vertex attribute that needs `min` and `max`.
    Positions,
    Attribute,
    KeyTimes,
    Other,
}

pub(super) struct Builder {
    lists: BTreeMap<&'static str, Vec<Value>>,
    binary: Vec<u8>,
    /// Reading the result has an allowance of its own, so that no byte is counted twice.
    pub(super) allowance: Allowance,
}

impl Builder {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { lists: BTreeMap::new(), binary: Vec::new(), allowance: Allowance::new(limits) }
    }

    /// Returns its index.
    pub(super) fn push(&mut self, list: &'static str, object: Value) -> usize {
        let list = self.list(list);
        list.push(object);
        list.len() - 1
    }

    pub(super) fn list(&mut self, list: &'static str) -> &mut Vec<Value> {
        self.lists.entry(list).or_default()
    }

    pub(super) fn node(&mut self, index: usize) -> &mut Value {
        &mut self.list("nodes")[index]
    }

    /// `values` is one or more elements, each of `width` numbers.
    pub(super) fn floats(&mut self, values: &[f32], width: usize, usage: Usage) -> Result<usize, Problem> {
        let target = matches!(usage, Usage::Positions | Usage::Attribute).then_some(ARRAY_BUFFER);
        let index = self.accessor(values.iter().map(|value| value.to_le_bytes()), FLOAT, width, target)?;
        if matches!(usage, Usage::Positions | Usage::KeyTimes) {
            let mut least = vec![f32::MAX; width];
            let mut most = vec![f32::MIN; width];
            for element in values.chunks_exact(width) {
                for (axis, &value) in element.iter().enumerate() {
                    least[axis] = least[axis].min(value);
                    most[axis] = most[axis].max(value);
                }
            }
            let accessor = &mut self.list("accessors")[index];
            accessor["min"] = least.into();
            accessor["max"] = most.into();
        }
        Ok(index)
    }

    pub(super) fn joints(&mut self, joints: &[u16]) -> Result<usize, Problem> {
        self.accessor(joints.iter().map(|joint| joint.to_le_bytes()), UNSIGNED_SHORT, 4, Some(ARRAY_BUFFER))
    }

    pub(super) fn indices(&mut self, indices: &[u32], vertex_count: usize) -> Result<usize, Problem> {
        let target = Some(ELEMENT_ARRAY_BUFFER);
        if vertex_count < usize::from(u16::MAX) {
            self.accessor(indices.iter().map(|&index| (index as u16).to_le_bytes()), UNSIGNED_SHORT, 1, target)
        } else {
            self.accessor(indices.iter().map(|index| index.to_le_bytes()), UNSIGNED_INT, 1, target)
        }
    }

    fn accessor<const SIZE: usize>(
        &mut self,
        components: impl ExactSizeIterator<Item = [u8; SIZE]>,
        component_type: u32,
        width: usize,
        target: Option<u32>,
    ) -> Result<usize, Problem> {
        let count = components.len();
        self.allowance.spend(count * SIZE + BYTES_PER_ACCESSOR, 1)?;
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": count * SIZE });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.binary.extend(components.flatten());
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        let view = self.push("bufferViews", view);
        let shape = match width {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        let accessor =
            json!({ "bufferView": view, "componentType": component_type, "type": shape, "count": count / width });
        Ok(self.push("accessors", accessor))
    }

    /// The document and its buffer.
    pub(super) fn finish(mut self, roots: Vec<usize>, generator: &str) -> (Value, Vec<u8>) {
        let mut json = json!({ "asset": { "version": "2.0", "generator": generator }, "scene": 0, "scenes": [{}] });
        if !roots.is_empty() {
            json["scenes"][0]["nodes"] = roots.into();
        }
        if !self.binary.is_empty() {
            json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        }
        if let Some(lights) = self.lists.remove("lights") {
            json["extensions"][crate::extensions::LIGHTS]["lights"] = lights.into();
        }
        for (name, list) in self.lists {
            if !list.is_empty() {
                json[name] = list.into();
            }
        }
        (json, self.binary)
    }
}

/// Adds to a list that may not be there yet.
pub(super) fn append(list: &mut Value, index: usize) {
    match list {
        Value::Array(items) => items.push(index.into()),
        _ => *list = json!([index]),
    }
}
