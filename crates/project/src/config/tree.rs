//! TOML as a tree in which every value knows where it was written, so that it can be merged and still be blamed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::error::{Mistake, Origin};

/// The tables whose values are limits: a bare maximum, or `{ min, warn, max }`.
const LIMIT_TABLES: [&str; 2] = ["budget", "total"];

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Text(String),
    Integer(i64),
    Float(f64),
    Flag(bool),
    Date(String),
    List(Vec<Node>),
    /// Shared until it is changed, since classes, presets and profiles each copy much of the tree.
    Table(Arc<BTreeMap<String, Node>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) data: Data,
    pub(crate) origin: Origin,
    /// Where its key is. An item of a list has none, and this is its own origin.
    pub(crate) key: Origin,
    /// A mistaken value was taken out of it, so a key that it now lacks is not a second mistake.
    pub(crate) was_pruned: bool,
}

impl Node {
    /// An empty table, blamed on this node.
    pub(crate) fn emptied(&self) -> Self {
        self.with_entries(BTreeMap::new())
    }

    fn with_entries(&self, entries: BTreeMap<String, Self>) -> Self {
        Self {
            data: Data::Table(Arc::new(entries)),
            origin: self.origin.clone(),
            key: self.key.clone(),
            was_pruned: false,
        }
    }

    fn table(&self) -> Option<&BTreeMap<String, Self>> {
        if let Data::Table(table) = &self.data { Some(table) } else { None }
    }

    pub(crate) fn is_table(&self) -> bool {
        self.table().is_some()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.table()?.get(key)
    }

    /// Empty if it is no table.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.table().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(key, _)| key)
    }

    /// Empty if it is no list.
    pub(crate) fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    /// The items of the list under a key.
    pub(crate) fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The tables of a list such as `[[build]]`. Anything else in it is a mistake.
    pub(crate) fn tables_in_list(&self, name: &str, mistakes: &mut Vec<Mistake>) -> Vec<&Self> {
        if !matches!(self.data, Data::List(_)) || !self.items().iter().all(Self::is_table) {
            let mistake = self.key.mistake(format!("`{name}` is a list of tables"));
            mistakes.push(mistake.helping(format!("start each with [[{name}]]")));
        }
        self.items().iter().filter(|item| item.is_table()).collect()
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    fn number(&self) -> Option<f64> {
        match self.data {
            Data::Integer(number) => Some(number as f64),
            Data::Float(number) => Some(number),
            _ => None,
        }
    }

    /// A number, or text such as "5 mm".
    fn is_amount(&self) -> bool {
        self.number().is_some() || self.text().is_some()
    }

    /// Moves the given keys out, into a table of their own.
    pub(crate) fn take(&mut self, keys: &[&str]) -> Self {
        let mut taken = BTreeMap::new();
        if let Data::Table(table) = &mut self.data {
            let table = Arc::make_mut(table);
            taken.extend(keys.iter().filter_map(|key| table.remove_entry(*key)));
        }
        self.with_entries(taken)
    }

    /// The node at a path, or the last one on the way to it. A number steps into a list.
    pub(crate) fn nearest(&self, path: &[impl AsRef<str>]) -> &Self {
        // A key may itself hold dots, as in `budget."extras.weight"`.
        let mut key = String::new();
        for (index, step) in path.iter().enumerate() {
            if index > 0 {
                key.push('.');
            }
            key.push_str(step.as_ref());
            let item = key.parse::<usize>().ok().and_then(|number| self.items().get(number));
            if let Some(child) = self.get(&key).or(item) {
                return child.nearest(&path[index + 1..]);
            }
        }
        self
    }

    /// Where to point: at a value, or at the key of a table.
    pub(crate) fn blame(&self) -> &Origin {
        if self.is_table() { &self.key } else { &self.origin }
    }

    /// Where to point for a dotted key under this node.
    pub(crate) fn blame_key(&self, dotted_key: &str) -> &Origin {
        self.nearest(&dotted_key.split('.').collect::<Vec<_>>()).blame()
    }

    /// Lays another tree over this one, key by key.
    pub(crate) fn overlay(&mut self, over: &Self) {
        self.overlay_with(over, Self::overlay);
    }

    /// `overlay_child` lays a value over the one that its key has already.
    fn overlay_with(&mut self, over: &Self, overlay_child: fn(&mut Self, &Self)) {
        match (&mut self.data, &over.data) {
            (Data::Table(table), Data::Table(new_entries)) => {
                let table = Arc::make_mut(table);
                for (key, new) in new_entries.iter() {
                    match table.get_mut(key) {
                        Some(old) if LIMIT_TABLES.contains(&key.as_str()) => old.overlay_limit(new),
                        Some(old) => overlay_child(old, new),
                        None => _ = table.insert(key.clone(), new.clone()),
                    }
                }
            }
            // `floating = true` asks for the stage, and keeps what it inherits.
            (Data::Table(_), Data::Flag(true)) => {}
            _ => *self = over.clone(),
        }
    }

    fn overlay_limit(&mut self, over: &Self) {
        // A bare limit is a maximum, and must outlive a `min` or `warn` that is laid over it.
        if self.is_amount() && over.is_table() {
            *self = over.with_entries([("max".into(), self.clone())].into());
        }
        // A new maximum keeps the old minimum, unless it is below that. The old `warn` goes with the old maximum.
        if over.is_amount()
            && let Some(min) = self.get("min")
            && min.number().zip(over.number()).is_none_or(|(min, max)| min <= max)
        {
            *self = over.with_entries([("min".into(), min.clone()), ("max".into(), over.clone())].into());
            return;
        }
        self.overlay_with(over, Self::overlay_limit);
    }

    /// Each value that is no table, and each empty table, under its dotted key.
    pub(crate) fn leaves(&self) -> BTreeMap<String, &Self> {
        let mut leaves = BTreeMap::new();
        for (key, child) in self.entries() {
            let below = child.leaves();
            if below.is_empty() {
                leaves.insert(key.to_owned(), child);
            }
            for (rest, leaf) in below {
                leaves.insert(format!("{key}.{rest}"), leaf);
            }
        }
        leaves
    }

    /// Whether it sets a dotted key, or anything under that key.
    pub(crate) fn sets(&self, dotted_key: &str) -> bool {
        let prefix = format!("{dotted_key}.");
        self.leaves().keys().any(|key| key == dotted_key || key.starts_with(&prefix))
    }
}

/// Inline TOML, the same however the value was laid out. The hashes of build steps depend on this spelling.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.data {
            Data::Text(text) => out.write_str(&toml_string(text)),
            Data::Integer(number) => write!(out, "{number}"),
            Data::Float(number) => write!(out, "{number}"),
            Data::Flag(flag) => write!(out, "{flag}"),
            Data::Date(date) => out.write_str(date),
            Data::List(items) => {
                out.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma_before(index))?;
                }
                out.write_str("]")
            }
            Data::Table(table) => {
                out.write_str("{ ")?;
                for (index, (name, value)) in table.iter().enumerate() {
                    write!(out, "{}{} = {value}", comma_before(index), toml_key(name))?;
                }
                out.write_str(" }")
            }
        }
    }
}

fn comma_before(index: usize) -> &'static str {
    if index == 0 { "" } else { ", " }
}

/// A TOML string on one line. Stored hashes depend on this spelling, so it is not left to a library.
pub(crate) fn toml_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            _ if character.is_control() => quoted += &format!("\\u{:04X}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// In quotes only if it needs them.
pub(crate) fn toml_key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.into() } else { toml_string(name) }
}
