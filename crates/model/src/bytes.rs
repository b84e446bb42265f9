use std::ops::{Deref, Range};
use std::sync::Arc;

/// A shared slice of a file.
#[derive(Clone)]
pub(crate) struct Bytes {
    all: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    pub(crate) fn whole(all: impl Into<Arc<Vec<u8>>>) -> Self {
        let all = all.into();
        Self { range: 0..all.len(), all }
    }

    pub(crate) fn slice(&self, offset: usize, length: usize) -> Option<Self> {
        let start = self.range.start.checked_add(offset)?;
        let end = start.checked_add(length).filter(|&end| end <= self.range.end)?;
        Some(Self { all: Arc::clone(&self.all), range: start..end })
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.all[self.range.clone()]
    }
}

impl std::fmt::Debug for Bytes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} bytes", self.len())
    }
}
