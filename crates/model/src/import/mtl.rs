//! An OBJ's material libraries. `ufbx` takes only one, and misreads a texture with both options and spaces.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DVec2, DVec3};

use super::materials::{Slot, SourceMaterial, SourceTexture};
use super::obj::{NO_MATERIAL, NUMBER_SIGN, bare, split_keyword};
use super::textures::search_paths;
use super::{Import, parse};
use crate::file::File;
use crate::problem::Problem;

#[derive(Default)]
pub(super) struct Library {
    materials: BTreeMap<String, SourceMaterial<'static>>,
}

pub(super) fn read_libraries(written_paths: &[&str], import: &mut Import) -> Result<Library, Problem> {
    let mut library = Library::default();
    let mut seen = BTreeSet::new();
    for written in written_paths {
        if let Some(file) = import.find(written, import.files.model_path)?
            && seen.insert(file.path.clone())
        {
            library.add(&file)?;
        }
    }
    Ok(library)
}

/// Every path at which the textures of a library are looked for.
pub(super) fn texture_paths(file: &File, model_path: &str) -> Vec<String> {
    let mut library = Library::default();
    if library.add(file).is_err() {
        return Vec::new();
    }
    let textures = library.materials.values().flat_map(|material| &material.textures);
    textures.flat_map(|texture| search_paths(&texture.written_path, &file.path, model_path)).collect()
}

impl Library {
    /// A name that no library defines is a plain material, as it is in an engine.
    pub(super) fn material(&self, name: &str) -> Option<SourceMaterial<'static>> {
        let name = &bare(name).replace(NUMBER_SIGN, " #");
        if name == NO_MATERIAL {
            return None;
        }
        Some(self.materials.get(name).cloned().unwrap_or_else(|| SourceMaterial::named(name)))
    }

    fn add(&mut self, file: &File) -> Result<(), Problem> {
        let in_file = |problem: Problem| Problem { message: format!("{}: {}", file.path, problem.message), ..problem };
        let text = parse::text_of(file).map_err(in_file)?;
        let mut current: Option<Definition> = None;
        for line in text.lines() {
            let (keyword, rest) = split_keyword(line);
            let keyword = keyword.to_ascii_lowercase();
            if keyword == "newmtl" {
                self.define(current.replace(Definition::new(bare(rest))));
            } else if let Some(definition) = &mut current {
                definition.read_line(&keyword, rest, &file.path);
            }
        }
        self.define(current);
        Ok(())
    }

    /// The first definition of a name holds.
    fn define(&mut self, definition: Option<Definition>) {
        if let Some(Definition { material, .. }) = definition {
            self.materials.entry(material.name.clone()).or_insert(material);
        }
    }
}

/// A material whose lines are being read. `d` wins over `Tr`, and `Pr` over `Ns`, in whatever order they come.
struct Definition {
    material: SourceMaterial<'static>,
    has_dissolve: bool,
    has_roughness: bool,
}

impl Definition {
    fn new(name: &str) -> Self {
        Self { material: SourceMaterial::named(name), has_dissolve: false, has_roughness: false }
    }

    fn read_line(&mut self, keyword: &str, rest: &str, library_path: &str) {
        if let Some(slot) = slot_of(keyword) {
            let texture = read_texture(slot, rest, library_path);
            if !texture.written_path.is_empty() {
                self.material.textures.push(texture);
            }
            return;
        }
        let rest = rest.strip_prefix("-halo").unwrap_or(rest);
        let numbers: Vec<f64> = rest.split_ascii_whitespace().map_while(|word| word.parse().ok()).take(3).collect();
        let Some(&first) = numbers.first() else { return };
        let color = if numbers.len() == 3 { DVec3::from_slice(&numbers) } else { DVec3::splat(first) };
        let material = &mut self.material;
        match keyword {
            "kd" => material.color = color,
            "ke" => material.emission = color,
            "pm" => material.metallic = first,
            "d" => {
                material.opacity = first;
                self.has_dissolve = true;
            }
            "tr" if !self.has_dissolve => material.opacity = 1.0 - first,
            "pr" => {
                material.roughness = first;
                self.has_roughness = true;
            }
            // The specular exponent runs to 1,000.
            "ns" if !self.has_roughness => material.roughness = 1.0 - (first / 1000.0).clamp(0.0, 1.0).sqrt(),
            _ => {}
        }
    }
}

fn slot_of(keyword: &str) -> Option<Slot> {
    Some(match keyword {
        "map_kd" => Slot::BaseColor,
        "map_d" => Slot::Opacity,
        "map_ke" => Slot::Emission,
        "map_pr" | "map_ns" => Slot::Roughness,
        "map_pm" => Slot::Metalness,
        // Exporters put a normal map under any of these.
        "norm" | "map_norm" | "bump" | "map_bump" => Slot::Normal,
        "disp" | "decal" | "refl" => Slot::Other(keyword.into()),
        // It switches anti-aliasing on, and names no file.
        "map_aat" => return None,
        _ => Slot::Other(keyword.strip_prefix("map_")?.into()),
    })
}

/// Options, each with its own number of values, and then a path that may have spaces.
fn read_texture(slot: Slot, line: &str, library_path: &str) -> SourceTexture<'static> {
    let mut texture = SourceTexture::new(slot, library_path);
    let mut rest = bare(line);
    loop {
        let (option, after) = split_keyword(rest);
        match option {
            "-o" | "-s" | "-t" | "-mm" => {
                let (numbers, after) = leading_numbers(after);
                let pair = |default: f64| DVec2::from([0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(default)));
                if option == "-o" {
                    texture.offset = pair(0.0);
                } else if option == "-s" {
                    texture.scale = pair(1.0);
                }
                rest = after;
            }
            "-clamp" | "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-imfchan" | "-texres" | "-type"
            | "-colorspace" => {
                let (value, after) = split_keyword(after);
                if option == "-clamp" {
                    texture.is_clamped = [value == "on"; 2];
                }
                rest = after;
            }
            _ => break,
        }
    }
    texture.written_path = bare(rest).into();
    texture
}

/// Up to three, and the text after them. The last word of a line is always part of the path.
fn leading_numbers(mut text: &str) -> (Vec<f64>, &str) {
    let mut numbers = Vec::new();
    while numbers.len() < 3 {
        let (word, after) = split_keyword(text);
        match word.parse() {
            Ok(number) if !after.is_empty() => numbers.push(number),
            _ => break,
        }
        text = after;
    }
    (numbers, text)
}
