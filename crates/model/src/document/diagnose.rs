//! Names what a file really is, once it has failed to be what its name says.

use crate::file_format::FileFormat;
use crate::problem::{Fault, Problem};
use crate::text::decode_text;

/// How a file starts, what it then is, and the format of ours that it may rightly be.
const SIGNATURES: &[(&[u8], &str, Option<FileFormat>)] = &[
    (b"glTF", "a GLB file", Some(FileFormat::Gltf)),
    (b"Kaydara FBX Binary", "an FBX file", Some(FileFormat::Fbx)),
    (b"; FBX", "an FBX file", Some(FileFormat::Fbx)),
    (b"mtllib ", "an OBJ file", Some(FileFormat::Obj)),
    (b"# Blender", "an OBJ file", Some(FileFormat::Obj)),
    (b"\x89PNG", "a PNG image", Some(FileFormat::Image)),
    (b"\xff\xd8\xff", "a JPEG image", Some(FileFormat::Image)),
    (b"8BPS", "a Photoshop file", None),
    (b"BLENDER", "a Blender file", None),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file, perhaps a compressed .blend,", None),
    (b"\x1f\x8b", "a gzip file", None),
    (b"PK\x03\x04", "a ZIP or USDZ archive", None),
    (b"PXR-USDC", "a USD file", None),
    (b"#usda", "a USD file", None),
    (b"ply", "a PLY file", None),
    (b"solid ", "an STL file", None),
    (b"<?xml", "an XML file, perhaps COLLADA,", None),
    (b"<!DOCTYPE", "a web page, perhaps from a failed download,", None),
    (b"<!doctype", "a web page, perhaps from a failed download,", None),
    (b"<html", "a web page, perhaps from a failed download,", None),
];

/// The real cause if it is a known one, else `fallback`.
pub(crate) fn explain(bytes: &[u8], expected: FileFormat, fallback: String) -> Problem {
    let message = known_cause(bytes, expected).unwrap_or(fallback);
    Problem::new(Fault::Unreadable, message)
}

fn known_cause(bytes: &[u8], expected: FileFormat) -> Option<String> {
    let start = bytes.trim_ascii_start();
    if start.is_empty() {
        return Some("the file is empty".into());
    }
    for (signature, what, format) in SIGNATURES {
        if start.starts_with(signature) && *format != Some(expected) {
            let article = if expected == FileFormat::Gltf { "a" } else { "an" };
            return Some(format!(
                "it is {what} under {article} {} name: renaming does not convert it",
                expected.name()
            ));
        }
    }
    merge_conflict(&decode_text(bytes).text)
}

pub(crate) fn merge_conflict(text: &str) -> Option<String> {
    const MARKER: &str = "<<<<<<<";
    // Far quicker than splitting a large file into lines.
    if !text.contains(MARKER) {
        return None;
    }
    let line = text.lines().position(|line| line.starts_with(MARKER))? + 1;
    Some(format!("it has merge conflict markers at line {line}: keep one side, or export it again"))
}
