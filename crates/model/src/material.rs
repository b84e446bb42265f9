use geometry::{DAffine2, DVec2, DVec3, DVec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::WrappingMode;
use gltf::json::validation::Checked;
use serde_json::Value;

use crate::extensions;
use crate::json::{Json, escape, typed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    Mask { cutoff: f64 },
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

impl Wrap {
    /// The texel that a sampler reads at `at`, along an axis of `size` texels.
    #[inline]
    pub fn texel(self, at: i64, size: u32) -> u32 {
        let size = i64::from(size);
        let texel = match self {
            Self::Repeat => at.rem_euclid(size),
            Self::Clamp => at.clamp(0, size - 1),
            Self::Mirror => {
                let in_pair = at.rem_euclid(2 * size);
                in_pair.min(2 * size - 1 - in_pair)
            }
        };
        texel as u32
    }
}

/// One slot of a material, with its texture.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The slot's key, such as `baseColorTexture`.
    pub slot: String,
    /// From the material.
    pub pointer: String,
    /// Every encoding of the texture. The one that engines prefer is first, and the fallback last.
    pub pictures: Vec<usize>,
    pub uv_set: usize,
    pub transform: DAffine2,
    pub wrap: [Wrap; 2],
}

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub alpha: Alpha,
    pub double_sided: bool,
    /// The base colour factor, with its alpha.
    pub color: DVec4,
    pub roughness: f64,
    pub metallic: f64,
    pub emission: DVec3,
    /// The slots of any extension too.
    pub bindings: Vec<Binding>,
    /// The materials that `MSFT_lod` puts in its place at a distance.
    pub coarser: Vec<usize>,
}

impl Material {
    pub(crate) fn read(json: &Value, root: &Value) -> Self {
        let keys = ["alphaMode", "alphaCutoff", "doubleSided", "emissiveFactor"];
        let material: gltf::json::Material = typed(json, &keys).unwrap_or_default();
        let keys = ["baseColorFactor", "roughnessFactor", "metallicFactor"];
        let pbr: gltf::json::material::PbrMetallicRoughness =
            typed(&json["pbrMetallicRoughness"], &keys).unwrap_or_default();
        let mut bindings = Vec::new();
        find_bindings(json, root, "", &mut bindings);
        let color = match json.extension(extensions::SPECULAR_GLOSSINESS) {
            Some(diffuse) => [0, 1, 2, 3].map(|channel| diffuse["diffuseFactor"][channel].as_f64().unwrap_or(1.0)),
            None => pbr.base_color_factor.0.map(f64::from),
        };
        let levels = json.extension(extensions::LOD).into_iter().flat_map(|lod| lod.indices("ids"));
        Self {
            name: json.text("name").unwrap_or_default().into(),
            alpha: match material.alpha_mode {
                Checked::Valid(AlphaMode::Mask) => Alpha::Mask { cutoff: json.number("alphaCutoff").unwrap_or(0.5) },
                Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            double_sided: material.double_sided,
            color: color.into(),
            roughness: pbr.roughness_factor.0.into(),
            metallic: pbr.metallic_factor.0.into(),
            emission: material.emissive_factor.0.map(f64::from).into(),
            bindings,
            coarser: levels.filter(|&index| index < root.list("materials").len()).collect(),
        }
    }

    pub fn binding(&self, slot: &str) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.slot == slot)
    }

    /// Specular-glossiness, where a material has it, takes the place of the core model.
    pub fn base_color(&self) -> Option<&Binding> {
        self.binding("diffuseTexture").or_else(|| self.binding("baseColorTexture"))
    }
}

/// No extension nests a slot this far down, and each slot keeps a copy of its pointer.
const LONGEST_POINTER: usize = 256;

/// By convention a slot's key ends in `Texture`, which finds those of extensions not yet written.
fn find_bindings(object: &Value, root: &Value, pointer: &str, found: &mut Vec<Binding>) {
    for (key, value) in object.entries() {
        if key == "extras" || !value.is_object() {
            continue;
        }
        let pointer = format!("{pointer}/{}", escape(key));
        if pointer.len() > LONGEST_POINTER {
            continue;
        }
        match value.whole("index").and_then(|index| root.list("textures").get(index)) {
            Some(texture) if key.ends_with("Texture") => found.push(binding(key, pointer, value, texture, root)),
            _ => find_bindings(value, root, &pointer, found),
        }
    }
}

fn binding(slot: &str, pointer: String, info: &Value, texture: &Value, root: &Value) -> Binding {
    let encodings = [extensions::AVIF, extensions::WEBP, extensions::BASISU, extensions::DDS];
    let sources = encodings.into_iter().filter_map(|name| texture.extension(name)).chain([texture]);
    let pictures = sources.filter_map(|source| source.whole("source")).filter(|&n| n < root.list("images").len());
    let sampler = texture.whole("sampler").map(|index| &root["samplers"][index]);
    let sampler: gltf::json::texture::Sampler =
        sampler.and_then(|json| typed(json, &["wrapS", "wrapT"])).unwrap_or_default();
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let transform = info.extension(extensions::TRANSFORM).unwrap_or(&Value::Null);
    let pair = |key: &str, default: f64| DVec2::from([0, 1].map(|n| transform[key][n].as_f64().unwrap_or(default)));
    // V runs down, so the extension's anticlockwise turn is a negative angle here.
    let angle = -transform.number("rotation").unwrap_or(0.0);
    Binding {
        slot: slot.into(),
        pointer,
        pictures: pictures.collect(),
        uv_set: transform.whole("texCoord").or(info.whole("texCoord")).unwrap_or(0),
        transform: DAffine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0)),
        wrap,
    }
}
