//! A file for each command. None prints: each returns what happened, for `cli` to tell.

pub(crate) mod baseline;
pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod fix;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod lock;
pub(crate) mod manifest;
pub(crate) mod merge;
pub(crate) mod preview;
pub(crate) mod settings;
pub(crate) mod watch;

use std::path::PathBuf;

use crate::engine::protect::ProjectFiles;
use crate::error::Error;
use crate::fs::write::refuse_read_only;
use crate::project::Project;

/// A file that a command did not take.
#[derive(Debug)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

/// Fails if writing a report or a preview to one of these files would lose something. Call it before the first write.
pub fn refuse_overwrites(project: &Project, outputs: &[PathBuf]) -> Result<(), Error> {
    if outputs.is_empty() {
        return Ok(());
    }
    let project_files = ProjectFiles::new(project);
    for output in outputs {
        project_files.check_output(output)?;
        refuse_read_only(output, &output.display().to_string())?;
    }
    Ok(())
}
