//! The text of an OBJ. `ufbx` reads its geometry; this finds what `ufbx` passes over or cannot explain.

use ufbx::{LoadOpts, SceneRoot};

use super::parse;
use crate::document::diagnose;
use crate::file::File;
use crate::file_format::FileFormat;
use crate::limits::Limits;
use crate::problem::{Fault, Problem};

/// What exporters write after `usemtl` for faces that have no material.
pub(super) const NO_MATERIAL: &str = "(null)";

/// Stands for ` #` in a material's name, which `ufbx` would take for a comment.
pub(super) const NUMBER_SIGN: &str = "\u{a0}#";

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// As they are written. Empty if no material is used, since then none is needed.
    pub(super) libraries: Vec<&'a str>,
    pub(super) has_surfaces: bool,
    has_vertices: bool,
    /// Some faces come before the first `usemtl`, and others after it.
    starts_without_material: bool,
    has_lines_to_rewrite: bool,
}

impl<'a> Outline<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let mut outline = Self::default();
        let mut has_faces = false;
        let mut uses_materials = false;
        for line in text.lines() {
            let (keyword, rest) = split_keyword(line);
            outline.has_lines_to_rewrite |= rewritten(keyword, rest).is_some();
            match (keyword, rest) {
                ("v", _) => outline.has_vertices = true,
                ("f", _) => has_faces = true,
                ("surf", _) => outline.has_surfaces = true,
                ("mtllib", names) => outline.libraries.extend(library_names(names)),
                ("usemtl", _) if !uses_materials => {
                    uses_materials = true;
                    outline.starts_without_material = has_faces;
                }
                _ => {}
            }
        }
        if !uses_materials {
            outline.libraries.clear();
        }
        outline
    }
}

/// A line that `ufbx` would refuse or misread, in a form that it reads.
fn rewritten(keyword: &str, rest: &str) -> Option<String> {
    match keyword {
        "usemtl" if rest.is_empty() => Some(format!("usemtl {NO_MATERIAL}")),
        "usemtl" if bare(rest).contains(" #") => Some(format!("usemtl {}", bare(rest).replace(" #", NUMBER_SIGN))),
        "vt" if !rest.contains([' ', '\t']) && rest.parse::<f64>().is_ok() => Some(format!("vt {rest} 0")),
        _ => None,
    }
}

fn text_for_ufbx(text: &str, outline: &Outline) -> String {
    let mut whole = String::new();
    if outline.starts_without_material {
        // `ufbx` would give those faces the first material that follows.
        whole = format!("usemtl {NO_MATERIAL}\n");
    }
    for line in text.lines() {
        let (keyword, rest) = split_keyword(line);
        whole.push_str(rewritten(keyword, rest).as_deref().unwrap_or(line));
        whole.push('\n');
    }
    whole
}

/// A line's first word, and the rest of it.
pub(super) fn split_keyword(line: &str) -> (&str, &str) {
    let line = line.trim_ascii();
    match line.bytes().position(|byte| byte.is_ascii_whitespace()) {
        Some(end) => (&line[..end], line[end..].trim_ascii_start()),
        None => (line, ""),
    }
}

/// A name or a path without a comment after it, and without quotes round it.
pub(super) fn bare(text: &str) -> &str {
    // 3ds Max numbers its names, as in `Material #25`.
    let starts_comment = |at: usize| {
        text[..at].ends_with([' ', '\t']) && !text[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    let comment = text.match_indices('#').map(|(at, _)| at).find(|&at| starts_comment(at));
    text[..comment.unwrap_or(text.len())].trim_ascii().trim_matches('"')
}

/// One line may name several libraries, and a name may have spaces. So a name ends where a word ends in `.mtl`.
fn library_names(line: &str) -> Vec<&str> {
    let line = bare(line);
    let mut names = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in line.split_inclusive([' ', '\t']) {
        end += word.len();
        if end == line.len() || bare(word).to_ascii_lowercase().ends_with(".mtl") {
            names.push(bare(&line[start..end]));
            start = end;
        }
    }
    names
}

pub(super) fn parse(file: &File, text: &str, outline: &Outline, limits: &Limits) -> Result<SceneRoot, Problem> {
    // Any text parses as an OBJ with nothing in it.
    if !outline.has_vertices {
        return Err(diagnose::explain(
            &file.bytes,
            FileFormat::Obj,
            "it has no vertices, so it is not a Wavefront OBJ".into(),
        ));
    }
    let options = LoadOpts { file_format: ufbx::FileFormat::Obj, ..parse::options(limits) };
    let loaded = if outline.starts_without_material || outline.has_lines_to_rewrite {
        ufbx::load_memory(text_for_ufbx(text, outline).as_bytes(), options)
    } else {
        ufbx::load_memory(text.as_bytes(), options)
    };
    let unreadable = || {
        let cause = first_bad_line(text).unwrap_or_else(|| "it is not a valid OBJ file".into());
        Problem::new(Fault::Unreadable, cause)
    };
    let scene = loaded.map_err(|error| parse::too_large(&error).unwrap_or_else(unreadable))?;
    if scene.meshes.iter().any(|mesh| super::meshes::has_bad_index(mesh)) {
        return Err(unreadable());
    }
    Ok(scene)
}

/// `ufbx` does not say where it stopped.
fn first_bad_line(text: &str) -> Option<String> {
    let all_vertices = text.lines().filter(|line| split_keyword(line).0 == "v").count() as i64;
    let mut vertices_so_far = 0;
    for (number, line) in (1..).zip(text.lines()) {
        let (keyword, rest) = split_keyword(line);
        let mut words = bare(rest).split_ascii_whitespace().filter(|word| *word != "\\");
        let numbers_needed = match keyword {
            "v" | "vn" => 3,
            "vt" if rewritten(keyword, rest).is_none() => 2,
            _ => 0,
        };
        for _ in 0..numbers_needed {
            match words.next() {
                Some(word) if word.parse::<f64>().is_ok() => {}
                Some(word) => {
                    return Some(format!("line {number} has `{word:.40}` where a number such as 0.5 belongs"));
                }
                None => {
                    return Some(format!("line {number} needs {numbers_needed} numbers: the file may be cut short"));
                }
            }
        }
        if keyword == "v" {
            vertices_so_far += 1;
        }
        if keyword != "f" {
            continue;
        }
        for corner in words {
            let vertex = corner.split('/').next().unwrap_or_default();
            let exists = |index: i64| index != 0 && (-vertices_so_far..=all_vertices).contains(&index);
            if !vertex.parse().is_ok_and(exists) {
                return Some(format!(
                    "the face at line {number} uses vertex {vertex:.40}, and there are only {all_vertices}"
                ));
            }
        }
    }
    None
}
