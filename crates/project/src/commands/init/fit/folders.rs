//! Classes from a library's folders.

use std::collections::{BTreeMap, BTreeSet};

use super::survey::Surveyed;
use crate::paths::{ancestors, file_name, parent};

/// A folder with fewer models joins the one above it.
const FEWEST_IN_A_CLASS: usize = 3;
/// Counted from the folder in which the library first branches.
const DEEPEST_CLASS: usize = 2;
const LONGEST_NAME: usize = 16;
/// Folders that say nothing of what is in them.
const EMPTY_NAMES: [&str; 8] = ["assets", "fbx", "glb", "gltf", "meshes", "models", "obj", "source"];

pub(super) struct Group<'a> {
    pub(super) name: String,
    pub(super) folder: &'a str,
    pub(super) models: Vec<&'a Surveyed>,
}

/// Each model goes under the deepest folder that holds enough.
pub(super) fn group(models: &[Surveyed]) -> Vec<Group<'_>> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for model in models {
        for folder in ancestors(parent(&model.path)) {
            *counts.entry(folder).or_default() += 1;
        }
    }
    let top = counts.iter().rfind(|(_, count)| **count == models.len()).map_or("", |(folder, _)| folder);
    let depth = |folder: &str| folder.split('/').filter(|step| !step.is_empty()).count();
    let is_class = |folder: &&str| {
        *folder == top || (depth(folder) <= depth(top) + DEEPEST_CLASS && counts[folder] >= FEWEST_IN_A_CLASS)
    };
    let mut by_folder: BTreeMap<&str, Vec<&Surveyed>> = BTreeMap::new();
    for model in models {
        by_folder.entry(ancestors(parent(&model.path)).find(is_class).unwrap_or(top)).or_default().push(model);
    }

    let mut taken = BTreeSet::new();
    let mut groups = Vec::new();
    for (folder, models) in by_folder {
        let short = short_name(folder);
        let mut name = short.clone();
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{short}_{number}");
        }
        groups.push(Group { name, folder, models });
    }
    groups
}

/// The first words of the nearest folder whose name says something. It has no hyphen, which subclasses use.
fn short_name(folder: &str) -> String {
    for folder in ancestors(folder) {
        let lowercase = file_name(folder).to_lowercase();
        let mut words = lowercase.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let Some(first) = words.next().filter(|first| !EMPTY_NAMES.contains(first)) else { continue };
        let mut name: String = first.chars().take(LONGEST_NAME).collect();
        for word in words {
            if name.len() + 1 + word.len() > LONGEST_NAME {
                break;
            }
            name = format!("{name}_{word}");
        }
        return name;
    }
    "model".into()
}

#[cfg(test)]
mod tests {
    use super::short_name;

    #[test]
    fn a_class_is_named_by_the_nearest_folder_that_says_something() {
        let folders = ["art/Props", "packs/Furniture Bits 1.0 FREE/Assets/fbx(unity)", "assets/models", ""];
        assert_eq!(folders.map(short_name), ["props", "furniture_bits_1", "model", "model"]);
    }
}
