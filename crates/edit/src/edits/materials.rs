use std::collections::{BTreeMap, BTreeSet};

use crate::document::references::{self, List, pointed_at};
use crate::json::JsonMut;
use crate::{Document, Result};

pub fn remove_unused_materials(document: &mut Document) -> Result<()> {
    // An unused material can hold the only reference to its own coarser LODs.
    loop {
        let unused = document.unused(List::Materials);
        if unused.is_empty() {
            return Ok(());
        }
        document.remove(List::Materials, &unused)?;
    }
}

/// Merges the materials that agree in everything, their names too, and that no clip changes.
pub fn merge_duplicate_materials(document: &mut Document) -> Result<()> {
    let animated: BTreeSet<usize> =
        document.channels().filter_map(|channel| Some(pointed_at(channel, List::Materials)?.0)).collect();
    let (mut first_of, mut firsts) = (BTreeMap::new(), Vec::new());
    for (index, material) in document.list(List::Materials).iter().enumerate() {
        let is_apart = animated.contains(&index) || document.may_be_referred_to(index);
        firsts.push(if is_apart { index } else { *first_of.entry(material.to_string()).or_insert(index) });
    }
    references::renumber(&mut document.json, List::Materials, |old| Some(firsts[old]));
    Ok(())
}

pub fn make_opaque(document: &mut Document, materials: &[usize]) -> Result<()> {
    for &material in materials {
        document.json["materials"][material].take_key("alphaMode");
    }
    Ok(())
}
