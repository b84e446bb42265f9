//! `pipeline init`: a first config.

mod fit;

use std::path::Path;

use crate::config::FILE_NAME;
use crate::config::tree::toml_string;
use crate::error::{Error, Mistake};
use crate::fs::write::StagedFile;

/// Each name for `--with`, and its rules file.
pub const PLATFORMS: &[(&str, &str)] = &[
    ("khronos", include_str!("platforms/khronos.toml")),
    ("roblox", include_str!("platforms/roblox.toml")),
    ("vrchat", include_str!("platforms/vrchat.toml")),
];

const BASELINE: &str = "pipeline.baseline";

#[derive(Debug, Default)]
pub struct InitOptions {
    pub fit: bool,
    /// Names from [`PLATFORMS`].
    pub platforms: Vec<String>,
}

/// Writes `pipeline.toml` in a folder, and returns what to tell the user. No file that is there is replaced.
pub fn init(folder: &Path, options: &InitOptions) -> Result<Vec<String>, Error> {
    let exists = |path: &str| folder.join(path).symlink_metadata().is_ok();
    let mut files: Vec<(String, String)> = Vec::new();
    for (name, text) in PLATFORMS.iter().filter(|(name, _)| options.platforms.iter().any(|asked| asked == name)) {
        files.push((format!("rules/{name}.toml"), text.to_string()));
    }
    let rules_files: Vec<String> = files.iter().map(|(path, _)| path.clone()).collect();
    let writes_config = rules_files.is_empty() || options.fit || !exists(FILE_NAME);
    for path in rules_files.iter().map(String::as_str).chain(writes_config.then_some(FILE_NAME)) {
        if exists(path) {
            let mistake = Mistake::new(format!("{path} already exists, and was left as it is"));
            return Err(mistake.helping("move it aside to start again").into());
        }
    }

    let mut notes = Vec::new();
    if writes_config {
        let mut config = String::from(include_str!("starter.toml"));
        let root = folder
            .canonicalize()
            .map_err(|error| Error::new(format!("the folder cannot be read: {}", error.kind())))?;
        if options.fit {
            let fitted = fit::fit(root, !exists(BASELINE))?;
            (config, notes) = (fitted.config, fitted.notes);
            files.extend(fitted.baseline.map(|baseline| (BASELINE.into(), baseline)));
        } else if let Ok(Some(line)) = fit::formats_line(&root) {
            // A folder that cannot be walked still gets the starter, whose `exclude` may be the cure.
            config = config.replacen("formats = [\"gltf\"]\n", &line, 1);
        }
        if exists("rules") {
            config = read_only_these_rules(&config, &rules_files);
        }
        files.push((FILE_NAME.into(), config));
    }
    let stage = |(path, text): &(String, String)| StagedFile::new(&folder.join(path), path, text.as_bytes());
    for file in files.iter().map(stage).collect::<Result<Vec<_>, _>>()? {
        file.create()?;
    }

    for path in &rules_files {
        let proviso = if writes_config { "" } else { " If the config sets `rules`, add the file there." };
        notes.push(format!("Wrote {path}. It holds classes for yours to name in `extends`.{proviso}"));
    }
    if writes_config {
        notes.push(format!("Wrote {FILE_NAME}. Read it, then run `pipeline check`."));
    }
    Ok(notes)
}

/// A `rules` folder that was there before may hold anything.
fn read_only_these_rules(config: &str, files: &[String]) -> String {
    let list: Vec<String> = files.iter().map(|path| toml_string(path)).collect();
    let line =
        format!("rules = [{}]   # the rest of the `rules` folder was here before, so it is not read", list.join(", "));
    config.replacen("version = 1\n", &format!("version = 1\n{line}\n"), 1)
}
