//! Checks a document against the schema, and leaves it safe to read: whole numbers become integers, and an invalid
//! value becomes `null`. So every index that is left is in range.

mod core;
mod extensions;

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Map, Value};

use self::core::{Kind, ROOT, Schema, Span};
use crate::json::{Json, escape, is_same_key, member_of};
use crate::problem::Log;

codes! {
    fix: "A tool or a hand edit wrote invalid glTF. Export again with a current exporter, or fix the value at the pointer.";
    error TYPE_MISMATCH: "A value has the wrong JSON type.";
    error ARRAY_TYPE_MISMATCH: "A member of a list has the wrong JSON type.";
    error ARRAY_LENGTH_NOT_IN_LIST: "A list of numbers has the wrong length.";
    error DUPLICATE_ELEMENTS: "A list names the same thing twice.";
    error EMPTY_ENTITY: "A list or object is empty where it should be left out.";
    error INVALID_INDEX: "An index is not a whole number from 0.";
    error UNRESOLVED_REFERENCE: "An index points past the end of its list.";
    error UNDEFINED_PROPERTY: "A required property is missing.";
    error UNSATISFIED_DEPENDENCY: "A property stands without another that it needs.";
    error ONE_OF_MISMATCH: "An object has both or neither of two alternatives.";
    error VALUE_NOT_IN_RANGE: "A number is out of its range.";
    error UNDECLARED_EXTENSION: "An extension is used but not listed in `extensionsUsed`.",
        fix: "Add the extension to `extensionsUsed`, or export again with a current exporter.";
    error UNEXPECTED_EXTENSION_OBJECT: "An extension stands on a kind of object that it does not extend.";
    warning VALUE_NOT_IN_LIST: "A value is not one that glTF defines, so engines may ignore it.";
    warning UNEXPECTED_PROPERTY: "A property is not one that glTF defines. Custom data belongs in `extras`.",
        fix: "Move the property into `extras`, or correct its spelling.";
}

/// A JSON pointer that is only spelt out if a message needs it.
#[derive(Clone, Copy)]
enum At<'a> {
    Root,
    Key(&'a At<'a>, &'a str),
    Item(&'a At<'a>, usize),
}

impl fmt::Display for At<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            At::Root => Ok(()),
            At::Key(above, key) => write!(out, "{above}/{}", escape(key)),
            At::Item(above, index) => write!(out, "{above}/{index}"),
        }
    }
}

/// Whether an extension's own properties are checked.
pub fn has_schema(extension: &str) -> bool {
    extension == crate::extensions::QUANTIZATION || extensions::ALL.iter().any(|known| known.name == extension)
}

pub(crate) fn check(root: &mut Value, log: &mut Log) {
    let mut lengths: Vec<(&str, usize)> = ROOT.properties.iter().map(|&(key, _)| (key, root.list(key).len())).collect();
    if root.has("extensions") {
        for path in ["extensions/KHR_lights_punctual/lights", "extensions/KHR_materials_variants/variants"] {
            let list = root.pointer(&format!("/{path}")).and_then(Value::as_array);
            lengths.push((path, list.map_or(0, Vec::len)));
        }
    }
    let declared = root.list("extensionsUsed").iter().filter_map(Value::as_str).map(Into::into).collect();
    Walker { lengths, declared, log }.value(root, Kind::Object(&ROOT), At::Root);
}

struct Walker<'a> {
    /// The path from the root and the length of each list that an index can refer to.
    lengths: Vec<(&'static str, usize)>,
    /// `extensionsUsed`.
    declared: BTreeSet<String>,
    log: &'a mut Log,
}

/// A check that returns `None` has logged why the value is not valid.
impl Walker<'_> {
    fn value(&mut self, value: &mut Value, kind: Kind, at: At) {
        if self.check(value, kind, at).is_none() {
            *value = Value::Null;
        }
    }

    fn expect<T>(&mut self, found: Option<T>, what: &str, at: At) -> Option<T> {
        if found.is_none() {
            breach!(self.log, TYPE_MISMATCH, "{at}", "the value must be {what}");
        }
        found
    }

    fn check(&mut self, value: &mut Value, kind: Kind, at: At) -> Option<()> {
        match kind {
            Kind::Unchecked => Some(()),
            Kind::Flag => self.expect(value.as_bool(), "true or false", at).map(drop),
            Kind::Text => self.expect(value.as_str(), "text", at).map(drop),
            Kind::Word(words) => {
                let word = self.expect(value.as_str(), "text", at)?;
                self.listed(&word, words, at)
            }
            Kind::Constant(constants) => {
                let number = self.expect(whole(value), "a whole number", at)?;
                self.listed(&(number as i64 as u64), constants, at)
            }
            Kind::Whole(span) => {
                let number = self.expect(whole(value), "a whole number", at)?;
                self.in_span(number, span, at)
            }
            Kind::Number(span) => {
                let number = self.expect(value.as_f64(), "a number", at)?;
                self.in_span(number, span, at)
            }
            Kind::Index(list) => {
                self.expect(whole(value), "an index", at)?;
                self.index(value, list, at)
            }
            Kind::OwnIndex => {
                self.expect(whole(value), "an index", at)?;
                self.whole_from_zero(value, at).map(drop)
            }
            Kind::Object(schema) => {
                let object = self.expect(value.as_object_mut(), "an object", at)?;
                self.object(object, schema, at);
                Some(())
            }
            Kind::Attributes => {
                let object = self.expect(value.as_object_mut(), "an object", at)?;
                self.attributes(object, at);
                Some(())
            }
            _ => {
                let items = self.expect(value.as_array_mut(), "a list", at)?;
                self.list(items, kind, at)
            }
        }
    }

    fn list(&mut self, items: &mut [Value], kind: Kind, at: At) -> Option<()> {
        match kind {
            Kind::Numbers(lengths @ [length, ..], _) if !lengths.contains(&items.len()) => {
                breach!(self.log, ARRAY_LENGTH_NOT_IN_LIST, "{at}", "it has {} numbers, not {length}", items.len());
                return None;
            }
            _ if items.is_empty() => breach!(self.log, EMPTY_ENTITY, "{at}", "the list is empty: leave it out"),
            _ => {}
        }
        for (number, item) in items.iter_mut().enumerate() {
            if self.item(item, kind, At::Item(&at, number)).is_none() {
                *item = Value::Null;
            }
        }
        if matches!(kind, Kind::Texts | Kind::Indices(_)) && items.len() > 1 {
            let mut seen = BTreeSet::new();
            for (number, item) in items.iter().enumerate() {
                if !item.is_null() && !seen.insert((item.as_u64(), item.as_str())) {
                    breach!(self.log, DUPLICATE_ELEMENTS, "{at}/{number}", "{item} is in the list twice");
                }
            }
        }
        Some(())
    }

    fn item(&mut self, item: &mut Value, kind: Kind, at: At) -> Option<()> {
        match (kind, item) {
            (Kind::Indices(list), item) => self.index(item, list, at),
            (Kind::Collection(schema), item) => self.check(item, Kind::Object(schema), at),
            (Kind::Numbers(_, span), Value::Number(number)) => self.in_span(number.as_f64()?, span, at),
            (Kind::Texts, Value::String(_)) => Some(()),
            (Kind::Objects(schema), item @ Value::Object(_)) => self.check(item, Kind::Object(schema), at),
            (Kind::Targets, item @ Value::Object(_)) => self.check(item, Kind::Attributes, at),
            _ => {
                breach!(self.log, ARRAY_TYPE_MISMATCH, "{at}", "this member of the list has the wrong type");
                None
            }
        }
    }

    fn listed<T: PartialEq + fmt::Debug>(&mut self, value: &T, allowed: &[T], at: At) -> Option<()> {
        if !allowed.contains(value) {
            breach!(self.log, VALUE_NOT_IN_LIST, "{at}", "{value:?} is not one of {allowed:?}");
            return None;
        }
        Some(())
    }

    fn in_span(&mut self, number: f64, span: Span, at: At) -> Option<()> {
        if (span.least..=span.most).contains(&number) {
            return Some(());
        }
        let side = if number < span.least { "small" } else { "large" };
        breach!(self.log, VALUE_NOT_IN_RANGE, "{at}", "{number:?} is too {side}");
        // Exporters round a factor or a quaternion just past its end, and it is still good to measure.
        (span.most == 1.0 && (span.least - 1e-3..=1.001).contains(&number)).then_some(())
    }

    fn whole_from_zero(&mut self, value: &mut Value, at: At) -> Option<f64> {
        let index = whole(value).filter(|&index| index >= 0.0);
        if index.is_none() {
            breach!(self.log, INVALID_INDEX, "{at}", "an index must be a whole number from 0");
        }
        index
    }

    fn index(&mut self, value: &mut Value, list: &str, at: At) -> Option<()> {
        let index = self.whole_from_zero(value, at)?;
        let length = self.lengths.iter().find(|(path, _)| *path == &list[1..]).map_or(0, |&(_, length)| length);
        if index >= length as f64 {
            breach!(self.log, UNRESOLVED_REFERENCE, "{at}", "there is no {list}/{index}");
            return None;
        }
        Some(())
    }

    fn attributes(&mut self, object: &mut Map<String, Value>, at: At) {
        if object.is_empty() {
            breach!(self.log, EMPTY_ENTITY, "{at}", "there are no attributes");
        }
        for (name, value) in object {
            if self.index(value, "/accessors", At::Key(&at, name)).is_none() {
                *value = Value::Null;
            }
        }
    }

    fn object(&mut self, object: &mut Map<String, Value>, schema: &Schema, at: At) {
        for key in schema.required.iter().filter(|key| !has(object, key)) {
            breach!(self.log, UNDEFINED_PROPERTY, "{at}", "`{key}` is missing");
        }
        for (key, other) in schema.needs {
            if has(object, key) && !has(object, other) {
                breach!(self.log, UNSATISFIED_DEPENDENCY, "{at}/{key}", "`{key}` needs `{other}`");
            }
        }
        for (key, value) in object {
            let at = At::Key(&at, key);
            match schema.properties.iter().find(|(name, _)| is_same_key(name, key)) {
                Some(&(_, kind)) => self.value(value, kind, at),
                None if key == "extensions" => self.extensions(value, schema, at),
                None if key == "extras" => {}
                None => breach!(self.log, UNEXPECTED_PROPERTY, "{at}", "`{key}` is not a glTF property here"),
            }
        }
    }

    fn extensions(&mut self, value: &mut Value, owner: &Schema, at: At) {
        for (name, value) in self.expect(value.as_object_mut(), "an object", at).into_iter().flatten() {
            let at = At::Key(&at, name);
            if !self.declared.contains(name) {
                breach!(self.log, UNDECLARED_EXTENSION, "{at}", "{name} is not listed in extensionsUsed");
            }
            let known = || extensions::ALL.iter().filter(|known| known.name == name);
            if let Some(extension) = known().find(|known| known.on == owner.name) {
                self.value(value, Kind::Object(&extension.schema), at);
            } else if self.expect(value.as_object(), "an object", at).is_some() && known().next().is_some() {
                breach!(self.log, UNEXPECTED_EXTENSION_OBJECT, "{at}", "{name} does not extend this kind of object");
                *value = Value::Null;
            }
        }
    }
}

fn has(object: &Map<String, Value>, key: &str) -> bool {
    member_of(object, key).is_some()
}

/// A whole number, however it was written. It is stored back as an integer.
fn whole(value: &mut Value) -> Option<f64> {
    if let Some(number) = value.as_u64() {
        return Some(number as f64);
    }
    let number = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < f64::MAX)?;
    if value.is_f64() {
        *value = (number as i64).into();
    }
    Some(number)
}
