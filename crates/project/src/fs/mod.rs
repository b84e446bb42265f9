//! Where files come from, which is the disk or a git commit, and how they are written.

mod commit;
mod disk;
mod git;
mod ignored;
mod overlay;
pub(crate) mod state;
pub(crate) mod write;

use std::sync::Arc;

use model::{File, FileError, Resolver};

pub(crate) use self::commit::Commit;
pub(crate) use self::disk::Disk;
pub(crate) use self::git::{NotCheckedOut, Rename, Repository};
pub(crate) use self::ignored::Ignored;
pub(crate) use self::overlay::Overlay;
use crate::error::{Mistake, Source};

/// The files of the work tree, or of a commit. Paths are from the project root.
///
/// Models and their side files are opened through [`Resolver`], which keeps to the root. Settings and build inputs are
/// opened with `read`, which keeps to the repository.
pub(crate) trait FileSource: Resolver + Sync {
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;

    fn exists(&self, path: &str) -> bool;

    /// The file at `path`, or the files under it that are not hidden, sorted.
    fn files(&self, path: &str) -> Vec<String>;

    /// As `open`, for a path that the walk has found with no link on the way. Its spelling needs no check.
    fn open_walked(&self, path: &str) -> Result<File, FileError> {
        self.open(path)
    }

    /// Why `files` may miss some of what is at `path`.
    fn why_incomplete(&self, _path: &str) -> Option<String> {
        None
    }

    fn read_text(&self, path: &str) -> Result<Arc<Source>, Mistake> {
        match self.read(path) {
            Ok(bytes) => decode_settings(path, &bytes),
            Err(cause) => Err(Mistake::new(format!("{path} cannot be read: {cause}"))),
        }
    }
}

/// The text of a settings file. A byte that is not valid is refused, since it could change a path or a name.
pub(crate) fn decode_settings(name: &str, bytes: &[u8]) -> Result<Arc<Source>, Mistake> {
    let decoded = model::decode_text(bytes);
    if decoded.had_replacements && decoded.encoding.name() == "UTF-8" {
        let before = decoded.text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.split('\n').count();
        return Err(
            Mistake::new(format!("{name} is not UTF-8 at line {line}")).helping("save it with the encoding UTF-8")
        );
    }
    Ok(source_with_lf(name, &decoded.text))
}

/// The text of a game's source file, in which a comment in a local code page must not hide the numbers.
pub(crate) fn decode_source_code(name: &str, bytes: &[u8]) -> Arc<Source> {
    source_with_lf(name, &model::decode_text(bytes).text)
}

fn source_with_lf(name: &str, text: &str) -> Arc<Source> {
    // Some editors add a byte order mark to a file that already has one.
    let text = text.trim_start_matches('\u{feff}');
    Source::new(name, text.replace("\r\n", "\n").replace('\r', "\n"))
}
