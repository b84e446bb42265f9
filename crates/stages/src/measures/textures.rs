//! For the measures that read texels.

use geometry::DVec2;
use model::{Binding, Model};

use crate::subject::Uvs;

/// Far enough to repeat a texture past counting, and near enough for a texel's number to fit an `i64`.
const FURTHEST_UV: f64 = 1e9;

/// The first encoding of a slot's texture whose pixels can be read, or else the first of all.
pub(super) fn readable(model: &Model, binding: &Binding) -> Option<usize> {
    let mut encodings = binding.pictures.iter().copied();
    encodings.find(|&index| model.pictures()[index].pixels().is_ok()).or(binding.pictures.first().copied())
}

/// The core slot, or that of an extension such as clearcoat.
pub(super) fn is_normal_slot(binding: &Binding) -> bool {
    binding.slot == "normalTexture" || binding.slot.ends_with("NormalTexture")
}

/// The UVs of a triangle's vertices, each made finite.
pub(super) fn triangle_uvs(uvs: &Uvs, corners: [u32; 3]) -> [DVec2; 3] {
    corners.map(|vertex| {
        let uv = uvs.at(vertex);
        if uv.is_nan() { DVec2::ZERO } else { uv.clamp(DVec2::splat(-FURTHEST_UV), DVec2::splat(FURTHEST_UV)) }
    })
}
