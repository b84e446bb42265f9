//! The edits, one to a file. One that returns an error may have been made in part, so its document is not saved.

mod apply_transform;
mod bounds;
mod cameras;
mod colors;
pub(crate) mod declarations;
mod flip_faces;
mod materials;
mod mime_types;
mod move_model;
mod remove_nodes;
mod remove_triangles;
mod scene_roots;
mod selection;
pub(crate) mod textures;
pub(crate) mod transform_mesh;
mod unit_vectors;
mod unused_attributes;
mod uris;
mod views;
pub(crate) mod weights;

pub use apply_transform::{apply_rotation, apply_scale};
pub use bounds::recompute_bounds;
pub use cameras::{remove_cameras, remove_lights};
pub use colors::clamp_colors;
pub use declarations::correct_declarations;
pub use flip_faces::flip_faces;
pub use materials::{make_opaque, merge_duplicate_materials, remove_unused_materials};
pub use mime_types::correct_mime_types;
pub use move_model::{move_to_center, move_to_ground};
pub use remove_nodes::{remove_bone_shapes, remove_other_scenes};
pub use remove_triangles::{remove_degenerate_triangles, remove_duplicate_triangles};
pub use scene_roots::correct_scene_roots;
pub use selection::NodeTriangle;
pub use textures::{
    flip_green, merge_duplicate_textures, remove_unused_textures, resize_to_power_of_two, shrink_textures,
};
pub use unit_vectors::normalize_vectors;
pub use unused_attributes::remove_attribute;
pub use uris::{correct_uris, redirect_uris};
pub use views::correct_views;
pub use weights::normalize_weights;
