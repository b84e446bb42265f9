//! What a game links to use the layers that `pipeline manifest` lists.
//!
//! Load a [`Manifest`], read a [`Room`] from a text map, and [`Level::new`] says which model stands where. The gate
//! judges routes with this same code, so the game and the gate agree. `examples/walk.rs` shows all of it.

mod level;
mod manifest;
mod room;

pub use level::{Kit, Level, Placing, Route, Slot};
pub use manifest::{Host, Layer, Manifest};
pub use room::{Room, Square};

/// A manifest or a map that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
