//! Reads a tree into any serde type, and finds every mistake in it, where serde alone stops at the first.

use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, Unexpected, Visitor};

use super::tree::{Data, Node};
use crate::error::Mistake;

/// Each mistake costs another pass, and nobody reads more than this many.
const MOST_MISTAKES: usize = 100;

/// `beside` are keys that the same table may hold for another reader, to suggest in place of an unknown one.
pub(crate) fn read<T: DeserializeOwned>(node: &Node, beside: &[&str], mistakes: &mut Vec<Mistake>) -> Option<T> {
    read_with(node, beside, mistakes, |reader| T::deserialize(reader))
}

/// Takes out each value that is refused, and tries again.
pub(crate) fn read_with<T>(
    node: &Node,
    beside: &[&str],
    mistakes: &mut Vec<Mistake>,
    attempt: impl Fn(Reader) -> Result<T, Refusal>,
) -> Option<T> {
    let mut node = node.clone();
    for _ in 0..MOST_MISTAKES {
        let refusal = match attempt(Reader(&node)) {
            Ok(value) => return Some(value),
            Err(refusal) => refusal.blaming(&node),
        };
        let address = refusal.address?;
        let is_top = node.entries().any(|(_, child)| std::ptr::eq(child, address));
        let mistake = *refusal.mistake;
        match refusal.cause {
            Cause::Unknown(name, _) if stages::Stage::ALL.iter().any(|stage| stage.name() == name) => mistakes.push(
                mistake.helping(format!("it belongs to a class: put it under [class.NAME], or set class.NAME.{name}")),
            ),
            Cause::Unknown(name, known) => {
                mistakes.push(mistake.suggesting(&name, known.iter().chain(beside.iter().filter(|_| is_top)).copied()))
            }
            Cause::Echo => {}
            Cause::Missing | Cause::Other => mistakes.push(mistake),
        }
        if !prune(&mut node, address) {
            break;
        }
    }
    None
}

fn prune(node: &mut Node, address: *const Node) -> bool {
    let is_found = match &mut node.data {
        Data::List(items) => match items.iter().position(|item| std::ptr::eq(item, address)) {
            Some(index) => Some(items.remove(index)).is_some(),
            None => return items.iter_mut().any(|item| prune(item, address)),
        },
        Data::Table(table) => {
            match table.iter().find(|(_, value)| std::ptr::eq(*value, address)).map(|(key, _)| key.clone()) {
                Some(key) => table.remove(&key).is_some(),
                None => return table.values_mut().any(|value| prune(value, address)),
            }
        }
        _ => false,
    };
    node.was_pruned |= is_found;
    is_found
}

#[derive(Debug)]
enum Cause {
    Unknown(String, &'static [&'static str]),
    Missing,
    /// It follows from a mistake that is already reported.
    Echo,
    Other,
}

#[derive(Debug)]
pub(crate) struct Refusal {
    mistake: Box<Mistake>,
    cause: Cause,
    /// Of the node to blame. It is only ever compared.
    address: Option<*const Node>,
}

impl Refusal {
    fn new(message: String, cause: Cause) -> Self {
        Self { mistake: Box::new(Mistake::new(message)), cause, address: None }
    }

    /// The innermost node keeps the blame.
    fn blaming(mut self, node: &Node) -> Self {
        if self.address.is_none() {
            self.address = Some(node);
            self.mistake.origin.get_or_insert_with(|| node.blame().clone());
            if node.was_pruned && matches!(self.cause, Cause::Missing) {
                self.cause = Cause::Echo;
            }
        }
        self
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.mistake.message)
    }
}

impl std::error::Error for Refusal {}

/// Serde's words for a type, in a lead's.
fn plainly(expected: &dyn Expected) -> String {
    let expected = expected.to_string();
    match expected.as_str() {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number from 0",
        "f32" | "f64" => "a number",
        "a string" => "text in quotes",
        "a sequence" => "a list in [brackets]",
        "a boolean" => "true or false",
        text if text.starts_with("a nonzero") => "a whole number from 1",
        text if text == "a map" || text.starts_with("struct ") => "a table",
        text => text,
    }
    .into()
}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string(), Cause::Other)
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "a table".into(),
            Unexpected::Str(text) => format!("the text {text:?}"),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Float(number) => format!("{number:?}"),
            Unexpected::Bool(flag) => flag.to_string(),
            other => other.to_string(),
        };
        Self::custom(format!("expected {}, found {found}", plainly(expected)))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::new(format!("expected {expected}, found {length}"), Cause::Missing)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("`{name}` is not a choice here"), Cause::Unknown(name.into(), known))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("unknown key `{name}`"), Cause::Unknown(name.into(), known))
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new(format!("`{name}` is missing"), Cause::Missing)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(&'a Node);

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match &self.0.data {
            Data::Text(text) | Data::Date(text) => visitor.visit_str(text),
            Data::Integer(number) => visitor.visit_i64(*number),
            Data::Float(number) => visitor.visit_f64(*number),
            Data::Flag(flag) => visitor.visit_bool(*flag),
            Data::List(items) => visitor.visit_seq(Items(items.iter())),
            Data::Table(table) => visitor.visit_map(Entries { entries: table.iter(), value: None }),
        }
    }

    /// `false` drops what a class would inherit.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if matches!(self.0.data, Data::Flag(false)) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// `true` is a table of defaults.
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Refusal> {
        match self.0.data {
            Data::Flag(true) => Reader(&self.0.emptied()).deserialize_any(visitor),
            Data::List(_) => Err(de::Error::invalid_type(Unexpected::Seq, &visitor)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Refusal> {
        match &self.0.data {
            Data::List(items) if items.len() != length => {
                Err(de::Error::invalid_length(items.len(), &format!("{length} values").as_str()))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, choices: &[&str], visitor: V) -> Result<V::Value, Refusal> {
        match &self.0.data {
            Data::Text(text) => visitor.visit_enum(StrDeserializer::new(text)),
            _ => Err(de::Error::custom(format!("expected one of {choices:?}, found {}", self.0))),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple_struct map
        identifier ignored_any
    }
}

struct Items<'a>(std::slice::Iter<'a, Node>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Refusal;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Refusal> {
        self.0.next().map(|item| seed.deserialize(Reader(item)).map_err(|refusal| refusal.blaming(item))).transpose()
    }
}

struct Entries<'a> {
    entries: std::collections::btree_map::Iter<'a, String, Node>,
    value: Option<&'a Node>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Refusal> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(StrDeserializer::<Refusal>::new(key)).map(Some).map_err(|mut refusal| {
            refusal.mistake.origin = Some(value.key.clone());
            refusal.blaming(value)
        })
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Refusal> {
        let value = self.value.take().ok_or_else(|| <Refusal as de::Error>::custom("a value has no key"))?;
        seed.deserialize(Reader(value)).map_err(|refusal| refusal.blaming(value))
    }
}
