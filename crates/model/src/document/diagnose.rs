//! Names what a file really is, once it has failed to be glTF.

use crate::problem::{Fault, Problem};

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"Kaydara FBX Binary", "an FBX file"),
    (b"; FBX", "an FBX file"),
    (b"BLENDER", "a Blender file"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file, perhaps a compressed .blend,"),
    (b"\x1f\x8b", "a gzip file"),
    (b"PK\x03\x04", "a ZIP or USDZ archive"),
    (b"PXR-USDC", "a USD file"),
    (b"#usda", "a USD file"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"ply", "a PLY file"),
    (b"solid ", "an STL file"),
    (b"mtllib ", "an OBJ file"),
    (b"# Blender", "an OBJ file"),
    (b"<?xml", "an XML file, perhaps COLLADA,"),
    (b"<!DOCTYPE", "a web page, perhaps from a failed download,"),
    (b"<!doctype", "a web page, perhaps from a failed download,"),
    (b"<html", "a web page, perhaps from a failed download,"),
];

/// The real cause if it is a known one, else `fallback`.
pub(crate) fn explain(bytes: &[u8], fallback: String) -> Problem {
    let start = bytes.trim_ascii_start();
    let marker = bytes.split(|&byte| byte == b'\n').position(|line| line.starts_with(b"<<<<<<<"));
    let message = if start.is_empty() {
        "the file is empty".into()
    } else if let Some((_, what)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        format!("it is {what} under a glTF name: renaming does not convert it")
    } else if let Some(line) = marker {
        format!("it has merge conflict markers at line {}: keep one side, or export it again", line + 1)
    } else {
        fallback
    };
    Problem::new(Fault::Unreadable, message)
}
