//! A converted model as a GLB that an engine can load: its textures packed, and nothing in it that glTF lacks.

use std::borrow::Cow;
use std::collections::BTreeMap;

use image::RgbaImage;
use serde_json::{Value, json};

use super::materials::OTHER_SLOTS;
use crate::extensions;
use crate::json::Json;
use crate::picture::{Format, Picture, pixel_under};
use crate::problem::{Fault, Problem};
use crate::scene::Model;
use crate::write;

pub(crate) fn pack(model: &Model) -> Result<Vec<u8>, Problem> {
    let mut json = model.json().clone();
    let mut packer = Packer {
        model,
        binary: model.buffer(0).unwrap_or_default().to_vec(),
        views: json.list("bufferViews").to_vec(),
        images: Vec::new(),
        textures: Vec::new(),
        image_of: BTreeMap::new(),
        uses_transform: false,
    };
    for material in items(&mut json, "materials") {
        packer.pack_material(material)?;
    }
    name_lods(&mut json);
    for node in items(&mut json, "nodes") {
        take(node, "extensions");
        take(node, "camera");
    }
    take(&mut json, "extensions");
    take(&mut json, "cameras");

    let buffers = if packer.binary.is_empty() { vec![] } else { vec![json!({ "byteLength": packer.binary.len() })] };
    let used = if packer.uses_transform { vec![json!(extensions::TRANSFORM)] } else { vec![] };
    for (key, list) in [
        ("buffers", buffers),
        ("bufferViews", packer.views),
        ("images", packer.images),
        ("textures", packer.textures),
        ("extensionsUsed", used),
    ] {
        take(&mut json, key);
        if !list.is_empty() {
            json[key] = list.into();
        }
    }
    json["asset"]["generator"] = "pipeline".into();
    Ok(write::glb(json.to_string().as_bytes(), &packer.binary))
}

fn items<'a>(json: &'a mut Value, list: &str) -> &'a mut [Value] {
    match json.get_mut(list) {
        Some(Value::Array(items)) => items,
        _ => &mut [],
    }
}

fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

/// Engines know LODs by their names, so the children of a LOD group are named as LODs of the first.
fn name_lods(json: &mut Value) {
    let nodes = items(json, "nodes");
    for finest in 0..nodes.len() {
        let Some(lod) = nodes[finest].extension(extensions::LOD) else { continue };
        let levels: Vec<usize> = [finest].into_iter().chain(lod.indices("ids")).collect();
        let object = nodes[finest].text("name").unwrap_or_default().to_owned();
        for (level, node) in levels.into_iter().enumerate() {
            nodes[node]["name"] = format!("{object}_LOD{level}").into();
        }
    }
}

/// The converted model's images that one packed image is made of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sources {
    Whole(usize),
    MetallicRoughness { roughness: Option<usize>, metalness: Option<usize> },
}

struct Packer<'a> {
    model: &'a Model,
    binary: Vec<u8>,
    views: Vec<Value>,
    images: Vec<Value>,
    textures: Vec<Value>,
    image_of: BTreeMap<Sources, usize>,
    uses_transform: bool,
}

impl Packer<'_> {
    fn pack_material(&mut self, material: &mut Value) -> Result<(), Problem> {
        for pointer in
            ["/pbrMetallicRoughness/baseColorTexture", "/normalTexture", "/emissiveTexture", "/occlusionTexture"]
        {
            if let Some(slot) = material.pointer_mut(pointer)
                && let Some(image) = self.image_in(slot)
            {
                self.pack_slot(slot, Sources::Whole(image))?;
            }
        }
        let others = take(material, OTHER_SLOTS).unwrap_or_default();
        let (roughness, metalness) = (others.get("roughnessTexture"), others.get("metalnessTexture"));
        if let Some(mut slot) = roughness.or(metalness).cloned() {
            let [roughness, metalness] = [roughness, metalness].map(|slot| self.image_in(slot?));
            self.pack_slot(&mut slot, Sources::MetallicRoughness { roughness, metalness })?;
            material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = slot;
        }
        Ok(())
    }

    fn image_in(&self, slot: &Value) -> Option<usize> {
        self.model.json()["textures"][slot.whole("index")?].whole("source")
    }

    fn pack_slot(&mut self, slot: &mut Value, sources: Sources) -> Result<(), Problem> {
        self.uses_transform |= slot.has("extensions");
        let mut texture = self.model.json()["textures"][slot.whole("index").unwrap_or_default()].clone();
        texture["source"] = self.pack_image(sources)?.into();
        let index = self.textures.iter().position(|other| *other == texture).unwrap_or(self.textures.len());
        if index == self.textures.len() {
            self.textures.push(texture);
        }
        slot["index"] = index.into();
        Ok(())
    }

    fn pack_image(&mut self, sources: Sources) -> Result<usize, Problem> {
        if let Some(&image) = self.image_of.get(&sources) {
            return Ok(image);
        }
        let pictures = self.model.pictures();
        let (name, bytes) = match sources {
            Sources::Whole(image) => (self.model.json()["images"][image]["name"].clone(), encoded(&pictures[image])?),
            Sources::MetallicRoughness { roughness, metalness } => {
                let [roughness, metalness] = [roughness, metalness].map(|image| Some(&pictures[image?]));
                (json!("metallic_roughness"), metallic_roughness(roughness, metalness)?.into())
            }
        };
        let media_type = Format::sniff(&bytes).unwrap_or(Format::Png).media_type();
        self.images.push(json!({ "name": name, "bufferView": self.views.len(), "mimeType": media_type }));
        self.views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.binary.extend_from_slice(&bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.image_of.insert(sources, self.images.len() - 1);
        Ok(self.images.len() - 1)
    }
}

fn pixels(picture: &Picture) -> Result<&RgbaImage, Problem> {
    let unreadable = |cause| Problem::new(Fault::Unreadable, format!("{} cannot be packed: {cause}", picture.label));
    picture.pixels().map_err(unreadable)
}

/// A PNG or JPEG keeps its bytes. Anything else becomes a PNG.
fn encoded(picture: &Picture) -> Result<Cow<'_, [u8]>, Problem> {
    match (picture.format, picture.bytes()) {
        (Some(Format::Png | Format::Jpeg), Some(bytes)) if !picture.has_separate_opacity() => Ok(bytes.into()),
        _ => Ok(write::png(pixels(picture)?).into()),
    }
}

/// glTF keeps roughness in green and metalness in blue. Where one has no texture, its factor alone holds.
fn metallic_roughness(roughness: Option<&Picture>, metalness: Option<&Picture>) -> Result<Vec<u8>, Problem> {
    let roughness = roughness.map(pixels).transpose()?;
    let metalness = metalness.map(pixels).transpose()?;
    let size = roughness.iter().chain(&metalness).map(|image| image.dimensions()).max().unwrap_or((1, 1));
    let packed = RgbaImage::from_fn(size.0, size.1, |x, y| {
        let channel = |image: Option<&RgbaImage>, channel: usize| {
            image.map_or(255, |image| pixel_under(image, (x, y), size)[channel])
        };
        [255, channel(roughness, 1), channel(metalness, 2), 255].into()
    });
    Ok(write::png(&packed))
}
