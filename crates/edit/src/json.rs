//! Small changes to JSON. glTF allows no empty list or object, so these leave none behind.

use model::Json;
use serde_json::{Value, json};

pub(crate) trait JsonMut {
    fn take_key(&mut self, key: &str) -> Option<Value>;
    fn items_mut(&mut self, key: &str) -> &mut [Value];
    /// Returns the index of the new item.
    fn push_item(&mut self, key: &str, item: Value) -> usize;
    fn set_items(&mut self, key: &str, items: Vec<Value>);
    fn take_items(&mut self, key: &str) -> Vec<Value>;
    fn retain_items(&mut self, key: &str, keeps: impl FnMut(&Value) -> bool);
    fn take_extension(&mut self, name: &str) -> Option<Value>;
}

impl JsonMut for Value {
    fn take_key(&mut self, key: &str) -> Option<Value> {
        self.as_object_mut()?.remove(key)
    }

    fn items_mut(&mut self, key: &str) -> &mut [Value] {
        self.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    fn push_item(&mut self, key: &str, item: Value) -> usize {
        let mut items = self.take_items(key);
        items.push(item);
        let index = items.len() - 1;
        self.set_items(key, items);
        index
    }

    fn set_items(&mut self, key: &str, items: Vec<Value>) {
        if items.is_empty() {
            self.take_key(key);
        } else {
            self[key] = Value::Array(items);
        }
    }

    fn take_items(&mut self, key: &str) -> Vec<Value> {
        match self.take_key(key) {
            Some(Value::Array(items)) => items,
            _ => Vec::new(),
        }
    }

    fn retain_items(&mut self, key: &str, keeps: impl FnMut(&Value) -> bool) {
        if !self.list(key).is_empty() {
            let mut items = self.take_items(key);
            items.retain(keeps);
            self.set_items(key, items);
        }
    }

    fn take_extension(&mut self, name: &str) -> Option<Value> {
        let taken = self.get_mut("extensions")?.take_key(name)?;
        if self["extensions"].entries().next().is_none() {
            self.take_key("extensions");
        }
        Some(taken)
    }
}

/// The shortest text that reads back as the same 32-bit float.
pub(crate) fn float(value: f64) -> Value {
    let short = value as f32;
    if short.fract() == 0.0 && short.abs() < 1e15 {
        return json!(short as i64);
    }
    json!(short.to_string().parse().unwrap_or(value))
}

pub(crate) fn floats(values: &[f64]) -> Value {
    values.iter().copied().map(float).collect()
}

/// Names an item of a top-level list in a message, as `node "Door"` or `node 3`.
pub(crate) fn label(noun: &str, list: &[Value], index: usize) -> String {
    match list.get(index).and_then(|item| item.text("name")) {
        Some(name) if !name.is_empty() => format!("{noun} {name:?}"),
        _ => format!("{noun} {index}"),
    }
}
