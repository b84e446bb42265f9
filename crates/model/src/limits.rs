use crate::problem::{Fault, Problem};

/// What a model may ask of the reader. Each is tested before the memory is taken.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub file_size: u64,
    pub decoded_size: u64,
    pub triangles: u64,
    pub placed_meshes: u64,
    pub node_depth: u64,
    pub json_depth: u64,
    pub picture_size: u64,
    /// The poses that one clip may need. It is tested only when the clip is played.
    pub clip_frames: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_size: 1 << 30,
            decoded_size: 4 << 30,
            triangles: 30_000_000,
            placed_meshes: 2_000_000,
            node_depth: 1024,
            json_depth: 256,
            picture_size: 16_384,
            clip_frames: 36_000,
        }
    }
}

impl Limits {
    /// Parsing and dropping JSON recurse, so this one limit has a ceiling.
    pub const DEEPEST_JSON: u64 = 1000;

    pub fn check_file(&self, name: &str, size: u64) -> Result<(), Problem> {
        within(size, self.file_size, "file_size", &format!("bytes in {name}"))
    }
}

pub(crate) fn within(amount: u64, limit: u64, key: &str, what: &str) -> Result<(), Problem> {
    if amount <= limit {
        return Ok(());
    }
    Err(Problem::new(Fault::TooLarge, format!("{amount} {what}, past the {limit} that `limits.{key}` allows")))
}

/// The running total of bytes that reading one model unpacks or walks over.
#[derive(Debug)]
pub(crate) struct Allowance {
    spent: u64,
    limit: u64,
}

impl Allowance {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { spent: 0, limit: limits.decoded_size }
    }

    pub(crate) fn spend(&mut self, count: usize, bytes_each: usize) -> Result<(), Problem> {
        self.spent = self.spent.saturating_add((count as u64).saturating_mul(bytes_each as u64));
        within(self.spent, self.limit, "decoded_size", "bytes or more of decoded data")
    }

    pub(crate) fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }
}
