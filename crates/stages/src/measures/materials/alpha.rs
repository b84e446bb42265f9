//! Masks of the texels whose alpha lies in a range, each made once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;

use model::{Binding, Material, Model, Primitive};

use crate::core::Skipped;
use crate::measures::textures;
use crate::subject::{TexelMask, Uvs, pixels};

/// The alpha channel of a material's base colour texture, on one primitive.
pub(super) struct TextureAlpha<'a> {
    model: &'a Model,
    binding: &'a Binding,
    texture: usize,
    uvs: Uvs<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MaskKey {
    texture: usize,
    wrap: [u8; 2],
    alphas: (u8, u8),
}

#[derive(Default)]
pub(super) struct Masks(BTreeMap<MaskKey, TexelMask>);

impl<'a> TextureAlpha<'a> {
    /// `None` if there is no texture, or it has no alpha channel.
    pub(super) fn of(
        model: &'a Model,
        primitive: &'a Primitive,
        material: &'a Material,
    ) -> Result<Option<Self>, Skipped> {
        let Some(binding) = material.base_color() else { return Ok(None) };
        let has_no_alpha = |&index: &usize| model.pictures()[index].header.is_some_and(|header| !header.may_have_alpha);
        if binding.pictures.iter().all(has_no_alpha) {
            return Ok(None);
        }
        let Some(texture) = textures::readable(model, binding) else { return Ok(None) };
        Ok(Some(Self { model, binding, texture, uvs: Uvs::of(model, primitive, binding)? }))
    }

    /// Whether the triangle with these vertices covers a texel with one of these alphas.
    pub(super) fn has(
        &self,
        corners: [u32; 3],
        alphas: RangeInclusive<u8>,
        masks: &mut Masks,
    ) -> Result<bool, Skipped> {
        let wrap = self.binding.wrap.map(|wrap| wrap as u8);
        let mask =
            match masks.0.entry(MaskKey { texture: self.texture, wrap, alphas: (*alphas.start(), *alphas.end()) }) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let pixels = pixels(&self.model.pictures()[self.texture])?;
                    entry.insert(TexelMask::new(pixels, self.binding, |alpha| alphas.contains(&alpha)))
                }
            };
        Ok(mask.covers(&corners.map(|vertex| self.uvs.at(vertex))))
    }
}
