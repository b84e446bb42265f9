use serde::Deserialize;
use serde_json::Value;

/// Reads a document after the schema check, which leaves `null` in place of each invalid value.
pub trait Json {
    /// Whether the key was written, valid or not.
    fn has(&self, key: &str) -> bool;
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

/// As `Value::get`. glTF's objects are small, and most keys differ in length, so to scan one is quicker than to search it.
fn member<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    const SMALL: usize = 11;
    let members = value.as_object()?;
    if members.len() > SMALL {
        return members.get(key);
    }
    members.iter().find(|(name, _)| *name == key).map(|(_, member)| member)
}

impl Json for Value {
    fn has(&self, key: &str) -> bool {
        member(self, key).is_some()
    }

    fn whole(&self, key: &str) -> Option<usize> {
        member(self, key)?.as_index()
    }

    fn number(&self, key: &str) -> Option<f64> {
        member(self, key)?.as_f64()
    }

    fn text(&self, key: &str) -> Option<&str> {
        member(self, key)?.as_str()
    }

    fn list(&self, key: &str) -> &[Value] {
        member(self, key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn extension(&self, name: &str) -> Option<&Value> {
        member(self, "extensions")?.get(name).filter(|value| value.is_object())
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
            |value: &Value| value.is_null() || value.as_array().is_some_and(|all| all.contains(&Value::Null));
        keys.iter().copied().find(|key| member(self, key).is_some_and(is_damaged))
    }
}

/// Reads the given keys of an object as one of the `gltf` crate's types. Invalid values take their defaults.
pub(crate) fn typed<T: for<'de> Deserialize<'de>>(object: &Value, keys: &[&str]) -> Option<T> {
    let entries = object.as_object()?.iter().map(|(key, value)| (key.as_str(), value));
    let valid = entries.filter(|(key, _)| keys.contains(key) && object.damaged(&[key]).is_none());
    T::deserialize(serde::de::value::MapDeserializer::<_, serde_json::Error>::new(valid)).ok()
}

/// One step of a JSON pointer.
pub(crate) fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
