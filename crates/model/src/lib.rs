//! Internal to `pipeline`, with no stable API: reading models, checking them against glTF 2.0, posing and writing them.
//!
//! Nothing here touches a file. [`read`] is given a model's bytes and a [`Resolver`] for the files that it names.
//! A module imports only those in the groups above its own.

// What every layer uses.
#[macro_use]
mod problem;
mod bytes;
pub mod extensions;
mod file;
mod file_format;
mod json;
mod limits;
mod text;

// Parts of a model that stand alone.
mod material;
mod picture;
mod schema;
mod tree;

// From bytes to JSON and accessors.
mod document;

// What the document breaks, and what it draws.
mod scene;
pub mod spec;

// Work on a model that has been read.
pub mod diff;
mod pose;
pub mod write;

// Other formats, as glTF.
mod import;

// The one way in.
mod read;

pub use document::accessor::Accessor;
pub use document::uri::uri_path;
pub use file::{File, FileError, NoFiles, Resolver, is_lfs_pointer};
pub use file_format::FileFormat;
pub use image::RgbaImage;
pub use json::Json;
pub use limits::Limits;
pub use material::{Alpha, Binding, Material, Wrap};
pub use picture::{Format, Header, Picture, is_image};
pub use pose::{Clip, Influence, Influences, PartSpan, Points, Pose};
pub use problem::{Fault, Problem};
pub use read::{Options, Reading, hash_with_lf, named_files, named_files_with, read, to_glb};
pub use scene::names::{NamePattern, Names};
pub use scene::roles::Role;
pub use scene::{Attribute, Model, Node, Part, Primitive, VertexColors};
pub use text::{DecodedText, decode_text};
