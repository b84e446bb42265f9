//! Which formats a library's config should read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use stages::units::counted;

use super::draft::literal;
use super::survey::{self, Library, Surveyed};
use crate::config::Format;
use crate::config::tree::toml_string;
use crate::engine::inventory::Inventory;
use crate::error::Error;
use crate::paths::{file_name, join, parent};

/// Of a model's twins, the first of these is checked. It loses least.
const BY_PREFERENCE: [Format; 3] = [Format::Gltf, Format::Fbx, Format::Obj];
const EVERY_FORMAT: &str = "formats = ['gltf', 'fbx', 'obj']\n";

/// The line of TOML that reads each format of model in a folder. `None` for glTF alone, which is the default.
pub(in crate::commands::init) fn formats_line(root: &Path) -> Result<Option<String>, Error> {
    let project = survey::project(root, EVERY_FORMAT)?;
    let inventory = Inventory::take(&project, &project.disk(), &[])?;
    // glTF is always read, so that the first one to be added is checked.
    let is_read =
        |format: &Format| *format == Format::Gltf || inventory.paths().any(|path| Format::of(path) == Some(*format));
    let keys: Vec<String> = BY_PREFERENCE.into_iter().filter(is_read).map(|format| toml_string(format.key())).collect();
    Ok((keys.len() > 1).then(|| format!("formats = [{}]\n", keys.join(", "))))
}

/// The `formats` and `exclude` of the config, as TOML. Empty for a library of glTF alone.
pub(super) fn propose(root: &Path, notes: &mut Vec<String>) -> Result<String, Error> {
    let Some(mut head) = formats_line(root)? else { return Ok(String::new()) };
    let excluded = folders_of_twins(&Library { root: root.into(), head: EVERY_FORMAT.into() }.measure()?, notes);
    if !excluded.is_empty() {
        head += "# Each of these is here in another format too.\n";
        head += &format!("exclude = [{}]\n", excluded.join(", "));
    }
    Ok(head)
}

/// A glob for each folder whose every file of some format has a twin, by name and triangles, in a better format.
fn folders_of_twins(models: &[Surveyed], notes: &mut Vec<String>) -> Vec<String> {
    let identity = |model: &Surveyed| Some((model_name(&model.path), model.measure("triangles")? as u64));
    let mut globs = Vec::new();
    let mut known = BTreeSet::new();
    for format in BY_PREFERENCE {
        let mut by_folder: BTreeMap<&str, Vec<&Surveyed>> = BTreeMap::new();
        for model in models.iter().filter(|model| Format::of(&model.path) == Some(format)) {
            by_folder.entry(parent(&model.path)).or_default().push(model);
        }
        let (mut left_out, mut checked_twice) = (0, 0);
        for (folder, members) in &by_folder {
            let twins = members.iter().filter_map(|model| identity(model)).filter(|one| known.contains(one)).count();
            if twins == members.len() {
                left_out += twins;
                globs.push(toml_string(&join(&literal(folder), &format!("*.{}", format.key()))));
            } else {
                checked_twice += twins;
            }
        }
        let files = |count| counted(count, &format!("{} file", format.key().to_uppercase()));
        if left_out > 0 {
            notes.push(format!("left out {}: the library holds each in another format too", files(left_out)));
        }
        if checked_twice > 0 {
            notes.push(format!(
                "checking {} that another format holds too: `exclude` can leave them out",
                files(checked_twice)
            ));
        }
        known.extend(by_folder.into_values().flatten().filter_map(identity));
    }
    globs
}

/// The same for `gltf/Chair.gltf.glb` and `fbx/chair.fbx`.
fn model_name(path: &str) -> String {
    let name = file_name(path).to_lowercase();
    let stem = name.rsplit_once('.').map_or(&name[..], |(stem, _)| stem);
    stem.trim_end_matches(".gltf").into()
}
