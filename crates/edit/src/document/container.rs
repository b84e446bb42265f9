//! A `.glb` or `.gltf` file as its JSON text and the bytes round it.

use model::File;
use serde_json::Value;

use super::splice::splice;
use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Container<'a> {
    text: &'a str,
    /// `None` for a `.gltf`.
    chunks: Option<Chunks<'a>>,
}

#[derive(Debug, Default)]
struct Chunks<'a> {
    binary: Option<&'a [u8]>,
    /// Chunks of other types, with their headers.
    others: &'a [u8],
    /// Whatever follows the container's declared end.
    trailing: &'a [u8],
}

/// The data of the chunk that `bytes` starts with, and what follows it.
fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
}

fn split_glb(bytes: &[u8]) -> Option<(&[u8], Chunks<'_>)> {
    let declared = u32::from_le_bytes(*bytes.get(8..)?.first_chunk()?) as usize;
    let (bytes, trailing) = bytes.split_at_checked(declared)?;
    let (json, rest) = chunk(bytes.get(12..)?, b"JSON")?;
    Some(match chunk(rest, b"BIN\0") {
        Some((binary, others)) => (json, Chunks { binary: Some(binary), others, trailing }),
        None => (json, Chunks { binary: None, others: rest, trailing }),
    })
}

impl<'a> Container<'a> {
    pub(super) fn open(file: &'a File) -> Result<Self> {
        let (json, chunks) = if file.bytes.starts_with(b"glTF") {
            let (json, chunks) = split_glb(&file.bytes).ok_or_else(|| Error::new("its GLB container is damaged"))?;
            (json, Some(chunks))
        } else {
            (&file.bytes[..], None)
        };
        let text = std::str::from_utf8(json).map_err(|_| Error::new("its JSON is not UTF-8"))?;
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        Ok(Self { text: if chunks.is_some() { text.trim_end() } else { text }, chunks })
    }

    pub(super) fn parse(&self) -> Result<Value> {
        match serde_json::from_str(self.text) {
            Ok(json @ Value::Object(_)) => Ok(json),
            _ => Err(Error::new("its JSON cannot be read")),
        }
    }

    /// The file with other JSON, and with another binary chunk if one is given.
    pub(super) fn write(&self, old: &Value, new: &Value, binary: Option<&[u8]>) -> Result<Vec<u8>> {
        let text = splice(self.text, old, new);
        match &self.chunks {
            Some(chunks) => Chunks { binary: binary.or(chunks.binary), ..*chunks }.write(&text),
            None => Ok(text.into_bytes()),
        }
    }
}

pub(super) fn write_glb(json: &Value, binary: &[u8]) -> Result<Vec<u8>> {
    Chunks { binary: (!binary.is_empty()).then_some(binary), ..Chunks::default() }.write(&json.to_string())
}

impl Chunks<'_> {
    fn write(&self, text: &str) -> Result<Vec<u8>> {
        let word = |length: usize| {
            u32::try_from(length).map(u32::to_le_bytes).map_err(|_| Error::new("a GLB cannot hold more than 4 GB"))
        };
        let mut out = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
        for (kind, data, padding) in [(b"JSON", Some(text.as_bytes()), b' '), (b"BIN\0", self.binary, 0)] {
            let Some(data) = data else { continue };
            out.extend(word(data.len().next_multiple_of(4))?);
            out.extend(kind);
            out.extend_from_slice(data);
            out.resize(out.len().next_multiple_of(4), padding);
        }
        out.extend_from_slice(self.others);
        let length = word(out.len())?;
        out[8..12].copy_from_slice(&length);
        out.extend_from_slice(self.trailing);
        Ok(out)
    }
}

/// A file's JSON as it was written, for the edits that need no readable model.
#[derive(Debug)]
pub struct TextDocument<'a> {
    pub(crate) path: &'a str,
    pub(crate) json: Value,
    original: Value,
    container: Container<'a>,
}

impl<'a> TextDocument<'a> {
    pub fn open(file: &'a File) -> Result<Self> {
        let container = Container::open(file)?;
        let json = container.parse()?;
        Ok(Self { path: &file.path, original: json.clone(), json, container })
    }

    pub fn is_changed(&self) -> bool {
        self.json != self.original
    }

    pub fn save(&self) -> Result<Vec<u8>> {
        self.container.write(&self.original, &self.json, None)
    }
}
