//! Fetches what the URI of a buffer or an image refers to.

use super::uri::{self, INVALID_URI, NON_RELATIVE_URI, Target};
use crate::bytes::Bytes;
use crate::file::{File, Lookup, SideFiles, lfs_problem};
use crate::limits::Allowance;
use crate::problem::{Fault, Log, Problem};

#[derive(Debug)]
pub(super) enum Content {
    DataUri {
        bytes: Bytes,
        media_type: String,
    },
    File(File),
    /// The file could not be had, and the log says why.
    Absent,
    /// There is no URI, or it is malformed.
    None,
}

pub(super) fn fetch(
    uri: &str,
    pointer: &str,
    files: &mut SideFiles,
    allowance: &mut Allowance,
    log: &mut Log,
) -> Result<Content, Problem> {
    let why_not_opened = match uri::resolve(files.model_path, uri) {
        Target::Data { media_type, bytes } => return Ok(Content::DataUri { bytes: Bytes::whole(bytes), media_type }),
        Target::Invalid(cause) => {
            breach!(log, INVALID_URI, "{pointer}", "{cause}");
            return Ok(Content::None);
        }
        Target::Path(path) => {
            if uri::has_backslash(uri) {
                let message = format_args!("the URI {uri} has a backslash, which most loaders cannot open");
                log.fold(Fault::Backslash, format_args!("{pointer}"), message);
            }
            return open(&path, pointer, files, allowance, log);
        }
        Target::Absolute(what) => {
            breach!(log, NON_RELATIVE_URI, "{pointer}", "{uri} is not a relative path");
            format!("{uri} is {what}")
        }
        Target::AboveRoot => format!("{uri} leads out of the project"),
    };
    let message = format!("{why_not_opened}, so it was not opened");
    log.push(Problem::new(Fault::OutsideProject, message).about_file(uri).at(pointer.into()));
    Ok(Content::Absent)
}

fn open(
    path: &str,
    pointer: &str,
    files: &mut SideFiles,
    allowance: &mut Allowance,
    log: &mut Log,
) -> Result<Content, Problem> {
    let is_repeat = files.was_asked_for(path);
    let problem = match files.open(path, allowance)? {
        Lookup::Found(file) => return Ok(Content::File(file)),
        Lookup::LfsPointer => lfs_problem(path),
        Lookup::Failed(error) => error.problem(path, files.limits),
    };
    if !is_repeat {
        log.push(problem.about_file(path).at(pointer.into()));
    }
    Ok(Content::Absent)
}
