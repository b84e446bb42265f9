//! Internal to `pipeline`, with no stable API: reading glTF, checking it against the specification, and writing it.
//!
//! Nothing here touches a file. [`read`] is given a model's bytes and a [`Resolver`] for the files that it names.

#[macro_use]
mod problem;

pub mod diff;
mod document;
pub mod extensions;
mod json;
mod limits;
mod material;
mod picture;
mod read;
mod scene;
pub mod spec;
mod text;
pub mod write;

pub use document::accessor::Accessor;
pub use document::diagnose::is_lfs_pointer;
pub use document::files::{File, FileError, NoFiles, Resolver};
pub use image::RgbaImage;
pub use json::Json;
pub use limits::Limits;
pub use material::{Alpha, Binding, Material, Wrap};
pub use picture::{Format, Header, Picture};
pub use problem::{Fault, Problem};
pub use read::{Options, Reading, hash_with_lf, named_files, read};
pub use scene::names::{NamePattern, Names};
pub use scene::roles::Role;
pub use scene::{Attribute, Model, Node, Part, Primitive};
pub use text::{DecodedText, decode_text};
