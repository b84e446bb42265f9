//! Files that are not written yet, laid over those that are.

use model::{File, FileError, Resolver};

use super::FileSource;

pub(crate) struct Overlay<'a> {
    pub(crate) files: Vec<File>,
    pub(crate) under: &'a dyn FileSource,
}

impl Resolver for Overlay<'_> {
    fn open(&self, path: &str) -> Result<File, FileError> {
        self.files.open(path).or_else(|_| self.under.open(path))
    }
}

/// Settings and folders are those underneath.
impl FileSource for Overlay<'_> {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.under.read(path)
    }

    fn exists(&self, path: &str) -> bool {
        self.under.exists(path)
    }

    fn files(&self, path: &str) -> Vec<String> {
        self.under.files(path)
    }
}
