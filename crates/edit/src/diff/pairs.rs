//! Which item of the old model is which of the new.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::change::{Change, Kind, What};

pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

#[derive(Debug, Default)]
pub(super) struct Pairs {
    /// From the old to the new.
    pub(super) paired: BTreeMap<usize, usize>,
    /// Those of each side that have no partner yet.
    pub(super) left: [BTreeSet<usize>; 2],
}

impl Pairs {
    pub(super) fn new(left: [BTreeSet<usize>; 2]) -> Self {
        Self { paired: BTreeMap::new(), left }
    }

    pub(super) fn pair(&mut self, old: usize, new: usize) {
        self.left[OLD].remove(&old);
        self.left[NEW].remove(&new);
        self.paired.insert(old, new);
    }

    /// Pairs those with the same key, in order. `key` is given a side and an item.
    pub(super) fn pair_by<K: Ord>(&mut self, key: impl Fn(usize, usize) -> Option<K>) {
        let mut waiting: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
        for &new in &self.left[NEW] {
            if let Some(key) = key(NEW, new) {
                waiting.entry(key).or_default().push_back(new);
            }
        }
        for old in self.left[OLD].clone() {
            if let Some(new) = key(OLD, old).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.pair(old, new);
            }
        }
    }

    pub(super) fn pair_where(&mut self, is_match: impl Fn(usize, usize) -> bool) {
        for old in self.left[OLD].clone() {
            if let Some(&new) = self.left[NEW].iter().find(|&&new| is_match(old, new)) {
                self.pair(old, new);
            }
        }
    }

    /// What was removed, added and renamed. `name` is given a side and an item.
    pub(super) fn changes<'a>(
        &self,
        kind: impl Fn(usize, usize) -> Kind,
        name: impl Fn(usize, usize) -> &'a str,
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        for (side, what) in [(OLD, What::Removed), (NEW, What::Added)] {
            changes.extend(
                self.left[side].iter().map(|&item| Change::new(kind(side, item), name(side, item), what.clone())),
            );
        }
        for (&old, &new) in self.paired.iter().filter(|&(&old, &new)| name(OLD, old) != name(NEW, new)) {
            changes.push(Change::new(kind(NEW, new), name(NEW, new), What::Renamed { from: name(OLD, old).into() }));
        }
        changes
    }
}
