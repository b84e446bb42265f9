//! The GLB container: a 12-byte header, then chunks of a length, a type and data.

use crate::bytes::Bytes;
use crate::file::{File, has_extension};
use crate::problem::Log;

codes! {
    fix: "The file was damaged or written by a faulty tool. Export it again, and mark *.glb as binary in .gitattributes.";
    error GLB_INVALID_MAGIC: "A .glb file does not start with `glTF`.";
    error GLB_INVALID_VERSION: "The container's version is not 2.";
    error GLB_LENGTH_TOO_SMALL: "The declared length leaves no room for a chunk.";
    error GLB_LENGTH_MISMATCH: "The file is not as long as its header says.";
    error GLB_UNEXPECTED_END_OF_HEADER: "The file ends within its header.";
    error GLB_UNEXPECTED_END_OF_CHUNK_HEADER: "The file ends within a chunk's header.";
    error GLB_UNEXPECTED_END_OF_CHUNK_DATA: "The file ends within a chunk.";
    error GLB_CHUNK_LENGTH_UNALIGNED: "A chunk's length is not a multiple of 4.";
    error GLB_CHUNK_TOO_BIG: "A chunk runs past the declared length of the file.";
    error GLB_EMPTY_CHUNK: "The JSON chunk is empty.";
    error GLB_DUPLICATE_CHUNK: "There is a second JSON or binary chunk.";
    error GLB_UNEXPECTED_FIRST_CHUNK: "The first chunk is not JSON.";
    error GLB_UNEXPECTED_BIN_CHUNK: "The binary chunk is not the second chunk.";
    warning GLB_EXTRA_DATA: "Bytes follow the end of the container.";
}

pub(crate) const MAGIC: &[u8] = b"glTF";

#[derive(Debug)]
pub(crate) struct Chunks {
    pub(crate) json: Bytes,
    pub(crate) binary: Option<Bytes>,
    pub(crate) is_glb: bool,
}

/// Goes by the content, so a file under the other extension breaks the specification but is still measured.
pub(crate) fn split(file: &File, log: &mut Log) -> Result<Chunks, String> {
    let bytes = Bytes::whole(file.bytes.clone());
    if bytes.starts_with(MAGIC) {
        if !has_extension(&file.path, "glb") {
            breach!(log, super::parse::INVALID_JSON, "", "this is a binary GLB under a .gltf name: rename it to .glb");
        }
        return split_glb(&bytes, log);
    }
    if has_extension(&file.path, "glb") {
        if bytes.len() < 12 {
            return Err(cut_header(&bytes, log));
        }
        if !bytes.trim_ascii_start().starts_with(b"{") {
            breach!(log, GLB_INVALID_MAGIC, "", "the file does not start with `glTF`");
            return Err("it is not a glTF file".into());
        }
        breach!(log, GLB_INVALID_MAGIC, "", "this is JSON under a .glb name: rename it to .gltf");
    }
    Ok(Chunks { json: bytes, binary: None, is_glb: false })
}

fn cut_header(bytes: &[u8], log: &mut Log) -> String {
    breach!(log, GLB_UNEXPECTED_END_OF_HEADER, "", "the file has {} of the header's 12 bytes", bytes.len());
    format!("it is cut short, at {} bytes", bytes.len())
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn split_glb(bytes: &Bytes, log: &mut Log) -> Result<Chunks, String> {
    let (Some(version), Some(declared)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err(cut_header(bytes, log));
    };
    if version != 2 {
        breach!(log, GLB_INVALID_VERSION, "", "the container is version {version}, not 2");
        return Err(format!("it is a glTF {version}.0 container, and only glTF 2.0 is read"));
    }
    if declared <= 12 {
        breach!(log, GLB_LENGTH_TOO_SMALL, "", "the header declares {declared} bytes, which holds no chunk");
    }

    let mut json = None;
    let mut binary = None;
    let mut ran_out = false;
    let mut at = 12;
    let mut number = 0;
    while at < bytes.len() && at != declared {
        let (Some(length), Some(kind)) = (word(bytes, at), bytes.get(at + 4..at + 8)) else {
            breach!(log, GLB_UNEXPECTED_END_OF_CHUNK_HEADER, "", "the file ends in the header of chunk {number}");
            ran_out = true;
            break;
        };
        let is_repeat = (kind == b"JSON" && json.is_some()) || (kind == b"BIN\0" && binary.is_some());
        check_chunk(number, kind, length, is_repeat, log);
        if (at + 8).saturating_add(length) > declared {
            breach!(log, GLB_CHUNK_TOO_BIG, "", "chunk {number} runs past the {declared} bytes that are declared");
        }
        let Some(data) = bytes.slice(at + 8, length) else {
            breach!(log, GLB_UNEXPECTED_END_OF_CHUNK_DATA, "", "the file ends within chunk {number}");
            ran_out = true;
            break;
        };
        match kind {
            b"JSON" if !is_repeat => json = Some(data),
            b"BIN\0" if !is_repeat => binary = Some(data),
            _ => {}
        }
        at += 8 + length;
        number += 1;
    }

    if at == declared && declared < bytes.len() {
        breach!(log, GLB_EXTRA_DATA, "", "{} bytes follow the end of the container", bytes.len() - declared);
    } else if declared != bytes.len() {
        breach!(log, GLB_LENGTH_MISMATCH, "", "the header declares {declared} bytes, and the file has {}", bytes.len());
    }
    match json {
        _ if ran_out && bytes.len() < declared => {
            Err(format!("it is cut short, at {} of {declared} bytes: a copy or download stopped early", bytes.len()))
        }
        _ if ran_out => Err("its chunks do not add up to its length: it may have been saved or merged as text".into()),
        Some(json) => Ok(Chunks { json, binary, is_glb: true }),
        None => Err("the container has no JSON chunk".into()),
    }
}

fn check_chunk(number: usize, kind: &[u8], length: usize, is_repeat: bool, log: &mut Log) {
    if !length.is_multiple_of(4) {
        breach!(log, GLB_CHUNK_LENGTH_UNALIGNED, "", "chunk {number} has {length} bytes, not a multiple of 4");
    }
    if number == 0 && kind != b"JSON" {
        breach!(log, GLB_UNEXPECTED_FIRST_CHUNK, "", "the first chunk is not the JSON");
    }
    if kind == b"JSON" && length == 0 {
        breach!(log, GLB_EMPTY_CHUNK, "", "the JSON chunk is empty");
    }
    if is_repeat {
        breach!(log, GLB_DUPLICATE_CHUNK, "", "chunk {number} has the type of an earlier one");
    } else if kind == b"BIN\0" && number > 1 {
        breach!(log, GLB_UNEXPECTED_BIN_CHUNK, "", "the binary chunk is chunk {number}, not the second");
    }
}
