//! `pipeline init`: a first config.

mod fit;

use std::path::Path;

use crate::config::FILE_NAME;
use crate::error::{Error, Mistake};
use crate::fs::write::StagedFile;

/// Writes `pipeline.toml` in a folder, and returns what to tell the user of it.
pub fn init(folder: &Path, fit: bool) -> Result<Vec<String>, Error> {
    let taken = || {
        Mistake::new(format!("{FILE_NAME} already exists, and was left as it is"))
            .helping("move it aside to start again")
    };
    if folder.join(FILE_NAME).symlink_metadata().is_ok() {
        return Err(taken().into());
    }
    let (mut text, notes) = if fit { fit::fit(folder)? } else { (include_str!("starter.toml").into(), Vec::new()) };
    if folder.join("rules").exists() {
        text = text.replacen(
            "version = 1\n",
            "version = 1\nrules = []   # the `rules` folder was here before, so it is not read\n",
            1,
        );
    }
    StagedFile::new(&folder.join(FILE_NAME), FILE_NAME, text.as_bytes())?.create()?;
    Ok(notes)
}
