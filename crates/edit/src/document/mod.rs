//! A glTF document that can be changed, and written again either over its file or as a new GLB.

pub(crate) mod array;
mod container;
pub(crate) mod extensions;
pub(crate) mod geometry;
pub(crate) mod nodes;
mod pack;
pub(crate) mod references;
mod save;
mod splice;
pub(crate) mod texture;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use model::{Json, Model};
use serde_json::{Value, json};

use self::array::Array;
pub use self::container::TextDocument;
pub(crate) use self::pack::Packing;
use self::references::List;
pub use self::save::Saved;
use self::texture::TextureChange;
use crate::json::JsonMut;
use crate::{Error, Result};

/// The lists whose items are of no use unless something refers to them.
const SWEPT: [List; 8] = [
    List::Meshes,
    List::Skins,
    List::Cameras,
    List::Materials,
    List::Textures,
    List::Images,
    List::Samplers,
    List::Accessors,
];

#[derive(Debug)]
pub struct Document<'a> {
    /// An invalid value is `null` here, so every index is in range. Saving puts its text back.
    pub(crate) json: Value,
    /// The model as it was read. Its indices hold for a list until an item of that list is removed.
    pub(crate) source: &'a Model,
    /// What is known of the items of each list that has changed, beside their JSON.
    items: BTreeMap<List, Vec<Item>>,
    /// The numbers in unknown extensions.
    possible_indices: BTreeMap<usize, String>,
}

#[derive(Clone, Debug, Default)]
struct Item {
    /// Its index in the source. `None` if an edit added it.
    origin: Option<usize>,
    /// An accessor's numbers, once they have been asked for.
    array: OnceCell<Rc<Array>>,
    /// An accessor or image whose bytes must be written anew.
    is_edited: bool,
    texture: TextureChange,
}

/// Which items go, of those that nothing refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sweep {
    All,
    /// Those that an edit took the last reference from.
    Orphaned,
}

impl<'a> Document<'a> {
    pub fn new(source: &'a Model) -> Self {
        let json = source.json().clone();
        let items = |list: List| (0..json.list(list.key()).len()).map(|n| Item { origin: Some(n), ..Item::default() });
        let items = SWEPT.into_iter().chain([List::Views]).map(|list| (list, items(list).collect())).collect();
        Self { possible_indices: extensions::possible_indices(&json), items, json, source }
    }

    pub fn is_changed(&self) -> bool {
        self.items.values().flatten().any(|item| item.is_edited) || self.json != *self.source.json()
    }

    pub(crate) fn list(&self, list: List) -> &[Value] {
        self.json.list(list.key())
    }

    pub(crate) fn add(&mut self, list: List, item: Value) -> usize {
        if let Some(items) = self.items.get_mut(&list) {
            items.push(Item::default());
        }
        self.json.push_item(list.key(), item)
    }

    fn item_mut(&mut self, list: List, index: usize) -> &mut Item {
        &mut self.items.entry(list).or_default()[index]
    }

    pub(crate) fn array(&self, accessor: usize) -> Result<Rc<Array>> {
        let item = &self.items[&List::Accessors][accessor];
        if let Some(array) = item.array.get() {
            return Ok(Rc::clone(array));
        }
        let stored = item.origin.and_then(|origin| self.source.accessor(origin));
        let stored = stored.ok_or_else(|| Error::new(format!("accessor {accessor} cannot be read")))?;
        Ok(Rc::clone(item.array.get_or_init(|| Rc::new(Array::read(stored)))))
    }

    /// The array of the accessor that `owner[key]` names.
    pub(crate) fn array_at(&self, owner: &Value, key: &str) -> Result<Rc<Array>> {
        self.array(owner.whole(key).ok_or_else(|| Error::new(format!("its {key} data is not there")))?)
    }

    pub(crate) fn add_array(&mut self, array: Array) -> usize {
        let accessor = self.add(List::Accessors, json!({}));
        self.store_array(accessor, Rc::new(array));
        accessor
    }

    /// Changes an accessor for all that use it.
    pub(crate) fn set_array(&mut self, accessor: usize, array: Array) -> Result<()> {
        if !self.json["accessors"][accessor].has("bufferView") {
            for id in self.primitives() {
                if self.primitive(id)["attributes"].entries().any(|(_, index)| index.as_index() == Some(accessor)) {
                    self.unpack_draco(id)?;
                }
            }
        }
        self.store_array(accessor, Rc::new(array));
        Ok(())
    }

    fn store_array(&mut self, accessor: usize, array: Rc<Array>) {
        let item = self.item_mut(List::Accessors, accessor);
        (item.array, item.is_edited) = (array.into(), true);
    }

    /// Has an accessor or an image written to a buffer view of its own, with the same content.
    pub(crate) fn move_to_own_view(&mut self, list: List, index: usize) {
        self.item_mut(list, index).is_edited = true;
    }

    /// The last item of a list that an unknown extension may refer to, and that extension.
    fn last_pinned(&self, list: List) -> Option<(usize, &str)> {
        let count = self.source.json().list(list.key()).len();
        self.possible_indices.range(..count).next_back().map(|(&index, name)| (index, name.as_str()))
    }

    /// Whether the item can go without moving an index that an unknown extension may hold.
    pub(crate) fn can_remove(&self, list: List, index: usize) -> bool {
        self.last_pinned(list).is_none_or(|(last, _)| index > last)
    }

    pub(crate) fn may_be_referred_to(&self, index: usize) -> bool {
        self.possible_indices.contains_key(&index)
    }

    /// Removes items, and every reference to them.
    pub(crate) fn remove(&mut self, list: List, removed: &BTreeSet<usize>) -> Result<()> {
        let Some(&first) = removed.first() else { return Ok(()) };
        if let Some((_, extension)) = self.last_pinned(list).filter(|_| !self.can_remove(list, first)) {
            let key = list.key();
            return Err(Error::new(format!("that would renumber its {key}, which {extension} may refer to by number")));
        }
        self.remove_unchecked(list, removed);
        Ok(())
    }

    /// Removes those of the items that [`Self::can_remove`] allows. Returns whether any went.
    pub(crate) fn remove_if_possible(&mut self, list: List, mut removed: BTreeSet<usize>) -> bool {
        removed.retain(|&index| self.can_remove(list, index));
        if !removed.is_empty() {
            self.remove_unchecked(list, &removed);
        }
        !removed.is_empty()
    }

    fn remove_unchecked(&mut self, list: List, removed: &BTreeSet<usize>) {
        let kept: Vec<usize> = (0..self.list(list).len()).filter(|index| !removed.contains(index)).collect();
        let mut json = self.json.take_items(list.key());
        self.json.set_items(list.key(), kept.iter().map(|&index| json[index].take()).collect());
        if let Some(items) = self.items.get_mut(&list) {
            *items = kept.iter().map(|&index| std::mem::take(&mut items[index])).collect();
        }
        references::renumber(&mut self.json, list, |old| kept.binary_search(&old).ok());
    }

    pub(crate) fn unused(&self, list: List) -> BTreeSet<usize> {
        let used = references::used(&self.json, list);
        (0..self.list(list).len()).filter(|index| !used.contains(index)).collect()
    }

    pub(crate) fn sweep(&mut self, sweep: Sweep) {
        for list in SWEPT {
            // A material can hold the last reference to another.
            while self.sweep_list(list, sweep) && list == List::Materials {}
        }
    }

    pub(crate) fn sweep_list(&mut self, list: List, sweep: Sweep) -> bool {
        let mut unused = self.unused(list);
        if sweep == Sweep::Orphaned && !unused.is_empty() {
            let was_used = references::used(self.source.json(), list);
            unused.retain(|&index| self.items[&list][index].origin.is_none_or(|origin| was_used.contains(&origin)));
        }
        self.remove_if_possible(list, unused)
    }
}
