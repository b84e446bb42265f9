//! Which formats a library's config should read.

use std::collections::BTreeSet;
use std::path::Path;

use stages::units::counted;

use super::survey;
use crate::config::Format;
use crate::config::tree::toml_string;
use crate::engine::inventory::Inventory;
use crate::error::Error;
use crate::paths::file_name;

/// Of a model's twins, the first of these is checked. It loses least.
const BY_PREFERENCE: [Format; 3] = [Format::Gltf, Format::Fbx, Format::Obj];

/// The `formats` and `exclude` of the config, as TOML. Empty for a library of glTF alone.
pub(super) fn propose(root: &Path, notes: &mut Vec<String>) -> Result<String, Error> {
    let project = survey::project(root, "formats = ['gltf', 'fbx', 'obj']")?;
    let inventory = Inventory::take(&project, &project.disk(), &[])?;

    let (mut kept, mut excluded) = (Vec::new(), BTreeSet::new());
    let mut names = BTreeSet::new();
    for format in BY_PREFERENCE {
        let paths: Vec<&String> = inventory.paths().filter(|path| Format::of(path) == Some(format)).collect();
        let twins = paths.iter().filter(|path| names.contains(&model_name(path))).count();
        let files = counted(twins, &format!("{} file", format.key().to_uppercase()));
        if twins > 0 && twins == paths.len() {
            notes.push(format!("left out {files}: the library holds each of those models in another format too"));
            excluded.insert(toml_string(&format!("**/*.{}", format.key())));
            continue;
        }
        if twins > 0 {
            notes.push(format!("checking {files} that another format holds too: `exclude` can leave them out"));
        }
        if !paths.is_empty() {
            kept.push(format);
        }
        names.extend(paths.into_iter().map(|path| model_name(path)));
    }

    let mut head = String::new();
    if kept.iter().any(|format| *format != Format::Gltf) {
        // glTF is always read, so that the first one to be added is checked.
        kept.retain(|format| *format != Format::Gltf);
        let keys: Vec<String> = [Format::Gltf].iter().chain(&kept).map(|format| toml_string(format.key())).collect();
        head += &format!("formats = [{}]\n", keys.join(", "));
    }
    if !excluded.is_empty() {
        head +=
            "# Each of these is here in another format too. To check them, name their format in `formats` instead.\n";
        head += &format!("exclude = [{}]\n", Vec::from_iter(excluded).join(", "));
    }
    Ok(head)
}

/// The same for `gltf/Chair.gltf.glb` and `fbx/chair.fbx`.
fn model_name(path: &str) -> String {
    let name = file_name(path).to_lowercase();
    let stem = name.rsplit_once('.').map_or(&name[..], |(stem, _)| stem);
    stem.trim_end_matches(".gltf").into()
}
