//! `pipeline diff`: two versions of a model, read with no config.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use model::{Model, Resolver};
use stages::units::exceeds;
use stages::{Case, Game, Prepared, Rules};

use crate::config::FILE_NAME;
use crate::engine::load::Loaded;
use crate::error::Error;
use crate::fs::Disk;
use crate::parallel::catch_panic;
use crate::paths::{relative, resolve_links};

/// Beside those that every report has. None of them depends on how the file is encoded.
const MORE_MEASURES: [&str; 4] = ["joints", "clips", "clip_length_s", "morph_targets"];

pub struct ModelDiff {
    pub diff: edit::diff::Diff,
    /// Those that differ, before and after. `None` where a version has no value.
    pub measures: BTreeMap<String, [Option<f64>; 2]>,
    /// Every file that was read, with its links followed.
    pub files: Vec<PathBuf>,
    versions: [Prepared; 2],
}

impl ModelDiff {
    /// The old one and the new.
    pub fn models(&self) -> [&Model; 2] {
        self.versions.each_ref().map(|version| &version.model)
    }
}

/// With `as_path`, the buffers and textures that they name are looked for as if both files lay there.
pub fn diff(old: &Path, new: &Path, as_path: Option<&Path>) -> Result<ModelDiff, Error> {
    let mut files = Vec::new();
    let versions = [read(old, as_path, &mut files)?, read(new, as_path, &mut files)?];
    let compare = || (edit::diff::compare(&versions[0].model, &versions[1].model), versions.each_ref().map(measure));
    let (diff, [before, after]) = catch_panic(compare).map_err(Error::new)?;

    let mut measures = BTreeMap::new();
    for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let pair = [before.get(name).copied(), after.get(name).copied()];
        if !matches!(pair, [Some(a), Some(b)] if !exceeds(a, b) && !exceeds(b, a)) {
            measures.insert(name.clone(), pair);
        }
    }
    Ok(ModelDiff { diff, measures, files, versions })
}

fn read(file: &Path, as_path: Option<&Path>, files: &mut Vec<PathBuf>) -> Result<Prepared, Error> {
    let name = file.display();
    if !file.is_file() {
        return Err(Error::new(format!("{name} is not a file that exists")));
    }
    let options = model::Options::default();
    let place = resolve_links(as_path.unwrap_or(file));
    let root = root_of(&place);
    let path = relative(&place, &root).ok_or_else(|| Error::new(format!("{name} has a name that is not Unicode")))?;
    let mut disk = Disk::new(&root, None, options.limits.file_size);
    if as_path.is_some() {
        disk.add_stand_in(&path, file, &options.limits);
    }
    let loaded = Loaded::read(&path, disk.open(&path), &disk, &options);
    if let Err(cause) = loaded.whole() {
        return Err(Error::new(format!("{name} cannot be read: {cause}")));
    }
    files.extend(loaded.files.iter().map(|file| resolve_links(&root.join(&file.path))));
    loaded.prepared.ok_or_else(|| Error::new(format!("{name} cannot be read")))
}

/// The folder that a model's side files may not leave: its project or repository, else the working folder, else its own.
fn root_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    let here = resolve_links(Path::new("."));
    let is_root = |folder: &&Path| folder.join(FILE_NAME).exists() || folder.join(".git").exists();
    folder.ancestors().find(is_root).unwrap_or(if folder.starts_with(&here) { &here } else { folder }).into()
}

fn measure(version: &Prepared) -> BTreeMap<String, f64> {
    let (rules, game, extra_measures) = (Rules::default(), Game::default(), &MORE_MEASURES.map(String::from));
    stages::run_stages(&Case { extra_measures, ..Case::new("", version, &rules, &game) }).measures
}
