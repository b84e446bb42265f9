//! What an FBX material says, whichever program's shader it is.

use std::collections::BTreeSet;

use geometry::{DVec2, DVec3};
use ufbx::{MaterialMap, ShaderType, WrapMode};

use super::materials::{Slot, SourceMaterial, SourceTexture};
use super::nodes::user_properties;

/// Any number of materials may share one layered texture, and each gets a copy of its list.
const MOST_LAYERS: usize = 64;

pub(super) fn read<'a>(material: &'a ufbx::Material, model_path: &str) -> SourceMaterial<'a> {
    let pbr = &material.pbr;
    let fbx = &material.fbx;
    let is_classic = !material.features.pbr.enabled || material.shader_type == ShaderType::BlenderPhong;
    let mut maps = vec![
        (&pbr.base_color, Slot::BaseColor),
        (&pbr.opacity, Slot::Opacity),
        (&pbr.normal_map, Slot::Normal),
        (&pbr.emission_color, Slot::Emission),
        (&pbr.ambient_occlusion, Slot::Occlusion),
        (&pbr.roughness, Slot::Roughness),
        (&pbr.metalness, Slot::Metalness),
    ];
    if is_classic {
        maps.extend([(&fbx.transparency_color, Slot::Opacity), (&fbx.transparency_factor, Slot::Opacity)]);
    }

    let mut textures = Vec::new();
    let mut seen = BTreeSet::new();
    for (map, slot) in maps {
        if let Some(texture) = &map.texture {
            seen.insert(texture.element.element_id);
            if map.texture_enabled {
                add_files(&mut textures, &slot, texture, model_path);
            }
        }
    }
    for used in &material.textures {
        if seen.insert(used.texture.element.element_id) {
            let slot = Slot::Other(used.material_prop.chars().filter(char::is_ascii_alphanumeric).collect());
            add_files(&mut textures, &slot, &used.texture, model_path);
        }
    }
    SourceMaterial {
        name: material.element.name.to_string(),
        color: color(&pbr.base_color, 1.0) * number(&pbr.base_factor, 1.0),
        opacity: opacity(material),
        roughness: number(&pbr.roughness, 1.0),
        metallic: number(&pbr.metalness, 0.0),
        emission: color(&pbr.emission_color, 0.0) * number(&pbr.emission_factor, 1.0),
        is_double_sided: material.features.double_sided.enabled,
        textures,
        extras: user_properties(&material.element.props),
    }
}

pub(super) fn written_path(texture: &ufbx::Texture) -> &str {
    if texture.relative_filename.is_empty() { &texture.absolute_filename } else { &texture.relative_filename }
}

fn number(map: &MaterialMap, default: f64) -> f64 {
    if map.has_value { map.value_vec4.x } else { default }
}

fn color(map: &MaterialMap, default: f64) -> DVec3 {
    if map.has_value && map.value_components >= 3 {
        DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z)
    } else {
        DVec3::splat(number(map, default))
    }
}

fn opacity(material: &ufbx::Material) -> f64 {
    use ShaderType::{BlenderPhong, FbxLambert, FbxPhong, Unknown};
    if material.shader_type == ShaderType::E3DsMaxPhysicalMaterial {
        // Its opacity is only the cut-out.
        return number(&material.pbr.opacity, 1.0) * (1.0 - number(&material.pbr.transmission_factor, 0.0));
    }
    if !matches!(material.shader_type, BlenderPhong | FbxLambert | FbxPhong | Unknown) {
        return number(&material.pbr.opacity, 1.0);
    }
    // Programs disagree on the two transparency values, but each also writes the result.
    if let Some(written) = material.element.props.props.iter().find(|prop| prop.name == "Opacity") {
        return written.value_vec4.x;
    }
    let tint = color(&material.fbx.transparency_color, 0.0).element_sum() / 3.0;
    1.0 - number(&material.fbx.transparency_factor, 0.0) * tint
}

/// A layered texture or a shader node stands for the files under it.
fn add_files<'a>(textures: &mut Vec<SourceTexture<'a>>, slot: &Slot, texture: &'a ufbx::Texture, model_path: &str) {
    for file in (&texture.file_textures).into_iter().take(MOST_LAYERS) {
        if !written_path(file).is_empty() || !file.content.is_empty() {
            textures.push(read_texture(slot.clone(), file, model_path));
        }
    }
}

fn read_texture<'a>(slot: Slot, texture: &'a ufbx::Texture, model_path: &str) -> SourceTexture<'a> {
    let ufbx::Transform { translation, rotation, scale } = texture.uv_transform;
    SourceTexture {
        written_path: written_path(texture).into(),
        embedded: &texture.content,
        uv_set: &texture.uv_set,
        is_clamped: [texture.wrap_u, texture.wrap_v].map(|wrap| wrap == WrapMode::Clamp),
        offset: DVec2::new(translation.x, translation.y),
        scale: DVec2::new(scale.x, scale.y),
        angle: 2.0 * libm::atan2(rotation.z, rotation.w),
        ..SourceTexture::new(slot, model_path)
    }
}
