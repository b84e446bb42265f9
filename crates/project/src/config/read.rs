//! Reads a tree into any serde type, and finds every mistake in it, where serde alone stops at the first.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, Unexpected, Visitor};
use stages::Stage;

use super::tree::{Data, Node};
use crate::error::Mistake;

/// Each mistake costs another pass, and nobody reads more than this many.
const MOST_MISTAKES: usize = 100;

/// `other_keys` are those that the same table may hold for another reader. They are suggested for an unknown key too.
pub(super) fn read<T: DeserializeOwned>(node: &Node, other_keys: &[&str], mistakes: &mut Vec<Mistake>) -> Option<T> {
    read_with(node, other_keys, mistakes, |reader| T::deserialize(reader))
}

/// Each time that a value is refused, takes it out of a copy of the tree and tries again.
pub(super) fn read_with<T>(
    node: &Node,
    other_keys: &[&str],
    mistakes: &mut Vec<Mistake>,
    attempt: impl Fn(Reader) -> Result<T, Refusal>,
) -> Option<T> {
    let mut node = Cow::Borrowed(node);
    for _ in 0..MOST_MISTAKES {
        let refusal = match attempt(Reader(&node)) {
            Ok(value) => return Some(value),
            Err(refusal) => refusal.blaming(&node),
        };
        mistakes.extend(refusal.to_mistake(other_keys));
        if !prune(node.to_mut(), &refusal.path) {
            break;
        }
    }
    None
}

/// Removes the node at a path. False if there is none, as for the empty path.
fn prune(node: &mut Node, path: &[Step]) -> bool {
    let was_removed = match (&mut node.data, path) {
        (Data::Table(table), [Step::Key(key)]) => Arc::make_mut(table).remove(key).is_some(),
        (Data::List(items), [Step::Index(index)]) if *index < items.len() => {
            items.remove(*index);
            true
        }
        (Data::Table(table), [Step::Key(key), rest @ ..]) => {
            return Arc::make_mut(table).get_mut(key).is_some_and(|child| prune(child, rest));
        }
        (Data::List(items), [Step::Index(index), rest @ ..]) => {
            return items.get_mut(*index).is_some_and(|child| prune(child, rest));
        }
        _ => false,
    };
    node.was_pruned |= was_removed;
    was_removed
}

#[derive(Debug)]
enum Step {
    Key(String),
    Index(usize),
}

#[derive(Debug)]
enum Cause {
    UnknownName {
        name: String,
        known: &'static [&'static str],
    },
    Missing,
    /// It follows from a mistake that is already reported.
    AlreadyReported,
    Other,
}

/// Serde's error, with the way to the node that it is about.
#[derive(Debug)]
pub(super) struct Refusal {
    mistake: Box<Mistake>,
    cause: Cause,
    path: Vec<Step>,
}

impl Refusal {
    fn new(message: String, cause: Cause) -> Self {
        Self { mistake: Box::new(Mistake::new(message)), cause, path: Vec::new() }
    }

    /// The innermost node keeps the blame.
    fn blaming(mut self, node: &Node) -> Self {
        if self.path.is_empty() {
            self.mistake.origin.get_or_insert_with(|| node.blame().clone());
            if node.was_pruned && matches!(self.cause, Cause::Missing) {
                self.cause = Cause::AlreadyReported;
            }
        }
        self
    }

    /// Called by each table and list on the way out, with the child that the refusal came from.
    fn in_child(self, step: Step, child: &Node) -> Self {
        let mut refusal = self.blaming(child);
        refusal.path.insert(0, step);
        refusal
    }

    fn to_mistake(&self, other_keys: &[&str]) -> Option<Mistake> {
        let mistake = (*self.mistake).clone();
        match &self.cause {
            Cause::AlreadyReported => None,
            Cause::Missing | Cause::Other => Some(mistake),
            Cause::UnknownName { name, .. } if Stage::ALL.iter().any(|stage| stage.name() == name) => Some(
                mistake.helping(format!("it belongs to a class: put it under [class.NAME], or set class.NAME.{name}")),
            ),
            Cause::UnknownName { name, known } => {
                let other_keys = if self.path.len() == 1 { other_keys } else { &[] };
                Some(mistake.suggesting(name, known.iter().chain(other_keys).copied()))
            }
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.mistake.message)
    }
}

impl std::error::Error for Refusal {}

/// Serde names Rust's types, which mean nothing to a lead.
fn in_plain_words(expected: &dyn Expected) -> String {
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
        Self::custom(format!("expected {}, found {found}", in_plain_words(expected)))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::new(format!("expected {expected}, found {length}"), Cause::Missing)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("`{name}` is not a choice here"), Cause::UnknownName { name: name.into(), known })
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("unknown key `{name}`"), Cause::UnknownName { name: name.into(), known })
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new(format!("`{name}` is missing"), Cause::Missing)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(&'a Node);

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match &self.0.data {
            Data::Text(text) | Data::Date(text) => visitor.visit_str(text),
            Data::Integer(number) => visitor.visit_i64(*number),
            Data::Float(number) => visitor.visit_f64(*number),
            Data::Flag(flag) => visitor.visit_bool(*flag),
            Data::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Data::Table(table) => visitor.visit_map(Entries { entries: table.iter(), current: None }),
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

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Node>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Refusal;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Refusal> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        match seed.deserialize(Reader(item)) {
            Ok(value) => Ok(Some(value)),
            Err(refusal) => Err(refusal.in_child(Step::Index(index), item)),
        }
    }
}

struct Entries<'a> {
    entries: std::collections::btree_map::Iter<'a, String, Node>,
    /// The entry whose key was read last.
    current: Option<(&'a String, &'a Node)>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Refusal> {
        self.current = self.entries.next();
        let Some((key, value)) = self.current else { return Ok(None) };
        match seed.deserialize(StrDeserializer::<Refusal>::new(key)) {
            Ok(key) => Ok(Some(key)),
            Err(mut refusal) => {
                refusal.mistake.origin = Some(value.key.clone());
                Err(refusal.in_child(Step::Key(key.clone()), value))
            }
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Refusal> {
        let Some((key, value)) = self.current.take() else { return Err(de::Error::custom("a value has no key")) };
        seed.deserialize(Reader(value)).map_err(|refusal| refusal.in_child(Step::Key(key.clone()), value))
    }
}
