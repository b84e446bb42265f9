use std::collections::{BTreeMap, BTreeSet};

use model::{Json, Model, Picture};

use super::change::{Change, Kind, What};
use super::pairs::{NEW, OLD, Pairs};

pub(super) struct Textures<'a> {
    models: [&'a Model; 2],
    pairs: Pairs,
    pub(super) changes: Vec<Change>,
}

impl Textures<'_> {
    /// Whether a slot that had the one and has the other still has the same texture, changed or not.
    pub(super) fn is_same_one(&self, old: usize, new: usize) -> bool {
        self.pairs.paired.get(&old) == Some(&new) || self.has_same_pixels(old, new)
    }

    fn has_same_pixels(&self, old: usize, new: usize) -> bool {
        difference(&self.models[OLD].pictures()[old], &self.models[NEW].pictures()[new]).is_none()
    }
}

fn difference(old: &Picture, new: &Picture) -> Option<String> {
    if old.bytes() == new.bytes() {
        return None;
    }
    if let (Some(a), Some(b)) = (old.header, new.header)
        && (a.width, a.height) != (b.width, b.height)
    {
        return Some(format!("size, from {} by {} to {} by {} px", a.width, a.height, b.width, b.height));
    }
    match (old.pixels(), new.pixels()) {
        (Ok(old), Ok(new)) if old == new => None,
        _ => Some("pixels".into()),
    }
}

/// Each drawn texture, with the first material and slot that has it.
fn drawn(model: &Model) -> BTreeMap<usize, (&str, &str)> {
    let mut drawn = BTreeMap::new();
    for material in model.possible_materials().into_iter().flatten().map(|index| &model.materials[index]) {
        for binding in &material.bindings {
            if let Some(&picture) = binding.pictures.first() {
                drawn.entry(picture).or_insert((material.name.as_str(), binding.slot.as_str()));
            }
        }
    }
    drawn
}

pub(super) fn compare(models: [&Model; 2]) -> Textures<'_> {
    let slots = models.map(drawn);
    let own_name = |side: usize, image: usize| models[side].json()["images"][image].text("name");
    let file_name = |side: usize, image: usize| {
        let uri = models[side].json()["images"][image].text("uri").filter(|uri| !uri.starts_with("data:"))?;
        uri.rsplit(['/', '\\']).next()
    };
    let name = |side, image| own_name(side, image).or(file_name(side, image)).unwrap_or_default();

    let all: [BTreeSet<usize>; 2] = [OLD, NEW].map(|side| slots[side].keys().copied().collect());
    let mut textures = Textures { models, pairs: Pairs::default(), changes: Vec::new() };
    let mut pairs = Pairs::new(all.clone());
    pairs.pair_by(|side, image| Some((name(side, image), models[side].pictures()[image].bytes())));
    pairs.pair_by(|side, image| Some(name(side, image)).filter(|name| !name.is_empty()));
    pairs.pair_where(|old, new| textures.has_same_pixels(old, new));
    // A second copy of the same pixels is a matter of encoding.
    pairs.left[OLD].retain(|&old| !all[NEW].iter().any(|&new| textures.has_same_pixels(old, new)));
    pairs.left[NEW].retain(|&new| !all[OLD].iter().any(|&old| textures.has_same_pixels(old, new)));
    pairs.pair_where(|old, new| {
        slots[OLD][&old] == slots[NEW][&new] && (name(OLD, old).is_empty() || name(NEW, new).is_empty())
    });

    let mut changes = pairs.changes(|_, _| Kind::Texture, name);
    changes.retain(|change| !matches!(change.what, What::Renamed { .. }));
    for (&old, &new) in &pairs.paired {
        // A file's name is lost when it is packed into the model, so only a name of its own can change.
        if let (Some(from), Some(to)) = (own_name(OLD, old), own_name(NEW, new))
            && from != to
        {
            changes.push(Change::new(Kind::Texture, to, What::Renamed { from: from.into() }));
        }
        if let Some(part) = difference(&models[OLD].pictures()[old], &models[NEW].pictures()[new]) {
            changes.push(Change::changed(Kind::Texture, name(NEW, new), part));
        }
    }
    (textures.pairs, textures.changes) = (pairs, changes);
    textures
}
