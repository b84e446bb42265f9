use std::collections::{BTreeMap, BTreeSet};

use crate::document::references::{self, List};
use crate::document::texture::TextureChange;
use crate::{Document, Result};

/// Also removes the unused materials that hold on to a texture.
pub fn remove_unused_textures(document: &mut Document) -> Result<()> {
    let mut holders = document.unused(List::Materials);
    holders.retain(|&material| !document.source.materials[material].bindings.is_empty());
    document.remove(List::Materials, &holders)?;
    for list in [List::Textures, List::Images] {
        document.remove(list, &document.unused(list))?;
    }
    Ok(())
}

/// Keeps the first of the images that have the same bytes.
pub fn merge_duplicate_textures(document: &mut Document) -> Result<()> {
    let repeats = share_equal_images(document);
    document.remove(List::Images, &repeats)
}

/// Returns the images that are no longer needed.
pub(crate) fn share_equal_images(document: &mut Document) -> BTreeSet<usize> {
    let (mut first_of, mut firsts) = (BTreeMap::new(), Vec::new());
    for image in 0..document.list(List::Images).len() {
        let bytes = document.picture(image).bytes();
        firsts.push(bytes.map_or(image, |bytes| *first_of.entry(bytes).or_insert(image)));
    }
    references::renumber(&mut document.json, List::Images, |old| Some(firsts[old]));
    (0..firsts.len()).filter(|&image| firsts[image] != image).collect()
}

/// Turns a DirectX normal map into an OpenGL one.
pub fn flip_green(document: &mut Document, images: &[usize]) -> Result<()> {
    for &image in images {
        document.change_texture(image, TextureChange { flips_green: true, size: None })?;
    }
    Ok(())
}

/// Brings each texture's longest side down to `limit`. Sides that were powers of two stay so.
pub fn shrink_textures(document: &mut Document, limit: u32) -> Result<()> {
    resize(document, |size| {
        let longest = size[0].max(size[1]);
        if longest <= limit {
            return size;
        }
        let wanted = if size.iter().all(|side| side.is_power_of_two()) { 1 << limit.max(1).ilog2() } else { limit };
        size.map(|side| ((f64::from(side) * f64::from(wanted) / f64::from(longest)).round() as u32).max(1))
    })
}

/// Takes each side to the nearest power of two.
pub fn resize_to_power_of_two(document: &mut Document) -> Result<()> {
    let nearest = |side: u32| {
        let below = 1 << side.max(1).ilog2();
        if side.saturating_sub(below) <= below / 2 { below } else { 2 * below }
    };
    resize(document, |size| size.map(nearest))
}

fn resize(document: &mut Document, new_size: impl Fn([u32; 2]) -> [u32; 2]) -> Result<()> {
    for image in references::used(&document.json, List::Images) {
        let Some(header) = document.picture(image).header else { continue };
        let size = new_size([header.width, header.height]);
        if size != [header.width, header.height] {
            document.change_texture(image, TextureChange { size: Some(size), flips_green: false })?;
        }
    }
    Ok(())
}
