//! From bytes to a JSON document whose accessors and textures can be read, whatever their encoding.

pub(crate) mod accessor;
pub(crate) mod container;
mod content;
pub(crate) mod diagnose;
mod draco;
mod meshopt;
pub(crate) mod parse;
pub(crate) mod uri;

use std::collections::BTreeSet;

use serde_json::Value;

use self::accessor::Accessor;
use self::container::Chunks;
use self::content::Content;
use crate::bytes::Bytes;
use crate::extensions;
use crate::file::SideFiles;
use crate::json::Json;
use crate::limits::{Allowance, Limits, within};
use crate::material::Material;
use crate::picture::Picture;
use crate::problem::{Log, Problem};

codes! {
    fix: "Export the model again, and commit it together with its .bin file.";
    error BUFFER_BYTE_LENGTH_MISMATCH: "A buffer holds fewer bytes than it declares.";
    error BUFFER_MISSING_GLB_DATA: "The first buffer has no URI, and the GLB has no binary chunk.";
    error BUFFER_DATA_URI_MIME_TYPE_INVALID: "A buffer's data URI has a media type that buffers may not have.",
        fix: "Make the URI start with `data:application/octet-stream;base64,`, or export as .glb.";
}

/// The bytes of a buffer view, after any decompression.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub(crate) bytes: Bytes,
    pub(crate) stride: Option<usize>,
    /// Set where a filter has rounded the values: to what step, or 0 where that varies.
    pub(crate) rounding: Option<f64>,
}

#[derive(Debug)]
pub(crate) struct Document {
    pub(crate) json: Value,
    /// `None` where the bytes are not there.
    pub(crate) buffers: Vec<Option<Bytes>>,
    pub(crate) views: Vec<Option<View>>,
    /// `None` where an accessor's format is not valid.
    pub(crate) accessors: Vec<Option<Accessor>>,
    pub(crate) pictures: Vec<Picture>,
    pub(crate) materials: Vec<Material>,
    /// A buffer's file could not be had, and the log says why.
    pub(crate) lacks_a_buffer: bool,
    extensions_used: BTreeSet<String>,
}

impl Document {
    /// `json` must have been through the schema check.
    pub(crate) fn load(
        json: Value,
        chunks: Chunks,
        files: &mut SideFiles,
        allowance: &mut Allowance,
        log: &mut Log,
    ) -> Result<Self, Problem> {
        let mut lacks_a_buffer = false;
        let mut buffers = Vec::new();
        for (index, buffer) in json.list("buffers").iter().enumerate() {
            let content = match buffer.text("uri") {
                Some(uri) => content::fetch(uri, &format!("/buffers/{index}/uri"), files, allowance, log)?,
                None => Content::None,
            };
            lacks_a_buffer |= matches!(content, Content::Absent);
            buffers.push(buffer_bytes(index, buffer, content, &chunks, log));
        }

        let views = load_views(&json, &buffers, allowance)?;
        let mut accessors = load_accessors(&json, &views, allowance)?;
        draco::decode_all(&json, &views, &mut accessors, files.limits, allowance)?;

        let mut pictures = Vec::new();
        for (index, image) in json.list("images").iter().enumerate() {
            let picture = load_picture(index, image, &views, files, allowance, log)?;
            charge_picture(&picture, files.limits, allowance)?;
            pictures.push(picture);
        }
        let extensions_used = json.list("extensionsUsed").iter().filter_map(Value::as_str).map(Into::into).collect();
        let materials = read_materials(&json);
        Ok(Self { json, buffers, views, accessors, pictures, materials, lacks_a_buffer, extensions_used })
    }

    /// For JSON that this crate built, and that needs no schema check. `binary` is its one buffer.
    pub(crate) fn in_memory(
        json: Value,
        binary: Vec<u8>,
        pictures: Vec<Picture>,
        limits: &Limits,
        allowance: &mut Allowance,
    ) -> Result<Self, Problem> {
        let buffers = vec![Some(Bytes::whole(binary))];
        let views = load_views(&json, &buffers, allowance)?;
        let accessors = load_accessors(&json, &views, allowance)?;
        for picture in &pictures {
            charge_picture(picture, limits, allowance)?;
        }
        let materials = read_materials(&json);
        Ok(Self {
            json,
            buffers,
            views,
            accessors,
            pictures,
            materials,
            lacks_a_buffer: false,
            extensions_used: BTreeSet::new(),
        })
    }

    pub(crate) fn accessor(&self, index: Option<usize>) -> Option<&Accessor> {
        self.accessors.get(index?)?.as_ref()
    }

    pub(crate) fn uses(&self, extension: &str) -> bool {
        self.extensions_used.contains(extension)
    }
}

fn read_materials(json: &Value) -> Vec<Material> {
    json.list("materials").iter().map(|material| Material::read(material, json)).collect()
}

fn load_views(
    json: &Value,
    buffers: &[Option<Bytes>],
    allowance: &mut Allowance,
) -> Result<Vec<Option<View>>, Problem> {
    let mut views = Vec::new();
    for (index, view) in json.list("bufferViews").iter().enumerate() {
        views.push(match meshopt_extension(view) {
            Some(packed) => meshopt::decode(index, view, packed, buffers, allowance)?,
            None => plain_view(view, buffers),
        });
    }
    Ok(views)
}

fn load_accessors(
    json: &Value,
    views: &[Option<View>],
    allowance: &mut Allowance,
) -> Result<Vec<Option<Accessor>>, Problem> {
    json.list("accessors").iter().map(|accessor| Accessor::load(accessor, views, allowance)).collect()
}

fn load_picture(
    index: usize,
    image: &Value,
    views: &[Option<View>],
    files: &mut SideFiles,
    allowance: &mut Allowance,
    log: &mut Log,
) -> Result<Picture, Problem> {
    let label = match image.text("name") {
        Some(name) => format!("texture \"{name}\""),
        None => format!("texture {index}"),
    };
    let Some(uri) = image.text("uri") else {
        let view = image.whole("bufferView").and_then(|view| views[view].as_ref());
        return Ok(Picture::new(label, view.map(|view| view.bytes.clone())));
    };
    Ok(match content::fetch(uri, &format!("/images/{index}/uri"), files, allowance, log)? {
        Content::DataUri { bytes, media_type } => Picture::from_data_uri(label, bytes, media_type),
        Content::File(file) => Picture::from_file(&file),
        Content::Absent => Picture::absent(label),
        Content::None => Picture::new(label, None),
    })
}

fn charge_picture(picture: &Picture, limits: &Limits, allowance: &mut Allowance) -> Result<(), Problem> {
    allowance.spend(picture.bytes().map_or(0, <[u8]>::len), 1)?;
    let side = picture.longest_side().unwrap_or(0);
    within(side.into(), limits.picture_size, "picture_size", &format!("pixels along a side of {}", picture.label))
}

fn meshopt_extension(object: &Value) -> Option<&Value> {
    extensions::MESHOPT.iter().find_map(|name| object.extension(name))
}

fn buffer_bytes(index: usize, buffer: &Value, content: Content, chunks: &Chunks, log: &mut Log) -> Option<Bytes> {
    let label = if let Content::File(file) = &content { file.path.clone() } else { format!("buffer {index}") };
    let is_binary_chunk = index == 0 && chunks.is_glb && buffer.is_object() && !buffer.has("uri");
    let bytes = match content {
        Content::DataUri { bytes, media_type } => {
            if !["application/octet-stream", "application/gltf-buffer"].contains(&media_type.as_str()) {
                breach!(
                    log,
                    BUFFER_DATA_URI_MIME_TYPE_INVALID,
                    "/buffers/{index}/uri",
                    "the data URI is {media_type}, not application/octet-stream"
                );
            }
            bytes
        }
        Content::File(file) => Bytes::whole(file.bytes),
        _ if is_binary_chunk => {
            if chunks.binary.is_none() && meshopt_extension(buffer).is_none() {
                breach!(log, BUFFER_MISSING_GLB_DATA, "/buffers/0", "the GLB has no binary chunk for its first buffer");
            }
            chunks.binary.clone()?
        }
        _ => return None,
    };
    if let Some(declared) = buffer.whole("byteLength")
        && declared > bytes.len()
    {
        breach!(
            log,
            BUFFER_BYTE_LENGTH_MISMATCH,
            "/buffers/{index}",
            "{label} has {} of its {declared} bytes: it is cut short, or is from another export",
            bytes.len()
        );
    }
    Some(bytes)
}

/// The bytes that an object with `buffer`, `byteOffset` and `byteLength` names.
fn buffer_slice(object: &Value, buffers: &[Option<Bytes>]) -> Option<Bytes> {
    if object.damaged(&["byteOffset", "byteStride"]).is_some() {
        return None;
    }
    let buffer = buffers.get(object.whole("buffer")?)?.as_ref()?;
    buffer.slice(object.whole("byteOffset").unwrap_or(0), object.whole("byteLength")?)
}

fn plain_view(view: &Value, buffers: &[Option<Bytes>]) -> Option<View> {
    Some(View { bytes: buffer_slice(view, buffers)?, stride: view.whole("byteStride"), rounding: None })
}
