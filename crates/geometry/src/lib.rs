//! Internal to `pipeline`, with no stable API: meshes, pieces and spatial queries, all in `f64`.

pub mod band;
mod bounds;
mod bvh;
pub mod contact;
pub mod cubes;
pub mod edges;
mod mark;
mod mesh;
mod oriented;
mod overlap;
mod piece;
pub mod raster;
pub mod shapes;
pub mod silhouette;
mod surface;
pub mod triangle;
mod winding;

pub use bounds::Bounds;
pub use bvh::Bvh;
pub use glam::{DAffine2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, EulerRot, dvec2, dvec3};
pub use mark::Mark;
pub use mesh::{DisjointSets, Mesh};
pub use overlap::Overlap;
pub use piece::Piece;
pub use surface::{Gap, Hit, Surface};
pub use triangle::Triangle;
