//! How two versions of a class's options compare.

use std::fmt;

use serde::Serialize;

use super::Game;
use super::units::{Length, Unit};

const NOT_SET: &str = "not set";

/// A change to an option that is not provably stricter.
#[derive(Clone, Debug, PartialEq)]
pub struct Loosening {
    /// Within the class.
    pub key: Vec<String>,
    pub old: String,
    pub new: String,
    /// It is a limit that has eased. Any other change only may let more through.
    pub is_limit: bool,
}

impl fmt::Display for Loosening {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let verb = if self.is_limit { " is loosened" } else { "" };
        write!(out, "{}{verb}: {} → {}", self.key.join("."), self.old, self.new)
    }
}

/// Collects loosenings. Each method is for one kind of option, and knows which way that kind is stricter.
pub(crate) struct Comparison<'a> {
    pub(crate) old_game: &'a Game,
    pub(crate) new_game: &'a Game,
    table: Vec<String>,
    pub(crate) found: Vec<Loosening>,
}

/// Much as the config writes it.
fn shown(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(value) if !value.is_null() => value.to_string(),
        _ => NOT_SET.into(),
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(old_game: &'a Game, new_game: &'a Game) -> Self {
        Self { old_game, new_game, table: Vec::new(), found: Vec::new() }
    }

    fn note(&mut self, key: &str, old: String, new: String, is_limit: bool) {
        let mut path = self.table.clone();
        path.push(key.into());
        self.found.push(Loosening { key: path, old, new, is_limit });
    }

    /// Compares keys of the table `key`.
    pub(crate) fn within(&mut self, key: &str, compare: impl FnOnce(&mut Self)) {
        self.table.push(key.into());
        compare(self);
        self.table.pop();
    }

    /// A table that turns rules on. Adding it is stricter.
    pub(crate) fn table<T>(
        &mut self,
        key: &str,
        old: Option<&T>,
        new: Option<&T>,
        compare: impl FnOnce(&T, &T, &mut Self),
    ) {
        match (old, new) {
            (Some(old), Some(new)) => self.within(key, |comparison| compare(old, new, comparison)),
            (Some(_), None) => self.note(key, "on".into(), "off".into(), false),
            (None, _) => {}
        }
    }

    /// `true` is stricter.
    pub(crate) fn switch(&mut self, key: &str, old: bool, new: bool) {
        if old && !new {
            self.note(key, shown(&old), shown(&new), false);
        }
    }

    /// Less is stricter, and `None` is no limit.
    pub(crate) fn maximum(&mut self, key: &str, old: Option<f64>, new: Option<f64>, unit: Unit) {
        self.limit(key, old, new, unit, |old, new| new > old);
    }

    /// More is stricter, and `None` is no limit.
    pub(crate) fn minimum(&mut self, key: &str, old: Option<f64>, new: Option<f64>, unit: Unit) {
        self.limit(key, old, new, unit, |old, new| new < old);
    }

    fn limit(&mut self, key: &str, old: Option<f64>, new: Option<f64>, unit: Unit, is_looser: fn(f64, f64) -> bool) {
        match (old, new) {
            (Some(old), None) => self.note(key, unit.show(old), "no limit".into(), true),
            (Some(old), Some(new)) if is_looser(old, new) => self.note(key, unit.show(old), unit.show(new), true),
            _ => {}
        }
    }

    /// A [`Self::maximum`] in metres.
    pub(crate) fn allowance(&mut self, key: &str, old: impl Into<Option<Length>>, new: impl Into<Option<Length>>) {
        let metres = |length: Option<Length>| length.map(|length| length.0);
        self.maximum(key, metres(old.into()), metres(new.into()), Unit::Metres);
    }

    /// Neither value is stricter than another.
    pub(crate) fn setting<T: Serialize + PartialEq>(&mut self, key: &str, old: &T, new: &T) {
        if old != new {
            self.note(key, shown(old), shown(new), false);
        }
    }

    /// Having one is stricter than having none.
    pub(crate) fn requirement<T: Serialize + PartialEq>(&mut self, key: &str, old: &Option<T>, new: &Option<T>) {
        if old.is_some() {
            self.setting(key, old, new);
        }
    }

    /// Having none is stricter than having one.
    pub(crate) fn exemption<T: Serialize + PartialEq>(&mut self, key: &str, old: &Option<T>, new: &Option<T>) {
        if new.is_some() {
            self.setting(key, old, new);
        }
    }

    /// More items are stricter.
    pub(crate) fn requirements<T: Serialize + PartialEq>(&mut self, key: &str, old: &[T], new: &[T]) {
        if old.iter().any(|item| !new.contains(item)) {
            self.setting(key, &old, &new);
        }
    }

    /// Fewer items are stricter.
    pub(crate) fn exemptions<T: Serialize + PartialEq>(&mut self, key: &str, old: &[T], new: &[T]) {
        if new.iter().any(|item| !old.contains(item)) {
            self.setting(key, &old, &new);
        }
    }
}
