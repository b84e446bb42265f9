//! A material of an FBX or an MTL, in terms that both share, and its glTF form.

use std::collections::BTreeMap;

use geometry::{DAffine2, DVec2, DVec3};
use serde_json::{Value, json};

use super::Import;
use super::builder::Builder;
use super::textures::Textures;
use crate::extensions;
use crate::problem::Problem;

/// The key, in a converted material, of the slots that glTF lacks. Rules find any slot, so their textures count.
pub(super) const OTHER_SLOTS: &str = "otherSlots";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Slot {
    BaseColor,
    Opacity,
    Normal,
    Emission,
    Occlusion,
    Roughness,
    Metalness,
    Other(String),
}

#[derive(Clone)]
pub(super) struct SourceMaterial<'a> {
    pub(super) name: String,
    pub(super) color: DVec3,
    pub(super) opacity: f64,
    pub(super) roughness: f64,
    pub(super) metallic: f64,
    pub(super) emission: DVec3,
    pub(super) is_double_sided: bool,
    pub(super) textures: Vec<SourceTexture<'a>>,
    pub(super) extras: Option<Value>,
}

impl SourceMaterial<'_> {
    pub(super) fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            color: DVec3::ONE,
            opacity: 1.0,
            roughness: 1.0,
            metallic: 0.0,
            emission: DVec3::ZERO,
            is_double_sided: false,
            textures: Vec::new(),
            extras: None,
        }
    }

    fn texture(&self, slot: &Slot) -> Option<&SourceTexture<'_>> {
        self.textures.iter().find(|texture| texture.slot == *slot)
    }
}

#[derive(Clone)]
pub(super) struct SourceTexture<'a> {
    pub(super) slot: Slot,
    pub(super) written_path: String,
    /// The file that the path is written in.
    pub(super) written_in: String,
    /// Empty unless the model holds the image itself.
    pub(super) embedded: &'a [u8],
    pub(super) uv_set: &'a str,
    pub(super) is_clamped: [bool; 2],
    /// With V running up, as both formats have it.
    pub(super) offset: DVec2,
    pub(super) scale: DVec2,
    pub(super) angle: f64,
}

impl SourceTexture<'_> {
    pub(super) fn new(slot: Slot, written_in: &str) -> Self {
        Self {
            slot,
            written_path: String::new(),
            written_in: written_in.into(),
            embedded: &[],
            uv_set: "",
            is_clamped: [false; 2],
            offset: DVec2::ZERO,
            scale: DVec2::ONE,
            angle: 0.0,
        }
    }

    /// `KHR_texture_transform`, where V runs down.
    fn transform(&self) -> Option<Value> {
        let matrix = DAffine2::from_scale_angle_translation(self.scale, self.angle, self.offset);
        if !matrix.is_finite() || matrix.abs_diff_eq(DAffine2::IDENTITY, 1e-9) {
            return None;
        }
        let top_left = matrix.transform_point2(DVec2::Y);
        Some(
            json!({ "offset": [top_left.x, 1.0 - top_left.y], "scale": self.scale.to_array(), "rotation": self.angle }),
        )
    }
}

/// The materials that a node has, each with the names of the UV sets of the first mesh that it is on.
pub(super) fn in_use(scene: &ufbx::Scene) -> Vec<(&ufbx::Material, Vec<&str>)> {
    let mut found = BTreeMap::new();
    for node in &scene.nodes {
        let Some(mesh) = &node.mesh else { continue };
        for material in &node.materials {
            let uv_sets = || mesh.uv_sets.iter().take(super::meshes::MOST_SETS).map(|set| &*set.name).collect();
            found.entry(material.element.typed_id).or_insert_with(|| (material, uv_sets()));
        }
    }
    found.into_values().collect()
}

pub(super) fn to_json(
    source: &SourceMaterial,
    uv_sets: &[&str],
    textures: &mut Textures,
    gltf: &mut Builder,
    import: &mut Import,
) -> Result<Value, Problem> {
    let has = |slot: Slot| source.texture(&slot).is_some();
    // A texture takes the place of the value, as in Blender. Exporters leave a stale value beside it.
    let factor = |slot: Slot, value: f64| if has(slot) || value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) };
    let [red, green, blue] = source.color.to_array().map(|value| factor(Slot::BaseColor, value));
    let opacity = factor(Slot::Opacity, source.opacity);
    let mut material = json!({
        "name": source.name,
        "alphaMode": if has(Slot::Opacity) || opacity < 1.0 { "BLEND" } else { "OPAQUE" },
        "doubleSided": source.is_double_sided,
        "emissiveFactor": source.emission.to_array().map(|value| factor(Slot::Emission, value)),
        "pbrMetallicRoughness": {
            "baseColorFactor": [red, green, blue, opacity],
            "metallicFactor": factor(Slot::Metalness, source.metallic),
            "roughnessFactor": factor(Slot::Roughness, source.roughness),
        },
    });
    if let Some(extras) = &source.extras {
        material["extras"] = extras.clone();
    }

    // glTF has opacity only as the alpha of the base colour.
    let color = source.texture(&Slot::BaseColor);
    let mask = source.texture(&Slot::Opacity);
    if let Some(shown) = color.or(mask) {
        let image = textures.base_color(color, mask, gltf, import)?;
        material["pbrMetallicRoughness"]["baseColorTexture"] = slot_json(shown, image, uv_sets, textures, gltf);
    }
    for (number, texture) in source.textures.iter().enumerate() {
        let is_base = |base: Option<&SourceTexture>| base.is_some_and(|base| base.written_path == texture.written_path);
        if matches!(texture.slot, Slot::BaseColor | Slot::Opacity) && is_base(color.or(mask)) {
            continue;
        }
        let image = textures.image(texture, gltf, import)?;
        let slot = slot_json(texture, image, uv_sets, textures, gltf);
        let place = match &texture.slot {
            Slot::Normal => &mut material["normalTexture"],
            Slot::Emission => &mut material["emissiveTexture"],
            Slot::Occlusion => &mut material["occlusionTexture"],
            Slot::Opacity => &mut material[OTHER_SLOTS]["opacityTexture"],
            Slot::Roughness => &mut material[OTHER_SLOTS]["roughnessTexture"],
            Slot::Metalness => &mut material[OTHER_SLOTS]["metalnessTexture"],
            Slot::BaseColor => &mut material[OTHER_SLOTS]["layerTexture"],
            Slot::Other(name) => &mut material[OTHER_SLOTS][format!("{name:.40}Texture")],
        };
        if place.is_null() {
            *place = slot;
        } else {
            material[OTHER_SLOTS][format!("layer{number}Texture")] = slot;
        }
    }
    Ok(material)
}

fn slot_json(
    source: &SourceTexture,
    image: usize,
    uv_sets: &[&str],
    textures: &mut Textures,
    gltf: &mut Builder,
) -> Value {
    let mut slot = json!({ "index": textures.texture(image, source.is_clamped, gltf) });
    if let Some(set @ 1..) = uv_sets.iter().position(|name| *name == source.uv_set) {
        slot["texCoord"] = set.into();
    }
    if let Some(transform) = source.transform() {
        slot["extensions"][extensions::TRANSFORM] = transform;
    }
    slot
}
