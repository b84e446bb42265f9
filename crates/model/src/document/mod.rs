//! From bytes to a JSON document whose accessors and pictures can be read, whatever their encoding.

pub(crate) mod accessor;
mod bytes;
pub(crate) mod container;
pub(crate) mod diagnose;
mod draco;
pub(crate) mod files;
mod meshopt;
pub(crate) mod text;
pub(crate) mod uri;

use std::collections::BTreeSet;

use serde_json::Value;

pub(crate) use self::bytes::Bytes;
use self::container::Chunks;
use self::files::{Content, Files};
use crate::limits::{Allowance, within};
use crate::problem::Log;
use crate::{Accessor, Json, Picture, Problem, extensions};

codes! {
    fix: "Export the model again, and commit it together with its .bin file.";
    error BUFFER_BYTE_LENGTH_MISMATCH: "A buffer holds fewer bytes than it declares.";
    error BUFFER_MISSING_GLB_DATA: "The first buffer has no URI, and the GLB has no binary chunk.";
    error BUFFER_DATA_URI_MIME_TYPE_INVALID: "A buffer's data URI has a media type that buffers may not have.";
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
    /// `None` where an accessor's format is not valid.
    pub(crate) accessors: Vec<Option<Accessor>>,
    pub(crate) pictures: Vec<Picture>,
    /// A buffer's file could not be had, and the log says why.
    pub(crate) lacks_a_buffer: bool,
    extensions_used: BTreeSet<String>,
}

impl Document {
    pub(crate) fn load(
        json: Value,
        chunks: Chunks,
        files: &mut Files,
        allowance: &mut Allowance,
        log: &mut Log,
    ) -> Result<Self, Problem> {
        let mut lacks_a_buffer = false;
        let mut buffers = Vec::new();
        for (index, buffer) in json.list("buffers").iter().enumerate() {
            let content = match buffer.text("uri") {
                Some(uri) => files.open(uri, &format!("/buffers/{index}/uri"), allowance, log)?,
                None => Content::Invalid,
            };
            lacks_a_buffer |= matches!(content, Content::Absent);
            buffers.push(buffer_bytes(index, buffer, content, &chunks, log));
        }

        let mut views = Vec::new();
        for (index, view) in json.list("bufferViews").iter().enumerate() {
            views.push(match compression(view) {
                Some(packed) => meshopt::decode(index, view, packed, &buffers, allowance)?,
                None => plain_view(view, &buffers),
            });
        }

        let mut accessors = Vec::new();
        for accessor in json.list("accessors") {
            accessors.push(Accessor::load(accessor, &views, allowance)?);
        }
        draco::decode_all(&json, &views, &mut accessors, files.limits, allowance)?;

        let mut pictures = Vec::new();
        for (index, image) in json.list("images").iter().enumerate() {
            let content = match (image.text("uri"), image.whole("bufferView").and_then(|view| views[view].as_ref())) {
                (Some(uri), _) => files.open(uri, &format!("/images/{index}/uri"), allowance, log)?,
                (None, Some(view)) => Content::View(view.bytes.clone()),
                (None, None) => Content::Invalid,
            };
            let picture = Picture::new(index, image, content);
            allowance.spend(picture.bytes().map_or(0, <[u8]>::len), 1)?;
            let what = format!("pixels along a side of {}", picture.label);
            within(picture.longest_side().unwrap_or(0).into(), files.limits.picture_size, "picture_size", &what)?;
            pictures.push(picture);
        }
        let extensions_used = json.list("extensionsUsed").iter().filter_map(Value::as_str).map(Into::into).collect();
        Ok(Self { json, accessors, pictures, lacks_a_buffer, extensions_used })
    }

    pub(crate) fn accessor(&self, index: Option<usize>) -> Option<&Accessor> {
        self.accessors.get(index?)?.as_ref()
    }

    pub(crate) fn uses(&self, extension: &str) -> bool {
        self.extensions_used.contains(extension)
    }
}

fn compression(object: &Value) -> Option<&Value> {
    extensions::MESHOPT.iter().find_map(|name| object.extension(name))
}

fn buffer_bytes(index: usize, buffer: &Value, content: Content, chunks: &Chunks, log: &mut Log) -> Option<Bytes> {
    let label = if let Content::File(file) = &content { file.path.clone() } else { format!("buffer {index}") };
    let bytes = match content {
        Content::Inline { bytes, media_type } => {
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
        _ if index == 0 && chunks.is_glb && buffer.is_object() && !buffer.has("uri") => {
            if chunks.binary.is_none() && compression(buffer).is_none() {
                breach!(log, BUFFER_MISSING_GLB_DATA, "/buffers/0", "the GLB has no binary chunk for its first buffer");
            }
            chunks.binary.clone()?
        }
        _ => return None,
    };
    if let Some(declared) = buffer.whole("byteLength").filter(|&declared| declared > bytes.len()) {
        let cause = "it is cut short, or is from another export";
        breach!(
            log,
            BUFFER_BYTE_LENGTH_MISMATCH,
            "/buffers/{index}",
            "{label} has {} of its {declared} bytes: {cause}",
            bytes.len()
        );
    }
    Some(bytes)
}

/// The stretch of a buffer that an object with `buffer`, `byteOffset` and `byteLength` names.
fn stretch(object: &Value, buffers: &[Option<Bytes>]) -> Option<Bytes> {
    if object.damaged(&["byteOffset", "byteStride"]).is_some() {
        return None;
    }
    let buffer = buffers.get(object.whole("buffer")?)?.as_ref()?;
    buffer.slice(object.whole("byteOffset").unwrap_or(0), object.whole("byteLength")?)
}

fn plain_view(view: &Value, buffers: &[Option<Bytes>]) -> Option<View> {
    Some(View { bytes: stretch(view, buffers)?, stride: view.whole("byteStride"), rounding: None })
}
