//! What a game links to use the layers that `pipeline manifest` lists.
//!
//! Load a [`Manifest`], read a [`Room`] from a text map, and [`Level::new`] says which model stands where. The gate
//! judges routes with this same code, so the game and the gate agree. `examples/walk.rs` shows all of it.

#![warn(missing_docs)]

mod error;
mod level;
mod manifest;
mod room;

pub use error::Error;
pub use level::{Kit, Level, Placing, Route, Slot};
pub use manifest::{Host, Layer, Manifest};
pub use room::{Room, Square};
