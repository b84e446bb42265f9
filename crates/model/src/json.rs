use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Map, Value};

/// Reads a document after the schema check, which leaves `null` in place of each invalid value.
pub trait Json {
    /// As `Value::get`, and quicker.
    fn member(&self, key: &str) -> Option<&Value>;
    /// As indexing, which gives `null` for what is absent, and quicker.
    fn at(&self, key: &str) -> &Value;
    /// Whether the key was written, valid or not.
    fn has(&self, key: &str) -> bool;
    fn flag(&self, key: &str) -> bool;
    fn whole(&self, key: &str) -> Option<usize>;
    fn number(&self, key: &str) -> Option<f64>;
    fn text(&self, key: &str) -> Option<&str>;
    fn list(&self, key: &str) -> &[Value];
    fn extension(&self, name: &str) -> Option<&Value>;
    /// The valid members of a list of indices.
    fn indices(&self, key: &str) -> impl Iterator<Item = usize>;
    /// The members of an object.
    fn entries(&self) -> impl Iterator<Item = (&str, &Value)>;
    fn as_index(&self) -> Option<usize>;
    /// The first of `keys` whose value was invalid.
    fn damaged<'k>(&self, keys: &[&'k str]) -> Option<&'k str>;
}

/// As `Map::get`. glTF's objects are small, and most keys differ in length, so to scan one is quicker than to search it.
pub(crate) fn member_of<'a>(members: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    const SMALL: usize = 16;
    if members.len() > SMALL {
        return members.get(key);
    }
    members.iter().find(|(name, _)| is_same_key(name, key)).map(|(_, member)| member)
}

/// As `==`. Keys of one length mostly differ in their last byte, which spares a call to `memcmp`.
#[inline]
pub(crate) fn is_same_key(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.as_bytes().last() == b.as_bytes().last() && a == b
}

impl Json for Value {
    fn member(&self, key: &str) -> Option<&Value> {
        member_of(self.as_object()?, key)
    }

    fn at(&self, key: &str) -> &Value {
        self.member(key).unwrap_or(&Value::Null)
    }

    fn has(&self, key: &str) -> bool {
        self.member(key).is_some()
    }

    fn flag(&self, key: &str) -> bool {
        self.member(key) == Some(&Value::Bool(true))
    }

    fn whole(&self, key: &str) -> Option<usize> {
        self.member(key)?.as_index()
    }

    fn number(&self, key: &str) -> Option<f64> {
        self.member(key)?.as_f64()
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.member(key)?.as_str()
    }

    fn list(&self, key: &str) -> &[Value] {
        self.member(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn extension(&self, name: &str) -> Option<&Value> {
        self.member("extensions")?.get(name).filter(|value| value.is_object())
    }

    fn indices(&self, key: &str) -> impl Iterator<Item = usize> {
        self.list(key).iter().filter_map(Json::as_index)
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    fn as_index(&self) -> Option<usize> {
        usize::try_from(self.as_u64()?).ok()
    }

    fn damaged<'k>(&self, keys: &[&'k str]) -> Option<&'k str> {
        let is_damaged =
            |value: &Value| value.is_null() || value.as_array().is_some_and(|all| all.iter().any(Value::is_null));
        keys.iter().copied().find(|key| self.member(key).is_some_and(is_damaged))
    }
}

/// Reads the given keys of an object as one of the `gltf` crate's types. Invalid values take their defaults.
pub(crate) fn typed<T: for<'de> Deserialize<'de>>(object: &Value, keys: &[&str]) -> Option<T> {
    let entries = object.as_object()?.iter().map(|(key, value)| (key.as_str(), value));
    let valid = entries.filter(|(key, _)| keys.contains(key) && object.damaged(&[key]).is_none());
    T::deserialize(serde::de::value::MapDeserializer::<_, serde_json::Error>::new(valid)).ok()
}

/// One step of a JSON pointer.
pub(crate) fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) { key.replace('~', "~0").replace('/', "~1").into() } else { key.into() }
}
